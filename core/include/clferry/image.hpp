#pragma once

#include <clferry/cl_header.hpp>
#include <clferry/export.hpp>

#include <cstddef>
#include <memory>

namespace clferry {

namespace detail {
struct Access;
struct ImageState;
}  // namespace detail

/// The format and size of an image. A depth above 1 makes it three-dimensional.
struct ImageShape {
  cl_image_format format = {};
  std::size_t width_pixels = 0;
  std::size_t height_pixels = 1;
  std::size_t depth_pixels = 1;
};

/// A shared handle to a 2D or 3D OpenCL image. May outlive its `Engine`, and may be dropped while
/// copies use it.
class CLFERRY_API Image {
 public:
  Image() = default;

  /// Not retained for the caller.
  [[nodiscard]] cl_mem native() const noexcept;
  [[nodiscard]] ImageShape shape() const noexcept;
  [[nodiscard]] std::size_t pixel_bytes() const noexcept;

 private:
  friend struct detail::Access;
  std::shared_ptr<detail::ImageState> state_;
};

}  // namespace clferry
