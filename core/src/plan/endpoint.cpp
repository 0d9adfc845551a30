#include "plan/endpoint.hpp"

#include <algorithm>

namespace clferry::detail {
namespace {

using Triple = std::array<std::size_t, 3>;

/// One end as the rectangle commands take it. The pitches are always explicit, since drivers have
/// mishandled zeros.
struct RectSide {
  RectSide(const Endpoint& end, const Extent& extent)
      : row(extent.rows > 1 || extent.slices > 1 ? static_cast<std::size_t>(end.pitches.row)
                                                 : extent.row_bytes),
        slice(extent.slices > 1 ? static_cast<std::size_t>(end.pitches.slice) : row * extent.rows),
        origin(extent.slices > 1
                   ? Triple{end.offset % row, end.offset % slice / row, end.offset / slice}
                   : Triple{end.offset % row, end.offset / row, 0}) {}

  std::size_t row;
  std::size_t slice;
  Triple origin;
};

Triple bytes_region(const Extent& extent) { return {extent.row_bytes, extent.rows, extent.slices}; }

Triple pixel_region(const Extent& extent, const Endpoint& image) {
  return {extent.row_bytes / image.pixel_bytes, extent.rows, extent.slices};
}

bool is_linear(const Endpoint& a, const Endpoint& b, const Extent& extent) {
  return is_packed(extent, a.pitches) && is_packed(extent, b.pitches);
}

/// The read and write commands differ only in name.
template <auto linear, auto rect, auto image>
cl_int enqueue_with_host(cl_command_queue queue, const Endpoint& device, const Endpoint& host,
                         const Extent& extent, cl_bool blocking, cl_event* event) {
  if (device.is_image()) {
    const RectSide rows(host, extent);
    return image(queue, device.memory, blocking, device.origin_pixels.data(),
                 pixel_region(extent, device).data(), rows.row, extent.slices > 1 ? rows.slice : 0,
                 host.host, 0, nullptr, event);
  }
  if (is_linear(device, host, extent)) {
    return linear(queue, device.memory, blocking, device.offset, volume(extent), host.host, 0,
                  nullptr, event);
  }
  const RectSide on_device(device, extent);
  const RectSide on_host(host, extent);
  return rect(queue, device.memory, blocking, on_device.origin.data(), on_host.origin.data(),
              bytes_region(extent).data(), on_device.row, on_device.slice, on_host.row,
              on_host.slice, host.host, 0, nullptr, event);
}

cl_int enqueue_on_device(cl_command_queue queue, const Endpoint& to, const Endpoint& from,
                         const Extent& extent, cl_event* event) {
  if (to.is_image() && from.is_image()) {
    return clEnqueueCopyImage(queue, from.memory, to.memory, from.origin_pixels.data(),
                              to.origin_pixels.data(), pixel_region(extent, to).data(), 0, nullptr,
                              event);
  }
  if (to.is_image()) {
    return clEnqueueCopyBufferToImage(queue, from.memory, to.memory, from.offset,
                                      to.origin_pixels.data(), pixel_region(extent, to).data(), 0,
                                      nullptr, event);
  }
  if (from.is_image()) {
    return clEnqueueCopyImageToBuffer(queue, from.memory, to.memory, from.origin_pixels.data(),
                                      pixel_region(extent, from).data(), to.offset, 0, nullptr,
                                      event);
  }
  if (is_linear(to, from, extent)) {
    return clEnqueueCopyBuffer(queue, from.memory, to.memory, from.offset, to.offset,
                               volume(extent), 0, nullptr, event);
  }
  const RectSide source(from, extent);
  const RectSide destination(to, extent);
  return clEnqueueCopyBufferRect(queue, from.memory, to.memory, source.origin.data(),
                                 destination.origin.data(), bytes_region(extent).data(), source.row,
                                 source.slice, destination.row, destination.slice, 0, nullptr,
                                 event);
}

bool is_multiple(std::ptrdiff_t pitch, std::size_t multiple) {
  return pitch % static_cast<std::ptrdiff_t>(multiple) == 0;
}

int own_dimensions(const Endpoint& end, const Endpoint& other, const Extent& extent) {
  if (end.is_image()) return 3;
  // Drivers count an image command's pitch in pixels.
  if (other.is_image() && !is_multiple(end.pitches.row, other.pixel_bytes)) return 1;
  if (end.is_host() || !other.is_image()) return rect_dimensions(end.pitches);
  // Commands between an image and a buffer have no pitches.
  if (is_packed(extent, end.pitches)) return 3;
  return is_packed({extent.row_bytes, extent.rows}, end.pitches) ? 2 : 1;
}

bool spans_meet(const Endpoint& a, const Endpoint& b, const Extent& extent) {
  return a.offset < b.offset + footprint(extent, b.pitches).bytes &&
         b.offset < a.offset + footprint(extent, a.pitches).bytes;
}

}  // namespace

Endpoint Endpoint::at(const Box& box) const {
  Endpoint part = *this;
  if (is_host()) {
    part.host += offset_of(box, pitches);
  } else if (is_image()) {
    part.origin_pixels = {origin_pixels[0] + box.x / pixel_bytes, origin_pixels[1] + box.y,
                          origin_pixels[2] + box.z};
  } else {
    part.offset += offset_of(box, pitches);
  }
  return part;
}

Endpoint Endpoint::last_row_first(const Extent& extent) const {
  Endpoint turned = at({0, extent.rows - 1, 0, extent});
  turned.pitches = {-pitches.row, -pitches.row * static_cast<std::ptrdiff_t>(extent.rows)};
  return turned;
}

Direction direction_of(const Endpoint& destination, const Endpoint& source) {
  if (source.is_host()) return destination.is_host() ? Direction::on_host : Direction::upload;
  return destination.is_host() ? Direction::download : Direction::on_device;
}

Activity::Kind activity_kind(Direction direction) {
  if (direction == Direction::upload) return Activity::Kind::upload;
  if (direction == Direction::download) return Activity::Kind::download;
  return direction == Direction::on_device ? Activity::Kind::device_copy
                                           : Activity::Kind::host_copy;
}

int command_dimensions(const Endpoint& destination, const Endpoint& source, const Extent& extent) {
  // Within one buffer, the rectangle command wants equal pitches.
  if (destination.memory == source.memory && !source.is_image() &&
      destination.pitches != source.pitches) {
    return destination.pitches.row == source.pitches.row
               ? std::min(2, rect_dimensions(source.pitches))
               : 1;
  }
  return std::min(own_dimensions(destination, source, extent),
                  own_dimensions(source, destination, extent));
}

std::size_t pixel_unit(const Endpoint& destination, const Endpoint& source) {
  return std::max({std::size_t{1}, destination.pixel_bytes, source.pixel_bytes});
}

bool needs_repacking(const Endpoint& destination, const Endpoint& source, const Extent& extent,
                     std::size_t pitch_multiple) {
  if (destination.is_host() == source.is_host() || extent.rows * extent.slices == 1) return false;
  const Endpoint& host = source.is_host() ? source : destination;
  const Endpoint& device = source.is_host() ? destination : source;
  if (rect_dimensions(host.pitches) == 1 || !is_multiple(host.pitches.row, pitch_multiple)) {
    return !is_packed(extent, host.pitches);
  }
  if (device.is_image()) return !is_multiple(host.pitches.row, device.pixel_bytes);
  return !is_multiple(device.pitches.row, pitch_multiple) && !is_packed(extent, host.pitches);
}

bool needs_relay(const Endpoint& destination, const Endpoint& source, const Extent& extent,
                 bool staged, std::size_t pitch_multiple) {
  // Below this, a command for each row costs less than a second copy.
  constexpr std::size_t kFewestRows = 8;
  const bool many_rows = extent.rows * extent.slices >= kFewestRows;
  const Direction direction = direction_of(destination, source);
  if (direction == Direction::on_host) return false;
  if (direction == Direction::on_device) {
    if (destination.is_image() && source.is_image()) return false;
    // Drivers have refused rows that interleave in one buffer as if they overlapped.
    if (destination.memory == source.memory && spans_meet(destination, source, extent)) return true;
    const std::size_t unit = pixel_unit(destination, source);
    // Drivers count the buffer's offset in pixels too, and round it down.
    const auto is_between_pixels = [&](const Endpoint& end) {
      return !end.is_image() && (end.offset % unit != 0 || !is_multiple(end.pitches.row, unit) ||
                                 !is_multiple(end.pitches.slice, unit));
    };
    return is_between_pixels(destination) || is_between_pixels(source) ||
           (many_rows && extent.rows > 1 && command_dimensions(destination, source, extent) == 1);
  }
  const Endpoint& host = source.is_host() ? source : destination;
  const Endpoint& device = source.is_host() ? destination : source;
  if (!many_rows || device.is_image() || is_packed(extent, device.pitches)) return false;
  return !is_multiple(device.pitches.row, pitch_multiple) ||
         !is_multiple(staged ? packed(extent).row : host.pitches.row, pitch_multiple);
}

Command issue_copy(cl_command_queue queue, const Endpoint& destination, const Endpoint& source,
                   const Extent& extent, bool blocking) {
  const cl_bool block = blocking ? CL_TRUE : CL_FALSE;
  const std::string_view name = command_name(direction_of(destination, source));
  if (source.is_host()) {
    return Command::issue(queue, name, [&](cl_event* event) {
      return enqueue_with_host<clEnqueueWriteBuffer, clEnqueueWriteBufferRect, clEnqueueWriteImage>(
          queue, destination, source, extent, block, event);
    });
  }
  if (destination.is_host()) {
    return Command::issue(queue, name, [&](cl_event* event) {
      return enqueue_with_host<clEnqueueReadBuffer, clEnqueueReadBufferRect, clEnqueueReadImage>(
          queue, source, destination, extent, block, event);
    });
  }
  return Command::issue(queue, name, [&](cl_event* event) {
    return enqueue_on_device(queue, destination, source, extent, event);
  });
}

}  // namespace clferry::detail
