#pragma once

// What a graphics API's resource is to OpenCL, and the arithmetic of its planes.

#include <clferry/frame_shape.hpp>
#include <clferry/image.hpp>

#include "plan/frame_layout.hpp"

#include <cstddef>
#include <variant>
#include <vector>

namespace clferry::detail {

/// The bytes of a buffer, a 2D image, or a video frame.
using ResourceShape = std::variant<std::size_t, ImageShape, FrameShape>;

/// One plane of a resource. A buffer is one row of one-byte pixels.
struct ResourcePlane {
  ImageShape image;
  std::size_t pixel_bytes = 1;

  [[nodiscard]] Extent extent() const noexcept {
    return {image.width_pixels * pixel_bytes, image.height_pixels};
  }
};

[[nodiscard]] std::vector<ResourcePlane> planes_of(const ResourceShape& shape);

/// Where the planes lie in a buffer that a graphics API copies the resource to. The pitches and
/// offsets suit Vulkan, Direct3D 12, sub-buffers, and host memory that is used in place.
[[nodiscard]] FrameLayout copy_layout_of(const ResourceShape& shape);

}  // namespace clferry::detail
