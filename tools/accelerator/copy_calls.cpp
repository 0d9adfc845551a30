#include "copy_calls.hpp"

#include "layer.hpp"
#include "profiler.hpp"
#include "queue_lock.hpp"
#include "take_over.hpp"

#include <cstdint>
#include <memory>

namespace clferry::accelerator {
namespace {

std::size_t bytes_of(const Request& request) {
  const std::size_t pixels = request.region[0] * request.region[1] * request.region[2];
  return request.is_for_image() && request.memory != nullptr
             ? pixels *
                   query<std::size_t>(next.clGetImageInfo, request.memory, CL_IMAGE_ELEMENT_SIZE)
             : pixels;
}

Outcome offer_to_engine(Queue& queue, const Request& request, const Call& call, std::size_t bytes) {
  if (stage_write(queue, request, call)) return {Decision::taken_over};
  return bytes < least_bytes ? Outcome{Decision::too_small} : take_over(queue, request, call);
}

/// Sends a read or write to the engine, or to the driver by `enqueue(cl_event*)`, and counts it.
template <class Enqueue>
cl_int route(cl_command_queue handle, const Request& request, const Call& call,
             const Enqueue& enqueue) {
  const std::shared_ptr<Queue> queue = find_queue(handle);
  if (!queue) return enqueue(call.done);
  const std::size_t bytes = bytes_of(request);
  const Direction direction = request.direction();
  auto [decision, status] = offer_to_engine(*queue, request, call, bytes);
  Counter& counter = counters().at(Method::copy, decision, direction);
  if (decision != Decision::taken_over) {
    const SharedQueueLock lock(queue, kind_of(request, call));
    const std::string_view name = direction == Direction::to_device ? "write" : "read";
    status = enqueue_profiled(*queue, {activity_kind(direction), name, bytes, &counter}, call.done,
                              enqueue);
  }
  // A call that fails may name any size at all.
  counter.count(status == CL_SUCCESS ? bytes : 0);
  return status;
}

/// A missing array reads as one that no object can hold.
Triple origin_of(const std::size_t* values) {
  return values != nullptr ? Triple{values[0], values[1], values[2]} : Triple{SIZE_MAX, 0, 0};
}

Triple region_of(const std::size_t* values) {
  return values != nullptr ? origin_of(values) : Triple{};
}

// `Pointer` is void* for a read and const void* for a write.

template <auto kEntry, cl_command_type kType, class Pointer>
cl_int CL_API_CALL copy_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                               std::size_t offset, std::size_t bytes, Pointer host, cl_uint count,
                               const cl_event* after, cl_event* done) {
  const Request request = {kType, buffer, const_cast<void*>(host), {bytes, 1, 1}, {{offset, 0, 0}}};
  return route(queue, request, {blocking, count, after, done}, [&](cl_event* event) {
    return (next.*kEntry)(queue, buffer, blocking, offset, bytes, host, count, after, event);
  });
}

template <auto kEntry, cl_command_type kType, class Pointer>
cl_int CL_API_CALL copy_rect(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                             const std::size_t* buffer_origin, const std::size_t* host_origin,
                             const std::size_t* region, std::size_t buffer_row_pitch,
                             std::size_t buffer_slice_pitch, std::size_t host_row_pitch,
                             std::size_t host_slice_pitch, Pointer host, cl_uint count,
                             const cl_event* after, cl_event* done) {
  const Request request = {kType,
                           buffer,
                           const_cast<void*>(host),
                           region_of(region),
                           {origin_of(buffer_origin), buffer_row_pitch, buffer_slice_pitch},
                           {origin_of(host_origin), host_row_pitch, host_slice_pitch}};
  return route(queue, request, {blocking, count, after, done}, [&](cl_event* event) {
    return (next.*kEntry)(queue, buffer, blocking, buffer_origin, host_origin, region,
                          buffer_row_pitch, buffer_slice_pitch, host_row_pitch, host_slice_pitch,
                          host, count, after, event);
  });
}

template <auto kEntry, cl_command_type kType, class Pointer>
cl_int CL_API_CALL copy_image(cl_command_queue queue, cl_mem image, cl_bool blocking,
                              const std::size_t* origin, const std::size_t* region,
                              std::size_t row_pitch, std::size_t slice_pitch, Pointer host,
                              cl_uint count, const cl_event* after, cl_event* done) {
  const Request request = {kType,
                           image,
                           const_cast<void*>(host),
                           region_of(region),
                           {origin_of(origin)},
                           {{}, row_pitch, slice_pitch}};
  return route(queue, request, {blocking, count, after, done}, [&](cl_event* event) {
    return (next.*kEntry)(queue, image, blocking, origin, region, row_pitch, slice_pitch, host,
                          count, after, event);
  });
}

}  // namespace

void intercept_copies(cl_icd_dispatch& table) {
  using Table = cl_icd_dispatch;
  intercept(table.clEnqueueReadBuffer,
            copy_buffer<&Table::clEnqueueReadBuffer, CL_COMMAND_READ_BUFFER>);
  intercept(table.clEnqueueWriteBuffer,
            copy_buffer<&Table::clEnqueueWriteBuffer, CL_COMMAND_WRITE_BUFFER>);
  intercept(table.clEnqueueReadBufferRect,
            copy_rect<&Table::clEnqueueReadBufferRect, CL_COMMAND_READ_BUFFER_RECT>);
  intercept(table.clEnqueueWriteBufferRect,
            copy_rect<&Table::clEnqueueWriteBufferRect, CL_COMMAND_WRITE_BUFFER_RECT>);
  intercept(table.clEnqueueReadImage,
            copy_image<&Table::clEnqueueReadImage, CL_COMMAND_READ_IMAGE>);
  intercept(table.clEnqueueWriteImage,
            copy_image<&Table::clEnqueueWriteImage, CL_COMMAND_WRITE_IMAGE>);
}

}  // namespace clferry::accelerator
