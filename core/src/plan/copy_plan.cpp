#include "plan/copy_plan.hpp"

#include <clferry/aligned_allocator.hpp>

#include "plan/pitched_rules.hpp"

#include <boost/align/align_up.hpp>

#include <algorithm>
#include <bit>

namespace clferry::detail {
namespace {

/// Whether DMA can take pinned bottom-up rows in the order of their addresses, for a kernel to turn
/// them over.
bool can_flip(const CopyFacts& facts, const Quirks& quirks) {
  const CopyShape& shape = facts.shape;
  if (!facts.host_is_pinned || !facts.kernel_can_copy || facts.memory_is_shared ||
      facts.role.is_scratch_part || shape.host().pitches.row > 0 || shape.extent.slices > 1 ||
      shape.bytes() < tuning::kFlipFromBytes ||
      shape.extent.row_bytes < tuning::kFlipFromRowBytes) {
    return false;
  }
  const Endpoint scratch{.memory = shape.device().memory, .pitches = packed(shape.extent)};
  return !needs_repacking({scratch, shape.host().last_row_first(shape.extent), shape.extent},
                          quirks.rect_pitch_multiple);
}

/// Whether the driver would lock many pages of which the copy touches few.
bool locks_mostly_gaps(const CopyFacts& facts, const Quirks& quirks) {
  if (!quirks.rect_locks_whole_span || facts.host_is_mapped || facts.mode == PathMode::driver)
    return false;
  const std::size_t span_bytes = footprint(facts.shape.extent, facts.shape.host().pitches).bytes;
  return span_bytes > std::max(tuning::kSmallCopyBytes, 4 * facts.shape.bytes());
}

/// For a contiguous copy of ordinary memory that is large enough to stage, when the settings leave
/// the choice to the engine.
CopyPlan choose_staging_or_driver(const CopyFacts& facts, const Quirks& quirks,
                                  const Tuning& tuning) {
  const std::size_t bytes = facts.shape.bytes();
  const bool is_known = quirks.staging_beats_driver && !tuning.has_few_cores;
  const std::optional<Path> winner = is_known ? std::nullopt : facts.timings.winner();
  if (winner == Path::driver)
    return {{Path::driver, "the driver was faster than staging when both were timed"}};
  const bool may_time =
      !is_known && !winner && !facts.role.is_pipelined && facts.timings.can_time_more();

  if (facts.ring_is_unused && !facts.role.is_pipelined && !facts.destination_is_untouched &&
      bytes / tuning::kRingsToPayForPinning < tuning.ring_bytes()) {
    return {.route = {Path::driver, "no staging memory is pinned yet, and pinning takes longer"},
            .is_timed = may_time,
            .pins_ring_afterwards = true};
  }
  const std::size_t idle_limit = facts.shape.direction() == Direction::upload
                                     ? tuning::kIdleUploadBytes
                                     : tuning::kIdleDownloadBytes;
  if (quirks.staging_beats_driver && facts.may_block && facts.copy_threads_sleep &&
      bytes <= idle_limit) {
    return {{Path::driver, "the driver is done before the sleeping copy threads could wake"},
            Method::blocking};
  }
  if (may_time) {
    return {.route = {facts.timings.next_to_time(), "staging is being timed against the driver"},
            .is_timed = true};
  }
  if (winner) return {{Path::staged, "staging was faster than the driver when both were timed"}};
  return {{Path::staged, "ordinary memory reaches the link's speed only through staging"}};
}

CopyPlan choose_path(const CopyFacts& facts, const Quirks& quirks, const Tuning& tuning) {
  const CopyShape& shape = facts.shape;
  if (shape.direction() == Direction::on_device)
    return {{Path::on_device, "both ends are on the device"}};
  if (shape.direction() == Direction::on_host)
    return {{Path::on_host, "both ends are on the host"}};
  if (facts.has_staged_end) {
    return {.route = {Path::staged, "the copy threads read and write the staging buffers directly"},
            .must_stage = true};
  }
  if (quirks.copy_must_stay_in_mapping && facts.host_is_partly_mapped) {
    return {.route = {Path::staged, "this driver would overrun the pinned part of the memory"},
            .must_stage = true};
  }
  if (facts.staging_was_refused) {
    return {{facts.host_is_pinned ? Path::pinned : Path::driver,
             "no pinned memory could be had for staging"}};
  }
  if (can_flip(facts, quirks)) {
    return {{Path::pinned, "the host memory is pinned, and the device flips its rows"},
            Method::flipped_through_scratch};
  }
  if (needs_repacking(shape, quirks.rect_pitch_multiple))
    return {{Path::staged, "the rows must be repacked for one DMA"}};
  if (locks_mostly_gaps(facts, quirks))
    return {{Path::staged, "this driver would lock all the memory between the rows"}};
  if (facts.host_is_pinned) return {{Path::pinned, "the host memory is pinned"}};
  if (shape.bytes() <= tuning::kSmallCopyBytes)
    return {{Path::driver, "the driver's own way is the fastest for a small copy"}};
  if (facts.mode == PathMode::driver) return {{Path::driver, "the path setting asks for it"}};
  if (facts.memory_is_shared)
    return {{Path::driver, "the device shares the host's memory, so staging would copy twice"}};
  if (facts.mode == PathMode::staged) return {{Path::staged, "the path setting asks for it"}};
  if (quirks.cannot_pin)
    return {{Path::driver, "this driver has no pinned memory, so staging would copy twice"}};
  if (!shape.is_one_row()) return {{Path::staged, "drivers are slow with rows of ordinary memory"}};
  return choose_staging_or_driver(facts, quirks, tuning);
}

/// Whether any command of a copy from an image to a buffer would start past the buffer's first
/// byte.
bool reads_image_to_an_offset(const CopyShape& shape) {
  static_assert(tuning::kScratchPieceBytes <= tuning::kDevicePieceBytes,
                "a copy into scratch memory must be a single command");
  const Endpoint& to = shape.destination;
  return shape.source.is_image() && !to.is_image() && !to.is_host() &&
         (to.offset != 0 || !is_packed(shape.extent, to.pitches) ||
          shape.bytes() > tuning::kDevicePieceBytes);
}

Method choose_method(const CopyFacts& facts, const Quirks& quirks, const CopyPlan& plan) {
  const CopyShape& shape = facts.shape;
  const Path path = plan.route.path;
  if (facts.role.is_scratch_part || facts.staging_was_refused) return Method::pieces;
  if (quirks.rect_needs_whole_pitches && lacks_last_pitch(shape)) return Method::last_row_apart;
  if (plan.method != Method::pieces) return plan.method;
  if (needs_scratch(shape, path == Path::staged, quirks.rect_pitch_multiple) ||
      (quirks.image_copy_needs_zero_offset && reads_image_to_an_offset(shape)))
    return Method::through_scratch;
  const int dimensions = shape.extent.slices > 1 ? 3 : shape.extent.rows > 1 ? 2 : 1;
  if (!facts.may_block || shape.bytes() > tuning::kSmallCopyBytes ||
      (path != Path::pinned && path != Path::driver) || shape.command_dimensions() < dimensions) {
    return Method::pieces;
  }
  // A read into ordinary memory blocks in any case, and on NVIDIA for longer if it is asked not to.
  const bool blocks_anyway = path == Path::driver && shape.direction() == Direction::download;
  return facts.follows_unawaited_copies && !blocks_anyway ? Method::batched : Method::blocking;
}

void cut_into_pieces(const CopyFacts& facts, const Tuning& tuning, CopyPlan& plan) {
  const CopyShape& shape = facts.shape;
  const Path path = plan.route.path;
  // Page faults, taken one by one in the middle of a copy, would cost far more than the copy.
  plan.faults_in = facts.destination_is_untouched;
  // A pipeline runs in both directions only once it is well under way, and rows, files, packs and
  // page faults cost a core more than plain copying.
  const bool needs_all_threads =
      (facts.role.is_pipelined && facts.role.pipeline_margin_bytes >= tuning.ring_bytes()) ||
      !shape.is_one_row() || plan.faults_in || facts.has_staged_end;
  plan.copy_threads = needs_all_threads ? tuning.copy_threads : tuning.one_way_threads;

  if (path != Path::staged && path != Path::on_host) {
    const bool on_device = path == Path::on_device;
    plan.piece_bytes = on_device ? tuning::kDevicePieceBytes : tuning::kDirectPieceBytes;
    plan.in_flight_bytes = (on_device ? 2 : 3) * plan.piece_bytes;
    plan.piece_dimensions = shape.command_dimensions();
    return;
  }
  plan.in_flight_bytes = tuning.ring_bytes();
  if (path == Path::staged && !shape.device().is_image())
    plan.piece_dimensions = rect_dimensions(shape.device().pitches);
  plan.piece_bytes = facts.has_staging_buffer ? shape.bytes() : tuning.block_bytes;
  if (facts.role.is_pipelined) return;
  plan.piece_bytes =
      std::min(plan.piece_bytes, std::max(std::bit_floor(shape.bytes() / tuning::kPiecesPerCopy),
                                          tuning::kShortCopyPieceBytes));
}

}  // namespace

CopyPlan plan_copy(const CopyFacts& facts, const Quirks& quirks, const Tuning& tuning) {
  CopyPlan plan = choose_path(facts, quirks, tuning);
  plan.method = choose_method(facts, quirks, plan);
  if (plan.method == Method::pieces) {
    cut_into_pieces(facts, tuning, plan);
  } else if (plan.method == Method::through_scratch) {
    plan.route.reason = "the rows are repacked on the device, by way of scratch memory";
    plan.piece_bytes = tuning::kScratchPieceBytes;
  } else if (plan.method == Method::flipped_through_scratch) {
    plan.piece_bytes = tuning::kFlipPieceBytes;
  }
  return plan;
}

std::size_t next_piece_bytes(const CopyFacts& facts, const CopyPlan& plan, std::size_t done_bytes) {
  if (plan.route.path != Path::staged || facts.role.is_pipelined) return plan.piece_bytes;
  const std::size_t half_of_rest = (facts.shape.bytes() - done_bytes) / 2;
  // An upload also ends on smaller pieces, since the CPU may be the slower of the two.
  const std::size_t wanted =
      facts.shape.direction() == Direction::upload
          ? std::min(done_bytes, std::max(half_of_rest, tuning::kLastUploadPieceBytes))
          : half_of_rest;
  return std::min(std::bit_floor(std::max(wanted, tuning::kMinStagedPieceBytes)), plan.piece_bytes);
}

CopyLoop choose_loop(Direction direction, const Extent& extent, std::size_t margin_bytes,
                     const Tuning& tuning) {
  if (extent.row_bytes < tuning::kShortestVectorRowBytes) return CopyLoop::plain;
  if (direction == Direction::on_host && volume(extent) <= tuning::kSmallCopyBytes)
    return CopyLoop::plain;
  // Near either end of the work, too little else is copied to evict a piece before its DMA.
  const bool is_evicted = margin_bytes >= tuning.ring_bytes();
  // A short row is over before the loop's prefetching gets going, so each store would miss.
  const bool is_long = extent.row_bytes >= tuning::kMinGrainBytes;
  return direction == Direction::upload && tuning.fills_through_cache && is_evicted && is_long
             ? CopyLoop::cached
             : CopyLoop::streaming;
}

std::size_t grain_bytes(std::size_t piece_bytes, unsigned copy_threads) {
  return std::clamp(std::bit_floor(piece_bytes / (copy_threads + 1)), tuning::kMinGrainBytes,
                    tuning::kMaxGrainBytes);
}

std::size_t peer_piece_bytes(std::size_t bytes, const Tuning& tuning) {
  // The first download and the last upload overlap nothing, so each is kept to a small share.
  return std::min(std::max(std::bit_floor(bytes / tuning::kPiecesPerCopy), tuning::kMinChunkBytes),
                  tuning.block_bytes);
}

std::size_t size_class(std::size_t bytes) {
  const std::size_t step = std::max(std::bit_floor(bytes) / 8, kZeroCopyAlignmentBytes);
  // Rounding up wraps to zero near the largest size.
  return std::max(bytes, boost::alignment::align_up(bytes, step));
}

}  // namespace clferry::detail
