#include "copy/endpoint.hpp"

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
        origin{end.offset % row, end.offset / row, 0} {}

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

int own_dimensions(const Endpoint& end, const Endpoint& other, const Extent& extent) {
  if (end.is_image()) return 3;
  if (end.is_host() || !other.is_image()) return rect_dimensions(end.pitches);
  // Commands between an image and a buffer have no pitches.
  if (is_packed(extent, end.pitches)) return 3;
  return is_packed({extent.row_bytes, extent.rows}, end.pitches) ? 2 : 1;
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

Command issue_copy(cl_command_queue queue, const Endpoint& destination, const Endpoint& source,
                   const Extent& extent, bool blocking) {
  const cl_bool block = blocking ? CL_TRUE : CL_FALSE;
  if (source.is_host()) {
    return Command::issue(queue, "writing to the device", [&](cl_event* event) {
      return enqueue_with_host<clEnqueueWriteBuffer, clEnqueueWriteBufferRect, clEnqueueWriteImage>(
          queue, destination, source, extent, block, event);
    });
  }
  if (destination.is_host()) {
    return Command::issue(queue, "reading from the device", [&](cl_event* event) {
      return enqueue_with_host<clEnqueueReadBuffer, clEnqueueReadBufferRect, clEnqueueReadImage>(
          queue, source, destination, extent, block, event);
    });
  }
  return Command::issue(queue, "copying within the device", [&](cl_event* event) {
    return enqueue_on_device(queue, destination, source, extent, event);
  });
}

}  // namespace clferry::detail
