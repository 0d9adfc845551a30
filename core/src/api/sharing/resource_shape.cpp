#include "api/sharing/resource_shape.hpp"

#include "api/frame_state.hpp"

#include <boost/align/align_up.hpp>

namespace clferry::detail {
namespace {

/// For the formats in the tables of the graphics APIs.
std::size_t pixel_bytes_of(const cl_image_format& format) {
  const cl_channel_order order = format.image_channel_order;
  const std::size_t channels = order == CL_R ? 1 : order == CL_RG ? 2 : 4;
  switch (format.image_channel_data_type) {
    case CL_UNORM_INT8:
    case CL_SNORM_INT8:
    case CL_UNSIGNED_INT8:
    case CL_SIGNED_INT8:
      return channels;
    case CL_UNSIGNED_INT32:
    case CL_SIGNED_INT32:
    case CL_FLOAT:
      return 4 * channels;
    default:
      return 2 * channels;
  }
}

ResourcePlane plane_of(const ImageShape& image) { return {image, pixel_bytes_of(image.format)}; }

}  // namespace

std::vector<ResourcePlane> planes_of(const ResourceShape& shape) {
  if (const auto* const bytes = std::get_if<std::size_t>(&shape)) return {{{{}, *bytes}}};
  if (const auto* const image = std::get_if<ImageShape>(&shape)) return {plane_of(*image)};
  const auto& frame = std::get<FrameShape>(shape);
  std::vector<ResourcePlane> planes;
  for (std::size_t index = 0; index < frame.plane_count(); ++index) {
    const PlaneShape plane = frame.plane(index);
    planes.push_back(plane_of({image_format_of(plane), plane.width_pixels, plane.height_pixels}));
  }
  return planes;
}

FrameLayout copy_layout_of(const ResourceShape& shape) {
  constexpr std::size_t kPitchMultiple = 256;
  constexpr std::size_t kOffsetMultiple = 4096;
  if (const auto* const bytes = std::get_if<std::size_t>(&shape))
    return {{{0, *bytes, *bytes}}, *bytes};
  FrameLayout layout;
  for (const ResourcePlane& plane : planes_of(shape)) {
    const std::size_t offset = boost::alignment::align_up(layout.bytes, kOffsetMultiple);
    const std::size_t pitch = boost::alignment::align_up(plane.extent().row_bytes, kPitchMultiple);
    layout.planes.push_back({offset, pitch, pitch * plane.image.height_pixels});
    layout.bytes = offset + layout.planes.back().bytes;
  }
  return layout;
}

}  // namespace clferry::detail
