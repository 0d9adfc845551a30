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
  /// It can be done within its call, and finds the engine at rest.
  bool is_lone = false;
};

/// The largest copy that is done within its call, by one blocking command.
[[nodiscard]] std::size_t express_limit_bytes(Direction direction, bool is_lone);

[[nodiscard]] Route choose_route(const CopyFacts& facts);

[[nodiscard]] tuning::Ring choose_ring(Direction direction, std::size_t copy_bytes, bool pipelined);

/// The size of the next staged piece, a power of two. `from_ramp_bytes` is its distance from the
/// end of the copy at which CPU and link cannot overlap.
[[nodiscard]] std::size_t staged_piece_bytes(tuning::Ring ring, std::size_t from_ramp_bytes,
                                             std::size_t pinned_limit_bytes);

/// The inner loops of staging; see memory_copy.hpp.
enum class CopyLoop { cached, fill_and_demote, drain, drain_and_demote };

/// What decides the loop for one piece of a copy.
struct PieceFacts {
  Direction direction = Direction::upload;
  std::size_t copy_bytes = 0;
  std::size_t row_bytes = 0;
  /// How much goes before the piece or after it, whichever is less.
  std::size_t margin_bytes = 0;
  bool pipelined = false;
  bool has_many_rows = false;
};

[[nodiscard]] CopyLoop choose_loop(const PieceFacts& facts);

/// How much of a piece one copy thread takes at a time.
[[nodiscard]] std::size_t grain_bytes(std::size_t piece_bytes, unsigned threads);

/// The capacity of the pooled block that serves `bytes`: whole pages, at most an eighth wasted.
[[nodiscard]] std::size_t size_class(std::size_t bytes);

}  // namespace clferry::detail
