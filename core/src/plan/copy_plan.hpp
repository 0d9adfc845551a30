#pragma once

// Which path a copy takes and how it is cut up. Pure functions.

#include <clferry/route.hpp>

#include "plan/tuning.hpp"

#include <cstddef>

namespace clferry::detail {

enum class Direction { upload, download, on_device, on_host };

/// What decides a copy's path.
struct CopyFacts {
  Direction direction = Direction::upload;
  std::size_t bytes = 0;
  bool host_is_pinned = false;
  bool memory_is_shared = false;
  /// The host's pitches are such that the driver would need a command, or a DMA, for each row.
  bool needs_repacking = false;
  /// They are bottom-up, and a kernel can do the repacking.
  bool flips_on_device = false;
  /// It can be done within its call, and finds the engine at rest.
  bool is_lone = false;
};

/// The largest copy that is done within its call, by one blocking command.
[[nodiscard]] constexpr std::size_t express_limit_bytes(Direction direction, bool is_lone) {
  if (!is_lone) return tuning::kExpressBytes;
  return direction == Direction::upload ? tuning::kLoneUploadBytes : tuning::kLoneDownloadBytes;
}

[[nodiscard]] Route choose_route(const CopyFacts& facts);

/// What decides how a copy is staged.
struct StagingFacts {
  Direction direction = Direction::upload;
  std::size_t bytes = 0;
  /// All of `bytes`, unless the copy is pitched.
  std::size_t row_bytes = 0;
  bool pipelined = false;
};

[[nodiscard]] tuning::Ring choose_ring(const StagingFacts& facts);

/// The size of the next staged piece, a power of two. `from_ramp_bytes` is its distance from the
/// end of the copy at which CPU and link cannot overlap.
[[nodiscard]] std::size_t staged_piece_bytes(tuning::Ring ring, std::size_t from_ramp_bytes,
                                             std::size_t pinned_limit_bytes);

/// The inner loops of staging; see memory_copy.hpp.
enum class CopyLoop { cached, fill, fill_and_demote, fill_both_ways, drain, drain_and_demote };

/// For one piece. `margin_bytes` is how much goes before it or after it, whichever is less.
[[nodiscard]] CopyLoop choose_loop(const StagingFacts& facts, std::size_t margin_bytes);

/// How much of a piece one copy thread takes at a time.
[[nodiscard]] std::size_t grain_bytes(std::size_t piece_bytes, unsigned threads);

/// The capacity of the pooled block that serves `bytes`: whole pages, at most an eighth wasted.
[[nodiscard]] std::size_t size_class(std::size_t bytes);

}  // namespace clferry::detail
