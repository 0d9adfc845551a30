// The arithmetic of planar frames. Pure functions.

#include <clferry/frame_shape.hpp>
#include <clferry/host_frame.hpp>

#include "base/check.hpp"
#include "plan/frame_layout.hpp"

#include <boost/align/align_up.hpp>

#include <array>

namespace clferry {
namespace detail {
namespace {

struct FormatRow {
  std::string_view name;
  std::size_t planes;
  std::size_t chroma_channels;
  std::size_t sample_bytes;
};

/// In the order of `PixelFormat`.
constexpr std::array<FormatRow, 3> kFormats = {
    {{"NV12", 2, 2, 1}, {"P010", 2, 2, 2}, {"YUV420P", 3, 1, 1}}};

/// Far past any video, and small enough that no product of sizes overflows.
constexpr std::size_t kLongestSidePixels = std::size_t{1} << (sizeof(std::size_t) * 4 - 4);

const FormatRow& checked_format(const FrameShape& shape) {
  const auto index = static_cast<std::size_t>(shape.format);
  if (index >= kFormats.size()) reject("{} is not a PixelFormat", static_cast<int>(shape.format));
  for (const std::size_t side : {shape.width_pixels, shape.height_pixels}) {
    if (side == 0 || side > kLongestSidePixels) {
      reject("there is no frame of {}: each side must be 1 to {} pixels", describe(shape),
             kLongestSidePixels);
    }
  }
  return kFormats[index];
}

}  // namespace

std::string describe(const FrameShape& shape) {
  return fmt::format("{} x {} {}", shape.width_pixels, shape.height_pixels,
                     to_string(shape.format));
}

FrameLayout lay_out(const FrameShape& shape, std::size_t pitch_multiple,
                    std::size_t offset_multiple) {
  FrameLayout layout;
  for (std::size_t index = 0; index < shape.plane_count(); ++index) {
    const Extent extent = shape.plane(index).extent();
    const std::size_t pitch = boost::alignment::align_up(extent.row_bytes, pitch_multiple);
    const std::size_t offset = boost::alignment::align_up(layout.bytes, offset_multiple);
    layout.planes.push_back({offset, pitch, pitch * extent.rows});
    layout.bytes = offset + pitch * extent.rows;
  }
  return layout;
}

HostFrame packed_frame(const FrameShape& shape, std::span<std::byte> bytes) {
  const FrameLayout layout = lay_out(shape, 1, 1);
  if (bytes.size() < layout.bytes) {
    reject("packed_frame: a frame of {} has {} bytes but the range has {}", describe(shape),
           layout.bytes, bytes.size());
  }
  HostFrame frame{shape};
  for (std::size_t index = 0; index < layout.planes.size(); ++index) {
    const PlanePlace& place = layout.planes[index];
    frame.planes[index] = {&bytes[place.offset], static_cast<std::ptrdiff_t>(place.row_pitch)};
  }
  return frame;
}

ConstHostFrame packed_frame(const FrameShape& shape, std::span<const std::byte> bytes) {
  return detail::packed_frame(shape, std::span(const_cast<std::byte*>(bytes.data()), bytes.size()));
}

}  // namespace detail

std::string_view to_string(PixelFormat format) noexcept {
  const auto index = static_cast<std::size_t>(format);
  return index < detail::kFormats.size() ? detail::kFormats[index].name : "unknown";
}

std::size_t FrameShape::plane_count() const { return detail::checked_format(*this).planes; }

PlaneShape FrameShape::plane(std::size_t index) const {
  const detail::FormatRow& row = detail::checked_format(*this);
  if (index >= row.planes) {
    detail::reject("{} has planes 0 to {}, and no plane {}", row.name, row.planes - 1, index);
  }
  if (index == 0) return {width_pixels, height_pixels, 1, row.sample_bytes};
  return {(width_pixels + 1) / 2, (height_pixels + 1) / 2, row.chroma_channels, row.sample_bytes};
}

std::size_t FrameShape::packed_bytes() const { return detail::lay_out(*this, 1, 1).bytes; }

}  // namespace clferry
