#pragma once

#include <clferry/export.hpp>
#include <clferry/surface.hpp>

#include <cstddef>
#include <string_view>

namespace clferry {

/// Plane 0 is always Y. The others have half its width and height, rounded up.
enum class PixelFormat {
  nv12,     ///< 8 bits: Y, then U and V interleaved.
  p010,     ///< As `nv12`, with 10 bits at the top of each 16.
  yuv420p,  ///< 8 bits: Y, then U, then V.
};

/// "NV12", "P010" or "YUV420P".
[[nodiscard]] CLFERRY_API std::string_view to_string(PixelFormat format) noexcept;

/// The size of one plane of a frame.
struct PlaneShape {
  std::size_t width_pixels = 0;
  std::size_t height_pixels = 0;
  std::size_t channels = 1;  ///< Samples in a pixel: 2 where U and V are interleaved.
  std::size_t sample_bytes = 1;

  /// The whole plane, for the pitched copies.
  [[nodiscard]] Extent extent() const noexcept {
    return {width_pixels * channels * sample_bytes, height_pixels};
  }
};

/// The format and size of a video frame. Odd sizes are fine. Its functions throw for an empty or
/// impossibly large frame.
struct CLFERRY_API FrameShape {
  PixelFormat format = PixelFormat::nv12;
  std::size_t width_pixels = 0;
  std::size_t height_pixels = 0;

  [[nodiscard]] std::size_t plane_count() const;
  [[nodiscard]] PlaneShape plane(std::size_t index) const;

  /// The bytes of all planes, with no padding.
  [[nodiscard]] std::size_t packed_bytes() const;

  bool operator==(const FrameShape&) const = default;
};

}  // namespace clferry
