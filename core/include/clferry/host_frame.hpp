#pragma once

#include <clferry/export.hpp>
#include <clferry/frame_shape.hpp>
#include <clferry/host_range.hpp>
#include <clferry/surface.hpp>

#include <array>
#include <cstddef>
#include <span>

namespace clferry {

/// The most planes that a frame can have.
inline constexpr std::size_t kMaxPlanes = 4;

/// A frame in host memory to read. Owns nothing. Each plane is a pointer and a pitch, as FFmpeg's
/// `data` and `linesize` are; those past the format's last are ignored.
struct ConstHostFrame {
  FrameShape shape = {};
  std::array<ConstHostSurface, kMaxPlanes> planes = {};
};

/// A frame in host memory to write.
struct HostFrame {
  FrameShape shape = {};
  std::array<HostSurface, kMaxPlanes> planes = {};

  operator ConstHostFrame() const noexcept {
    return {shape, {planes[0], planes[1], planes[2], planes[3]}};
  }
};

namespace detail {
CLFERRY_API HostFrame packed_frame(const FrameShape& shape, std::span<std::byte> bytes);
CLFERRY_API ConstHostFrame packed_frame(const FrameShape& shape, std::span<const std::byte> bytes);
}  // namespace detail

/// The frame at the start of `range`, plane after plane with no padding, as in a raw video file.
/// A `HostFrame` if the range may be written. Throws if the range is too short.
template <HostRange Range>
[[nodiscard]] auto packed_frame(const FrameShape& shape, Range&& range) {
  return detail::packed_frame(shape, detail::bytes_of(range));
}

}  // namespace clferry
