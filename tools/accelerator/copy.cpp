#include "copy.hpp"

#include "events.hpp"
#include "layer.hpp"

#include <clferry/error.hpp>
#include <clferry/log.hpp>

#include <string>
#include <utility>

namespace clferry::accelerator {
namespace {

DeviceSurface surface_of(const Engine& engine, const Request& request, const Transfer& transfer) {
  if (request.is_for_image()) {
    const auto [x, y, z] = request.in_memory.origin;
    return ImageSurface{engine.wrap_image(request.memory), x, y, z};
  }
  const Span& span = transfer.in_buffer;
  return BufferSurface{engine.wrap(request.memory).slice(span.offset, span.length), span.row_pitch,
                       span.slice_pitch};
}

bool has_property(cl_command_queue queue, cl_command_queue_properties property) {
  return (query<cl_command_queue_properties>(next.clGetCommandQueueInfo, queue,
                                             CL_QUEUE_PROPERTIES) &
          property) != 0;
}

}  // namespace

Copy::Copy(std::shared_ptr<const Engine> engine, const Request& request, const Transfer& transfer)
    : engine_(std::move(engine)),
      request_(request),
      transfer_(transfer),
      surface_(surface_of(*engine_, request, transfer)),
      context_(engine_->context()) {
  next.clRetainContext(context_);
}

Copy::~Copy() {
  if (is_held() && !started_) next.clSetUserEventStatus(ended_, CL_COMPLETE);
  for (cl_event event : {before_head_, head_, ended_, tail_}) {
    if (event != nullptr) next.clReleaseEvent(event);
  }
  if (scratch_ != nullptr) next.clReleaseMemObject(scratch_);
  next.clReleaseContext(context_);
}

bool Copy::hold_place(cl_command_queue queue, cl_uint count, const cl_event* after,
                      bool event_wanted) {
  ended_ = next.clCreateUserEvent(context_, nullptr);
  return ended_ != nullptr && enqueue_head(queue, count, after, event_wanted) &&
         enqueue_tail(queue);
}

bool Copy::enqueue_head(cl_command_queue queue, cl_uint count, const cl_event* after,
                        bool event_wanted) {
  // A migration is ordered as the copy would be on an out-of-order queue too, and makes a driver
  // that allocates lazily report a lack of memory from this call. NVIDIA's driver, which runs every
  // queue in order, gets a marker: it would read a migration's array of objects when we are gone.
  const cl_int status = is_held() ? next.clEnqueueMigrateMemObjects(queue, 1, &request_.memory, 0,
                                                                    count, after, &head_)
                                  : next.clEnqueueMarkerWithWaitList(queue, count, after, &head_);
  if (status != CL_SUCCESS) return false;
  if (!event_wanted || !has_property(queue, CL_QUEUE_PROFILING_ENABLE)) return true;

  scratch_ = next.clCreateBuffer(context_, 0, 1, nullptr, nullptr);
  cl_event begun = nullptr;
  if (scratch_ == nullptr || stamp(queue, head_, &begun) != CL_SUCCESS) return false;
  before_head_ = std::exchange(head_, begun);
  return true;
}

bool Copy::enqueue_tail(cl_command_queue queue) {
  cl_event after = is_held() ? ended_ : head_;
  if (scratch_ != nullptr) return stamp(queue, after, &tail_) == CL_SUCCESS;
  // Out of order, PoCL's marker would wait for every earlier command, whatever its list says.
  const cl_int status =
      is_held() && has_property(queue, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
          ? next.clEnqueueMigrateMemObjects(queue, 1, &request_.memory, 0, 1, &after, &tail_)
          : next.clEnqueueMarkerWithWaitList(queue, 1, &after, &tail_);
  return status == CL_SUCCESS;
}

// NVIDIA's markers have no profiling times. So a write of one byte to a buffer of our own follows
// the head and takes its part, and another is the tail.
cl_int Copy::stamp(cl_command_queue queue, cl_event after, cl_event* done) const {
  static constexpr char kByte = 0;
  return next.clEnqueueWriteBuffer(queue, scratch_, CL_FALSE, 0, 1, &kByte, 1, &after, done);
}

cl_event Copy::share_event() const {
  disguise(tail_, head_, request_.type);
  next.clRetainEvent(tail_);
  return tail_;
}

void Copy::wait_for_tail() const { next.clWaitForEvents(1, &tail_); }

cl_int Copy::head_status() const {
  return query<cl_int>(next.clGetEventInfo, head_, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

void Copy::start() {
  started_ = true;
  // Also after a poll, which alone makes nothing visible.
  result_ = next.clWaitForEvents(1, &head_);
  if (const cl_int status = head_status(); status < 0 || result_ != CL_SUCCESS) {
    status_ = status < 0 ? status : result_;
    result_ = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    return;
  }
  try {
    moved_ = submit();
  } catch (const std::exception& error) {
    fail(error);
  }
}

void Copy::abandon() {
  started_ = true;
  status_ = result_ = CL_INVALID_OPERATION;
}

Event Copy::submit() const {
  const Span& span = transfer_.on_host;
  const HostSurface host = {static_cast<std::byte*>(request_.host) + span.offset,
                            static_cast<std::ptrdiff_t>(span.row_pitch),
                            static_cast<std::ptrdiff_t>(span.slice_pitch)};
  return request_.direction() == Direction::write
             ? engine_->upload_rect(surface_, host, transfer_.extent)
             : engine_->download_rect(host, surface_, transfer_.extent);
}

bool Copy::wait_for(std::chrono::nanoseconds timeout) const {
  try {
    return moved_.wait_for(timeout);
  } catch (const std::exception&) {
    return true;  // `finish` meets it again.
  }
}

void Copy::fail(const std::exception& error) {
  // Unless its place is held, the driver gets the copy next.
  log(is_held() ? LogLevel::error : LogLevel::info,
      std::string("an accelerated copy failed: ") + error.what());
  const auto* const known = dynamic_cast<const Error*>(&error);
  status_ = result_ =
      known != nullptr && known->status() < 0 ? known->status() : CL_OUT_OF_RESOURCES;
}

cl_int Copy::finish() {
  try {
    moved_.wait();
  } catch (const std::exception& error) {
    fail(error);
  }
  // Once the program sees the copy end, its own releases must free the memory.
  moved_ = {};
  surface_ = {};
  engine_.reset();
  if (is_held()) next.clSetUserEventStatus(ended_, status_);
  return result_;
}

}  // namespace clferry::accelerator
