#pragma once

// Which path a copy takes, why, and how it is cut up. Pure functions.

#include <clferry/detail/quirks.hpp>
#include <clferry/options.hpp>
#include <clferry/route.hpp>

#include "base/copy_loops.hpp"
#include "plan/endpoint.hpp"
#include "plan/path_timings.hpp"
#include "plan/tuning.hpp"

#include <cstddef>
#include <optional>

namespace clferry::detail {

/// The route of work that has no bytes to move.
inline constexpr Route kNothingToCopy = {Path::none, "there is nothing to copy"};

/// The part that a copy plays in larger work.
struct CopyRole {
  /// One of many in a pipeline, so that the link is busy before it starts and after it ends.
  bool is_pipelined = false;
  /// If so, how much goes before it or after it, whichever is less, as far as that is known.
  std::size_t pipeline_margin_bytes = SIZE_MAX;
  /// A part of a copy through scratch memory, which must not take that way again.
  bool is_scratch_part = false;
  /// The position of its chunk or frame in the pipeline, for the trace.
  std::optional<std::size_t> chunk = {};
};

/// Everything that decides how one copy is done.
struct CopyFacts {
  CopyShape shape = {};
  CopyRole role = {};

  // Its memory
  bool host_is_pinned = false;
  /// It lies in a mapped buffer. Where memory is shared, pinned memory may be plain pages instead.
  bool host_is_mapped = false;
  /// Some of it lies in a mapped buffer, and some outside. Known only where a quirk asks.
  bool host_is_partly_mapped = false;
  /// The destination is host memory whose pages do not exist yet.
  bool destination_is_untouched = false;
  /// The device's end is a buffer in device memory whose flags let a kernel do the copy's part.
  bool kernel_can_copy = false;
  /// It brings a staging buffer of its own, as large as itself.
  bool has_staging_buffer = false;
  /// The host's end is a file or a pack, which only the copy threads can reach.
  bool has_staged_end = false;

  // The engine
  PathMode mode = PathMode::automatic;
  bool memory_is_shared = false;
  /// It has nothing to wait for, and a blocking command would not wait behind other work.
  bool may_block = false;
  /// The caller has started several small copies in a row without waiting for any.
  bool follows_unawaited_copies = false;
  bool copy_threads_sleep = false;
  /// No copy has needed the staging ring yet, so it is not pinned.
  bool ring_is_unused = false;
  /// Staging has been tried for this copy, and no pinned memory could be had.
  bool staging_was_refused = false;
  PathTimings timings = {};
};

/// How the copy is run.
enum class Method {
  /// One blocking command, within the caller's call.
  blocking,
  /// One command, which is watched together with those of the copies around it.
  batched,
  /// A pipeline of pieces.
  pieces,
  /// Piece by piece through packed buffers on the device, for rows that the driver would move one
  /// at a time.
  through_scratch,
  /// The same, with a kernel that turns bottom-up rows over.
  flipped_through_scratch,
  /// As up to three copies, each with a plan of its own; see `with_last_row_apart`.
  last_row_apart,
};

struct CopyPlan {
  Route route = {};
  Method method = Method::pieces;
  /// The copy's time goes into the engine's `PathTimings`.
  bool is_timed = false;
  /// The staging ring is to be pinned once the copy has ended.
  bool pins_ring_afterwards = false;

  /// Handing the host memory to the driver would be wrong, so if no pinned memory can be had, the
  /// copy is staged through ordinary memory.
  bool must_stage = false;

  // For pieces
  std::size_t piece_bytes = 0;  ///< The largest.
  int piece_dimensions = 3;
  std::size_t in_flight_bytes = 0;
  /// The copy threads take the destination's page faults ahead of each piece.
  bool faults_in = false;
  unsigned copy_threads = 0;
};

[[nodiscard]] CopyPlan plan_copy(const CopyFacts& facts, const Quirks& quirks,
                                 const Tuning& tuning);

/// The most bytes of the piece that starts `done_bytes` into the copy.
[[nodiscard]] std::size_t next_piece_bytes(const CopyFacts& facts, const CopyPlan& plan,
                                           std::size_t done_bytes);

/// The loop that copies a piece on the host. `margin_bytes` is how much the link carries before the
/// piece or after it, whichever is less.
[[nodiscard]] CopyLoop choose_loop(Direction direction, const Extent& extent,
                                   std::size_t margin_bytes, const Tuning& tuning);

/// How much of a piece one thread copies at a time.
[[nodiscard]] std::size_t grain_bytes(std::size_t piece_bytes, unsigned copy_threads);

/// The size of the pieces of a copy between two engines.
[[nodiscard]] std::size_t peer_piece_bytes(std::size_t bytes, const Tuning& tuning);

/// The capacity of the pooled block that serves `bytes`: whole pages, at most an eighth wasted.
[[nodiscard]] std::size_t size_class(std::size_t bytes);

}  // namespace clferry::detail
