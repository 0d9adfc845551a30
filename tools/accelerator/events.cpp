#include "events.hpp"

#include "layer.hpp"
#include "queues.hpp"
#include "registry.hpp"

#include <atomic>
#include <cstring>
#include <memory>
#include <mutex>
#include <optional>
#include <unordered_map>

namespace clferry::accelerator {
namespace {

struct InfoOverride {
  cl_event start_marker;
  cl_command_type type;
  unsigned references;  ///< The program's, and one for each of its callbacks still to run.
};

struct InfoOverrides {
  std::mutex mutex;
  std::unordered_map<cl_event, InfoOverride> by_event;
  std::atomic<bool> any = false;  ///< Spares most calls the lock.
};

InfoOverrides& overrides() {
  static InfoOverrides& instance = *new InfoOverrides;
  return instance;
}

/// The event's override, if it has one, after `change` is added to its references. At zero it is
/// forgotten, before the driver can reuse the handle.
std::optional<InfoOverride> look_up(cl_event event, int change = 0) {
  if (!overrides().any) return std::nullopt;
  const std::lock_guard lock(overrides().mutex);
  const auto found = overrides().by_event.find(event);
  if (found == overrides().by_event.end()) return std::nullopt;
  found->second.references += change;
  const InfoOverride info = found->second;
  if (info.references == 0) overrides().by_event.erase(found);
  overrides().any = !overrides().by_event.empty();
  return info;
}

/// The program's user events that are not set yet, each with its context.
using UnsetEvents = Registry<cl_event, cl_context>;

cl_event CL_API_CALL create_user_event(cl_context context, cl_int* status) {
  cl_event event = next.clCreateUserEvent(context, status);
  if (event != nullptr) UnsetEvents::instance().add(event, std::make_shared<cl_context>(context));
  return event;
}

cl_int CL_API_CALL set_user_event(cl_event event, cl_int status) {
  if (status <= CL_COMPLETE) UnsetEvents::instance().remove(event);
  return next.clSetUserEventStatus(event, status);
}

cl_int CL_API_CALL retain_event(cl_event event) {
  UnsetEvents::instance().retain(event);
  look_up(event, +1);
  return next.clRetainEvent(event);
}

cl_int CL_API_CALL release_event(cl_event event) {
  UnsetEvents::instance().release(event);
  const std::optional<InfoOverride> info = look_up(event, -1);
  if (info && info->references == 0) next.clReleaseEvent(info->start_marker);
  return next.clReleaseEvent(event);
}

cl_int CL_API_CALL get_info(cl_event event, cl_event_info name, std::size_t room, void* out,
                            std::size_t* bytes_out) {
  const cl_int status = next.clGetEventInfo(event, name, room, out, bytes_out);
  if (status == CL_SUCCESS && name == CL_EVENT_COMMAND_TYPE && out != nullptr) {
    if (const auto info = look_up(event)) {
      std::memcpy(out, &info->type, sizeof info->type);
    }
  }
  return status;
}

cl_int CL_API_CALL get_profiling_info(cl_event event, cl_profiling_info name, std::size_t room,
                                      void* out, std::size_t* bytes_out) {
  if (profiles_commands) {
    const auto queue =
        find_queue(query<cl_command_queue>(next.clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE));
    if (queue && queue->has_added_profiling) return CL_PROFILING_INFO_NOT_AVAILABLE;
  }
  // The end marker decides whether there are times yet.
  const cl_int status = next.clGetEventProfilingInfo(event, name, room, out, bytes_out);
  const bool is_early = name == CL_PROFILING_COMMAND_QUEUED ||
                        name == CL_PROFILING_COMMAND_SUBMIT || name == CL_PROFILING_COMMAND_START;
  const auto info = status == CL_SUCCESS && is_early ? look_up(event) : std::nullopt;
  return info ? next.clGetEventProfilingInfo(info->start_marker, name, room, out, bytes_out)
              : status;
}

using Notify = void(CL_CALLBACK*)(cl_event, cl_int, void*);

struct Callback {
  Notify notify;
  void* data;
  /// A callback may ask about an event that the program has released, so it keeps the override.
  bool holds_event;
};

thread_local unsigned callback_depth = 0;
std::atomic<unsigned> running_callbacks = 0;

void CL_CALLBACK call_back(cl_event event, cl_int status, void* data) {
  const std::unique_ptr<Callback> callback(static_cast<Callback*>(data));
  ++callback_depth;
  ++running_callbacks;
  callback->notify(event, status, callback->data);
  --running_callbacks;
  --callback_depth;
  if (callback->holds_event) release_event(event);
}

cl_int CL_API_CALL set_callback(cl_event event, cl_int when, Notify notify, void* data) {
  if (notify == nullptr) return next.clSetEventCallback(event, when, notify, data);
  const bool is_overridden = look_up(event).has_value();
  if (is_overridden) retain_event(event);
  auto* const callback = new Callback{notify, data, is_overridden};
  const cl_int status = next.clSetEventCallback(event, when, call_back, callback);
  if (status != CL_SUCCESS) {
    delete callback;
    if (is_overridden) release_event(event);
  }
  return status;
}

}  // namespace

cl_int status_of(cl_event event) {
  cl_int status = CL_QUEUED;
  const cl_int result = next.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status,
                                            &status, nullptr);
  return result == CL_SUCCESS ? status : result;
}

void override_event_info(cl_event event, cl_event start_marker, cl_command_type type) {
  next.clRetainEvent(start_marker);
  const std::lock_guard lock(overrides().mutex);
  overrides().by_event.insert_or_assign(event, InfoOverride{start_marker, type, 1});
  overrides().any = true;
}

bool has_unset_user_event(cl_context context) {
  return UnsetEvents::instance().any_of([&](cl_context owner) { return owner == context; });
}

bool in_callback() { return callback_depth != 0; }

bool any_callback_is_running() { return running_callbacks != 0; }

void intercept_events(cl_icd_dispatch& table) {
  intercept(table.clCreateUserEvent, create_user_event);
  intercept(table.clSetUserEventStatus, set_user_event);
  intercept(table.clRetainEvent, retain_event);
  intercept(table.clReleaseEvent, release_event);
  intercept(table.clGetEventInfo, get_info);
  intercept(table.clGetEventProfilingInfo, get_profiling_info);
  intercept(table.clSetEventCallback, set_callback);
}

}  // namespace clferry::accelerator
