#include "transfer.hpp"

#include <cstdint>

namespace clferry::accelerator {
namespace {

/// Far above any memory, and low enough that four products below it add up without overflow.
constexpr std::size_t kMostBytes = PTRDIFF_MAX / 4;

bool product_fits(std::size_t left, std::size_t right) {
  return right == 0 || left <= kMostBytes / right;
}

std::optional<Span> locate(const Layout& layout, const Extent& extent) {
  const std::size_t row_pitch = layout.row_pitch != 0 ? layout.row_pitch : extent.row_bytes;
  if (row_pitch < extent.row_bytes || !product_fits(row_pitch, extent.rows)) return std::nullopt;
  const std::size_t packed_slice = row_pitch * extent.rows;
  const std::size_t slice_pitch = layout.slice_pitch != 0 ? layout.slice_pitch : packed_slice;
  if (slice_pitch < packed_slice || slice_pitch % row_pitch != 0) return std::nullopt;

  const auto [x, y, z] = layout.origin;
  if (x > kMostBytes || !product_fits(y, row_pitch) || !product_fits(z, slice_pitch) ||
      !product_fits(extent.slices, slice_pitch)) {
    return std::nullopt;
  }
  return Span{.offset = x + y * row_pitch + z * slice_pitch,
              .length = (extent.slices - 1) * slice_pitch + (extent.rows - 1) * row_pitch +
                        extent.row_bytes,
              .row_pitch = row_pitch,
              .slice_pitch = slice_pitch};
}

/// The specification asks only that a rectangle's last byte is in the buffer, but NVIDIA's driver
/// refuses some that do not lie within whole rows and slices, so there the driver must judge.
bool lies_in_whole_pitches(const Request& request, const Transfer& transfer, std::size_t bytes) {
  const Extent& extent = transfer.extent;
  const auto stays_in_pitches = [&](const Triple& origin, const Span& side) {
    return origin[0] + extent.row_bytes <= side.row_pitch &&
           (extent.slices == 1 || (origin[1] + extent.rows) * side.row_pitch <= side.slice_pitch);
  };
  const auto [x, y, z] = request.in_memory.origin;
  const Span& span = transfer.in_buffer;
  return stays_in_pitches({x, y, z}, span) &&
         stays_in_pitches(request.on_host.origin, transfer.on_host) &&
         (z + extent.slices) * span.slice_pitch <= bytes &&
         (z + extent.slices - 1) * span.slice_pitch + (y + extent.rows) * span.row_pitch <= bytes;
}

bool host_may(Direction direction, cl_mem_flags flags) {
  const cl_mem_flags other_way =
      direction == Direction::to_host ? CL_MEM_HOST_WRITE_ONLY : CL_MEM_HOST_READ_ONLY;
  return (flags & (CL_MEM_HOST_NO_ACCESS | other_way)) == 0;
}

bool fits_image(const Request& request, const MemoryFacts& facts) {
  for (std::size_t axis = 0; axis < request.region.size(); ++axis) {
    if (request.region[axis] > facts.size_pixels[axis] ||
        request.in_memory.origin[axis] > facts.size_pixels[axis] - request.region[axis]) {
      return false;
    }
  }
  return facts.type == CL_MEM_OBJECT_IMAGE3D || request.on_host.slice_pitch == 0;
}

}  // namespace

Direction Request::direction() const {
  return type == CL_COMMAND_READ_BUFFER || type == CL_COMMAND_READ_BUFFER_RECT ||
                 type == CL_COMMAND_READ_IMAGE
             ? Direction::to_host
             : Direction::to_device;
}

bool Request::is_for_image() const {
  return type == CL_COMMAND_READ_IMAGE || type == CL_COMMAND_WRITE_IMAGE;
}

std::optional<Transfer> validate(const Request& request, const MemoryFacts& facts) {
  const auto [width, rows, slices] = request.region;
  if (request.host == nullptr || width == 0 || rows == 0 || slices == 0 ||
      !host_may(request.direction(), facts.flags) ||
      request.is_for_image() != (facts.type != CL_MEM_OBJECT_BUFFER) ||
      (request.is_for_image() && !fits_image(request, facts))) {
    return std::nullopt;
  }

  const Extent extent = {width * facts.pixel_bytes, rows, slices};
  const std::optional<Span> on_host = locate(request.on_host, extent);
  if (!on_host) return std::nullopt;
  if (request.is_for_image()) return Transfer{extent, *on_host};

  const std::optional<Span> in_buffer = locate(request.in_memory, extent);
  if (!in_buffer || in_buffer->offset + in_buffer->length > facts.bytes) return std::nullopt;
  const Transfer transfer = {extent, *on_host, *in_buffer};
  const bool is_rect =
      request.type == CL_COMMAND_READ_BUFFER_RECT || request.type == CL_COMMAND_WRITE_BUFFER_RECT;
  if (is_rect && !lies_in_whole_pitches(request, transfer, facts.bytes)) return std::nullopt;
  return transfer;
}

}  // namespace clferry::accelerator
