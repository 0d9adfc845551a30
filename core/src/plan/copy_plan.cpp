#include "plan/copy_plan.hpp"

#include <clferry/aligned_allocator.hpp>

#include <boost/align/align_up.hpp>

#include <algorithm>
#include <bit>

namespace clferry::detail {

Route choose_route(const CopyFacts& facts) {
  if (facts.bytes == 0) return {Path::none, "there is nothing to copy"};
  if (facts.direction == Direction::on_device)
    return {Path::on_device, "both ends are on the device"};
  if (facts.direction == Direction::on_host) return {Path::on_host, "both ends are on the host"};
  if (facts.flips_on_device)
    return {Path::pinned, "the host memory is pinned, and the device flips its rows"};
  if (facts.needs_repacking) return {Path::staged, "the rows must be repacked for one DMA"};
  if (facts.host_is_pinned) return {Path::pinned, "the host memory is pinned"};
  if (facts.bytes <= tuning::kExpressBytes) {
    return {Path::driver, "the driver's own way is the fastest for a small copy"};
  }
  if (facts.bytes <= express_limit_bytes(facts.direction, facts.is_lone)) {
    return {Path::driver, "the driver is done with a lone copy before the copy threads could wake"};
  }
  if (facts.memory_is_shared) {
    return {Path::driver, "the device shares the host's memory, so staging would copy twice"};
  }
  return {Path::staged, "ordinary memory reaches the link's speed only through pinned slots"};
}

tuning::Ring choose_ring(const StagingFacts& facts) {
  if (facts.pipelined || facts.direction == Direction::on_host) return tuning::kLargeRing;
  if (facts.direction == Direction::upload)
    return facts.bytes < tuning::kLargeRingUploadBytes ? tuning::kSmallRing : tuning::kLargeRing;
  if (facts.row_bytes < tuning::kShortRowBytes) return tuning::kShortRowsRing;
  return facts.bytes < tuning::kMediumRingDownloadBytes ? tuning::kSmallRing : tuning::kMediumRing;
}

std::size_t staged_piece_bytes(tuning::Ring ring, std::size_t from_ramp_bytes,
                               std::size_t pinned_limit_bytes) {
  const std::size_t wanted =
      std::clamp(from_ramp_bytes, tuning::kMinStagedPieceBytes, ring.piece_bytes);
  // Under a tight cap, four pieces must still fit, or nothing would overlap.
  return std::bit_floor(std::min(wanted, std::max(pinned_limit_bytes / 4, 64 * tuning::kKiB)));
}

CopyLoop choose_loop(const StagingFacts& facts, std::size_t margin_bytes) {
  if (facts.row_bytes < tuning::kShortestVectorRowBytes) return CopyLoop::cached;
  if (facts.direction == Direction::on_host) {
    return facts.bytes > tuning::kExpressBytes ? CopyLoop::drain : CopyLoop::cached;
  }
  const bool is_deep =
      choose_ring(facts) == tuning::kLargeRing && margin_bytes >= tuning::kPrivateCachesBytes;
  if (facts.direction == Direction::download)
    return is_deep ? CopyLoop::drain : CopyLoop::drain_and_demote;
  const bool is_pitched = facts.row_bytes < facts.bytes;
  if (is_deep) return is_pitched ? CopyLoop::cached : CopyLoop::fill;
  // Demoting a row has to wait for its stores.
  if (is_pitched) return CopyLoop::drain;
  return facts.pipelined || facts.bytes >= tuning::kWarmUploadBytes ? CopyLoop::fill_and_demote
                                                                    : CopyLoop::fill_both_ways;
}

std::size_t grain_bytes(std::size_t piece_bytes, unsigned threads) {
  return std::clamp(std::bit_floor(piece_bytes / threads), tuning::kMinGrainBytes,
                    tuning::kMaxGrainBytes);
}

std::size_t size_class(std::size_t bytes) {
  const std::size_t step = std::max(std::bit_floor(bytes) / 8, kZeroCopyAlignmentBytes);
  // Rounding up wraps to zero near the largest size.
  return std::max(bytes, boost::alignment::align_up(bytes, step));
}

}  // namespace clferry::detail
