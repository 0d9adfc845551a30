#pragma once

#include "device/command.hpp"
#include "plan/copy_plan.hpp"
#include "plan/layout.hpp"

#include <array>
#include <cstddef>
#include <string_view>

namespace clferry::detail {

/// One end of a copy: where its box starts, in host memory, a buffer or an image. Owns nothing.
struct Endpoint {
  std::byte* host = nullptr;
  cl_mem memory = nullptr;
  std::size_t offset = 0;       ///< In a buffer.
  Pitches pitches = {};         ///< Not for an image.
  std::size_t pixel_bytes = 0;  ///< Zero unless it is an image.
  std::array<std::size_t, 3> origin_pixels = {};

  [[nodiscard]] bool is_host() const { return memory == nullptr; }
  [[nodiscard]] bool is_image() const { return pixel_bytes != 0; }

  /// The same end of a part of the box.
  [[nodiscard]] Endpoint at(const Box& box) const;
  /// The same rows of one slice of host memory, in the opposite order.
  [[nodiscard]] Endpoint last_row_first(const Extent& extent) const;
};

[[nodiscard]] Direction direction_of(const Endpoint& destination, const Endpoint& source);
[[nodiscard]] Activity::Kind activity_kind(Direction direction);

/// Of the command that copies this way, as in "<name> failed".
[[nodiscard]] constexpr std::string_view command_name(Direction direction) {
  if (direction == Direction::upload) return "writing to the device";
  return direction == Direction::download ? "reading from the device" : "copying within the device";
}

/// How many dimensions of a box one command can cover between these two ends.
[[nodiscard]] int command_dimensions(const Endpoint& destination, const Endpoint& source,
                                     const Extent& extent);

/// The bytes below which a row cannot be cut.
[[nodiscard]] std::size_t pixel_unit(const Endpoint& destination, const Endpoint& source);

/// Whether the host's rows must be packed in a staging slot, because the driver would otherwise
/// move them one at a time, or mistake their pitch. `pitch_multiple` is the device's quirk.
[[nodiscard]] bool needs_repacking(const Endpoint& destination, const Endpoint& source,
                                   const Extent& extent, std::size_t pitch_multiple);

/// The same for the device's rows and a scratch buffer there. `staged` says that the host's rows
/// will be packed.
[[nodiscard]] bool needs_relay(const Endpoint& destination, const Endpoint& source,
                               const Extent& extent, bool staged, std::size_t pitch_multiple);

/// Enqueues the one command that copies `extent`. At least one end is on the device.
[[nodiscard]] Command issue_copy(cl_command_queue queue, const Endpoint& destination,
                                 const Endpoint& source, const Extent& extent, bool blocking);

}  // namespace clferry::detail
