// Events, and the calls that make, wait for and ask about them.

#include <algorithm>
#include <span>

#include "callbacks.hpp"
#include "hooks.hpp"
#include "scheduler.hpp"

namespace clferry::strict {
namespace {

std::size_t live_event_count = 0;

cl_event unused_event_handle() {
  static std::uintptr_t last = 0;
  return reinterpret_cast<cl_event>(last += alignof(std::max_align_t));
}

bool writes_host_memory(cl_command_type type) {
  return type == CL_COMMAND_READ_BUFFER || type == CL_COMMAND_READ_BUFFER_RECT ||
         type == CL_COMMAND_READ_IMAGE || type == CL_COMMAND_MAP_BUFFER ||
         type == CL_COMMAND_MAP_IMAGE;
}

void post_due_callbacks(Event& event) {
  std::erase_if(event.waiting_callbacks, [&](const Event::Callback& callback) {
    if (event.status > callback.status) return false;
    if (callback.status == CL_COMPLETE) scheduler().synchronise(event);
    callbacks().post([callback, kept_alive = event.shared_from_this(), handle = event.handle(),
                      status = event.status < 0 ? event.status : callback.status] {
      callback.function(handle, status, callback.data);
    });
    return true;
  });
}

cl_int poll_status(Event& event) {
  const auto now = Clock::now();
  ++driver().counters.polls;
  if (event.last_polled_status != event.status) driver().count_call();
  if (!event.last_polled_status) event.first_polled = now;
  event.last_polled_status = event.status;
  scheduler().stop_deferring(event);
  if (event.status == CL_QUEUED && now - event.first_polled > driver().settings.timeout) {
    driver().report(Rule::unflushed_wait, "an event of " + std::string(event.call) +
                                              " is being polled, and its queue was not flushed");
    scheduler().flush(*event.queue);
  }
  return event.status;
}

cl_int get_event_info(cl_event handle, cl_event_info name, std::size_t capacity, void* value,
                      std::size_t* size) {
  const auto event = lookup<Event>(handle);
  const Answer answer{capacity, value, size};
  if (name == CL_EVENT_COMMAND_EXECUTION_STATUS) return answer(poll_status(*event));
  driver().count_call();
  switch (name) {
    case CL_EVENT_COMMAND_QUEUE:
      return answer(event->queue ? event->queue->handle() : nullptr);
    case CL_EVENT_CONTEXT:
      return answer(event->context->handle());
    case CL_EVENT_COMMAND_TYPE:
      return answer(event->type);
    case CL_EVENT_REFERENCE_COUNT:
      return answer(event->references());
    default:
      return CL_INVALID_VALUE;
  }
}

cl_int status_timed_by(cl_profiling_info name) {
  switch (name) {
    case CL_PROFILING_COMMAND_QUEUED:
      return CL_QUEUED;
    case CL_PROFILING_COMMAND_SUBMIT:
      return CL_SUBMITTED;
    case CL_PROFILING_COMMAND_START:
      return CL_RUNNING;
    case CL_PROFILING_COMMAND_END:
    case CL_PROFILING_COMMAND_COMPLETE:
      return CL_COMPLETE;
    default:
      throw Refusal{CL_INVALID_VALUE};
  }
}

cl_int get_profiling_info(cl_event handle, cl_profiling_info name, std::size_t capacity,
                          void* value, std::size_t* size) {
  const auto event = lookup<Event>(handle);
  require(event->queue && (event->queue->properties & CL_QUEUE_PROFILING_ENABLE) != 0 &&
              event->status == CL_COMPLETE,
          CL_PROFILING_INFO_NOT_AVAILABLE);
  const std::chrono::nanoseconds time = event->times.at(status_timed_by(name)).time_since_epoch();
  return Answer{capacity, value, size}(static_cast<cl_ulong>(time.count()));
}

cl_int wait_for_events(cl_uint count, const cl_event* handles) {
  require(count != 0 && handles != nullptr, CL_INVALID_VALUE);
  std::vector<std::shared_ptr<Event>> events;
  for (cl_event handle : std::span(handles, count)) {
    events.push_back(lookup<Event>(handle));
    require(events.back()->context == events.front()->context, CL_INVALID_CONTEXT);
  }
  for (const auto& event : events) {
    if (event->queue) scheduler().flush(*event->queue);
  }
  cl_int result = CL_SUCCESS;
  for (const auto& event : events) {
    scheduler().wait(*event);
    if (event->status < 0) result = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  }
  return result;
}

cl_event create_user_event(cl_context context, cl_int* /*status*/) {
  auto event = std::make_shared<Event>();
  event->context = lookup<Context>(context);
  event->status = CL_SUBMITTED;
  return give_to_caller(event);
}

cl_int set_user_event_status(cl_event handle, cl_int status) {
  const auto event = lookup<Event>(handle);
  require(event->type == CL_COMMAND_USER, CL_INVALID_EVENT);
  require(status <= CL_COMPLETE, CL_INVALID_VALUE);
  require(!event->ended(), CL_INVALID_OPERATION);
  scheduler().end(*event, status);
  return CL_SUCCESS;
}

cl_int set_event_callback(cl_event handle, cl_int status,
                          void(CL_CALLBACK* function)(cl_event, cl_int, void*), void* data) {
  const auto event = lookup<Event>(handle);
  require(function != nullptr && status >= CL_COMPLETE && status <= CL_SUBMITTED, CL_INVALID_VALUE);
  event->waiting_callbacks.push_back({status, function, data});
  scheduler().stop_deferring(*event);
  post_due_callbacks(*event);
  return CL_SUCCESS;
}

}  // namespace

Event::Event() : ObjectOf(unused_event_handle()) {
  times[CL_QUEUED] = Clock::now();
  std::size_t& peak = driver().counters.peak_events;
  peak = std::max(peak, ++live_event_count);
}

Event::~Event() { --live_event_count; }

void Event::reset_peak() { driver().counters.peak_events = live_event_count; }

void Event::advance(cl_int next) {
  status = next;
  if (next >= CL_COMPLETE) times.at(next) = Clock::now();
  post_due_callbacks(*this);
}

void Event::last_reference_gone() {
  if (type == CL_COMMAND_USER && !dependants.empty()) {
    driver().report(Rule::abandoned_user_event,
                    "a user event was released unset while a command waits for it");
    scheduler().end(*this, CL_INVALID_EVENT);
  }
  if (last_polled_status == CL_COMPLETE && writes_host_memory(type) &&
      !scheduler().synchronised(*this)) {
    driver().report(Rule::poll_without_wait,
                    "an event of " + std::string(call) +
                        " was polled to CL_COMPLETE and released with no wait: only a wait makes "
                        "the bytes visible to the host");
  }
}

void hook_events(cl_icd_dispatch& table) {
  STRICT_HOOK(clCreateUserEvent, create_user_event);
  STRICT_HOOK(clSetUserEventStatus, set_user_event_status);
  STRICT_HOOK(clSetEventCallback, set_event_callback);
  STRICT_HOOK(clWaitForEvents, wait_for_events);
  STRICT_HOOK(clGetEventProfilingInfo, get_profiling_info);
  STRICT_HOOK(clRetainEvent, retain_object<Event>);
  STRICT_HOOK_COUNTING_ITSELF(clReleaseEvent, release_object<Event>);
  STRICT_HOOK_COUNTING_ITSELF(clGetEventInfo, get_event_info);
}

}  // namespace clferry::strict
