#include "device/copy_command.hpp"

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

}  // namespace

Command issue_copy(cl_command_queue queue, const CopyShape& copy, bool blocking) {
  const cl_bool block = blocking ? CL_TRUE : CL_FALSE;
  if (copy.source.is_host()) {
    return Command::issue(queue, "writing to the device", [&](cl_event* event) {
      return enqueue_with_host<clEnqueueWriteBuffer, clEnqueueWriteBufferRect, clEnqueueWriteImage>(
          queue, copy.destination, copy.source, copy.extent, block, event);
    });
  }
  if (copy.destination.is_host()) {
    return Command::issue(queue, "reading from the device", [&](cl_event* event) {
      return enqueue_with_host<clEnqueueReadBuffer, clEnqueueReadBufferRect, clEnqueueReadImage>(
          queue, copy.source, copy.destination, copy.extent, block, event);
    });
  }
  return Command::issue(queue, "copying within the device", [&](cl_event* event) {
    return enqueue_on_device(queue, copy.destination, copy.source, copy.extent, event);
  });
}

}  // namespace clferry::detail
