#pragma once

// How a stream is cut into chunks. Pure functions.

#include "plan/stream_ports.hpp"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace clferry::detail {

/// What a device needs of host memory in order to use it in place.
struct InPlaceRule {
  std::size_t address_multiple = 1;
  std::size_t size_multiple = 1;

  [[nodiscard]] bool admits(std::uintptr_t address, std::size_t bytes) const {
    return address % address_multiple == 0 && bytes % size_multiple == 0;
  }
};

struct StreamLimits {
  std::uint64_t device_memory_bytes = 0;
  std::size_t max_allocation_bytes = 0;
  std::size_t pinned_limit_bytes = 0;
  std::optional<InPlaceRule> in_place;  ///< Unset where memory is separate.
};

struct StreamPlan {
  /// The elements of the whole data, where halos end. Unset when only producers can tell.
  std::optional<std::size_t> total;
  /// The chunks cover the elements from `begin` to `end`, which is set if `total` is.
  std::size_t begin = 0;
  std::optional<std::size_t> end;
  std::size_t chunk = 0;
  /// A short first chunk, after which the ranges are aligned for use in place.
  std::size_t head = 0;
  /// A short last chunk, before which sizes suit use in place.
  std::size_t tail = 0;
  std::size_t slots = 0;
  /// How many later chunks must be uploaded before one may be written back over their halos.
  std::size_t lookahead = 0;
  /// For each port, the earlier port whose device buffer it shares, if any.
  std::vector<std::optional<std::size_t>> shares;
  /// For each port, the input whose later chunks refill the staging buffers that it empties, if
  /// any.
  std::vector<std::optional<std::size_t>> refills;
  /// For each port, whether chunks of its range may be used in place when they are aligned.
  std::vector<bool> may_stay_in_place;

  /// How many elements the chunks cover, if that is known.
  [[nodiscard]] std::optional<std::size_t> length() const {
    return end ? std::optional(*end - begin) : std::nullopt;
  }

  /// The elements of the chunk that starts at `first`; with no `total`, the most that it can have.
  [[nodiscard]] std::size_t count_at(std::size_t first) const;
};

/// Throws, saying what to change, if the shape is not a stream or no chunk of it fits the device.
[[nodiscard]] StreamPlan plan_stream(const StreamShape& shape, const StreamLimits& limits);

}  // namespace clferry::detail
