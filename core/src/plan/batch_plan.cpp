#include "plan/batch_plan.hpp"

#include "plan/tuning.hpp"

#include <boost/align/align_up.hpp>
#include <boost/sort/spreadsort/integer_sort.hpp>

#include <algorithm>

namespace clferry::detail {

BatchPlan plan_batch(std::vector<BatchPiece> pieces, const BatchFacts& facts) {
  const std::size_t longest =
      facts.memory_is_shared ? tuning::kSharedPackedPieceBytes : tuning::kPackedPieceBytes;
  const auto goes_alone = [&](const BatchPiece& piece) {
    return piece.bytes > longest || !facts.kernel_can_copy[piece.buffer];
  };
  BatchPlan plan;
  std::ranges::copy_if(pieces, std::back_inserter(plan.separate), goes_alone);
  if (facts.mode == PathMode::driver ||
      pieces.size() - plan.separate.size() < tuning::kFewestPackedPieces) {
    return {.separate = std::move(pieces)};
  }
  if (!plan.separate.empty()) std::erase_if(pieces, goes_alone);
  // A pack ends when it has no room for another buffer, so each buffer's pieces stay together.
  if (facts.kernel_can_copy.size() > kBuffersPerPack)
    std::ranges::stable_sort(pieces, {}, &BatchPiece::buffer);
  plan.packed = std::move(pieces);
  return plan;
}

Pack take_pack(std::span<const BatchPiece>& pieces) {
  using tuning::kSegmentBytes;
  Pack pack;
  const std::size_t likely = std::min(pieces.size(), tuning::kScratchPieceBytes / pieces[0].bytes);
  pack.table.reserve(likely);
  pack.hosts.reserve(likely);
  std::size_t end = 0;
  for (; !pieces.empty(); pieces = pieces.subspan(1)) {
    const BatchPiece& piece = pieces.front();
    const std::size_t begin = end + (piece.offset - end) % kPackAlignmentBytes;
    const std::size_t segments = pack.table.size() + piece.bytes / kSegmentBytes + 1;
    if (begin + piece.bytes + kPackAlignmentBytes + segments * sizeof(Segment) >
        tuning::kScratchPieceBytes) {
      break;
    }
    const auto buffer = static_cast<std::size_t>(std::ranges::find(pack.buffers, piece.buffer) -
                                                 pack.buffers.begin());
    if (buffer == kBuffersPerPack) break;
    if (buffer == pack.buffers.size()) pack.buffers.push_back(piece.buffer);
    for (std::size_t done = 0; done < piece.bytes; done += kSegmentBytes) {
      pack.table.push_back({piece.offset + done, static_cast<cl_uint>(begin + done),
                            static_cast<cl_ushort>(std::min(piece.bytes - done, kSegmentBytes)),
                            static_cast<cl_ushort>(buffer)});
      pack.hosts.push_back(piece.host + done);
    }
    end = begin + piece.bytes;
  }
  pack.table_offset = boost::alignment::align_up(end, kPackAlignmentBytes);
  return pack;
}

std::optional<std::pair<std::size_t, std::size_t>> find_overlap(std::vector<WrittenRange> ranges) {
  // A radix sort, since std::sort would take longer than all the rest of a batch of small pieces.
  boost::sort::spreadsort::integer_sort(
      ranges.begin(), ranges.end(),
      [](const WrittenRange& range, unsigned bits) { return range.begin >> bits; },
      [](const WrittenRange& a, const WrittenRange& b) { return a.begin < b.begin; });
  const auto first = std::ranges::adjacent_find(
      ranges, [](const WrittenRange& a, const WrittenRange& b) { return b.begin < a.end; });
  if (first == ranges.end()) return std::nullopt;
  return std::minmax(first->index, std::next(first)->index);
}

}  // namespace clferry::detail
