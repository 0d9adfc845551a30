#pragma once

#include <clferry/cl_header.hpp>
#include <clferry/export.hpp>
#include <clferry/frame_shape.hpp>
#include <clferry/surface.hpp>

#include <cstddef>
#include <memory>

namespace clferry {

namespace detail {
struct Access;
struct PlaneState;
}  // namespace detail

/// One plane of a `Frame`, with a `cl_mem` of its own. Keeps the whole frame alive.
class CLFERRY_API Plane {
 public:
  Plane() = default;

  /// A buffer that starts at the plane's first pixel, or an image. Not retained for the caller.
  [[nodiscard]] cl_mem native() const noexcept;
  [[nodiscard]] bool is_image() const noexcept;
  [[nodiscard]] PlaneShape shape() const noexcept;

  /// From one row of the buffer to the next. Zero for an image.
  [[nodiscard]] std::size_t row_pitch_bytes() const noexcept;

  /// For the engine's pitched copies, with `shape().extent()`.
  [[nodiscard]] DeviceSurface surface() const;

 private:
  friend struct detail::Access;
  std::shared_ptr<const detail::PlaneState> state_;
};

}  // namespace clferry
