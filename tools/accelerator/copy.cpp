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
  if (has_user_event() && !started_) next.clSetUserEventStatus(user_event_, CL_COMPLETE);
  for (cl_event event : {untimed_start_marker_, start_marker_, user_event_, end_marker_}) {
    if (event != nullptr) next.clReleaseEvent(event);
  }
  if (scratch_ != nullptr) next.clReleaseMemObject(scratch_);
  next.clReleaseContext(context_);
}

bool Copy::enqueue_markers(cl_command_queue queue, const Call& call) {
  user_event_ = next.clCreateUserEvent(context_, nullptr);
  return user_event_ != nullptr && enqueue_start_marker(queue, call) && enqueue_end_marker(queue);
}

bool Copy::enqueue_start_marker(cl_command_queue queue, const Call& call) {
  // A migration is ordered as the copy would be on an out-of-order queue too, and makes a driver
  // that allocates lazily report a lack of memory from this call. NVIDIA's driver, which runs every
  // queue in order, gets a real marker: it would read a migration's array of objects after the
  // call.
  const cl_int status =
      has_user_event()
          ? next.clEnqueueMigrateMemObjects(queue, 1, &request_.memory, 0, call.count, call.after,
                                            &start_marker_)
          : next.clEnqueueMarkerWithWaitList(queue, call.count, call.after, &start_marker_);
  if (status != CL_SUCCESS) return false;
  if (call.done == nullptr || !has_property(queue, CL_QUEUE_PROFILING_ENABLE)) return true;

  scratch_ = next.clCreateBuffer(context_, 0, 1, nullptr, nullptr);
  cl_event begun = nullptr;
  if (scratch_ == nullptr || enqueue_timed_marker(queue, start_marker_, &begun) != CL_SUCCESS)
    return false;
  untimed_start_marker_ = std::exchange(start_marker_, begun);
  return true;
}

bool Copy::enqueue_end_marker(cl_command_queue queue) {
  cl_event after = has_user_event() ? user_event_ : start_marker_;
  if (scratch_ != nullptr) return enqueue_timed_marker(queue, after, &end_marker_) == CL_SUCCESS;
  // Out of order, PoCL's marker would wait for every earlier command, whatever its list says.
  const cl_int status =
      has_user_event() && has_property(queue, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
          ? next.clEnqueueMigrateMemObjects(queue, 1, &request_.memory, 0, 1, &after, &end_marker_)
          : next.clEnqueueMarkerWithWaitList(queue, 1, &after, &end_marker_);
  return status == CL_SUCCESS;
}

// NVIDIA's markers have no profiling times. So a write of one byte to a buffer of our own follows
// the start marker and takes its part, and another such write is the end marker.
cl_int Copy::enqueue_timed_marker(cl_command_queue queue, cl_event after, cl_event* done) const {
  static constexpr char kByte = 0;
  return next.clEnqueueWriteBuffer(queue, scratch_, CL_FALSE, 0, 1, &kByte, 1, &after, done);
}

cl_event Copy::event_for_program() const {
  override_event_info(end_marker_, start_marker_, request_.type);
  next.clRetainEvent(end_marker_);
  return end_marker_;
}

void Copy::wait_for_end_marker() const { next.clWaitForEvents(1, &end_marker_); }

cl_int Copy::start_marker_status() const { return status_of(start_marker_); }

void Copy::start() {
  started_ = Clock::now();
  // Also after a poll, which alone makes nothing visible.
  result_ = next.clWaitForEvents(1, &start_marker_);
  // On Intel's CPU runtime only a wait shows that a command has failed, and the next one still
  // runs.
  if (result_ == CL_SUCCESS && untimed_start_marker_ != nullptr)
    result_ = next.clWaitForEvents(1, &untimed_start_marker_);
  if (const cl_int status = start_marker_status(); status < 0 || result_ != CL_SUCCESS) {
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
  started_ = Clock::now();
  status_ = result_ = CL_INVALID_OPERATION;
}

Event Copy::submit() const {
  const Span& span = transfer_.on_host;
  const HostSurface host = {static_cast<std::byte*>(request_.host) + span.offset,
                            static_cast<std::ptrdiff_t>(span.row_pitch),
                            static_cast<std::ptrdiff_t>(span.slice_pitch)};
  return request_.direction() == Direction::to_device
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
  // Without a user event nothing has seen the copy yet, and the driver gets it next.
  log(has_user_event() ? LogLevel::error : LogLevel::info,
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
  if (result_ == CL_SUCCESS) {
    counters()
        .at(Method::copy, Decision::taken_over, request_.direction())
        .add_time(transfer_.bytes(), Clock::now() - started_.value_or(Clock::now()));
  }
  // Once the program sees the copy end, its own releases must free the memory.
  moved_ = {};
  surface_ = {};
  engine_.reset();
  if (has_user_event()) next.clSetUserEventStatus(user_event_, status_);
  return result_;
}

}  // namespace clferry::accelerator
