// The C interface to events.

#include "api/c/handles.hpp"
#include "base/opencl.hpp"
#include "base/process.hpp"

#include <chrono>

namespace clferry::c {
namespace {

const Event& event_of(const clferry_event* event) {
  const Event* const own = std::get_if<Event>(&value_of(event, "event"));
  if (own == nullptr) reject("a wrapped cl_event serves only in wait lists; use clferry_join");
  return *own;
}

std::shared_ptr<cl::Event> retain(cl_event native) {
  detail::process::require_driver();
  if (native == nullptr) reject("the cl_event is null");
  return detail::process::make_guarded<cl::Event>(
      detail::retained<cl::Event>(clRetainEvent, native, "retaining the cl_event"));
}

}  // namespace

WaitList wait_list(std::size_t after_count, clferry_event* const* after) {
  WaitList list;
  for (const clferry_event* event : array_at(after, after_count, "after")) {
    if (event == nullptr) {
      reject("`after[{}]` is null; did the call that should have made it fail?",
             list.entries().size());
    }
    list.add(event->value);
  }
  return list;
}

}  // namespace clferry::c

using namespace clferry::c;

clferry_status CLFERRY_CALL clferry_event_wait(const clferry_event* event) {
  return entry_point(__func__, [&] { event_of(event).wait(); });
}

clferry_status CLFERRY_CALL clferry_event_wait_for(const clferry_event* event,
                                                   uint64_t timeout_nanoseconds, int32_t* ended) {
  return entry_point(__func__, [&] {
    const clferry::Event& work = event_of(event);
    int32_t& result = required(ended, "ended");
    try {
      result = work.wait_for(std::chrono::duration<uint64_t, std::nano>(timeout_nanoseconds));
    } catch (...) {
      // Work that failed has ended, but a wait that was refused leaves it running.
      result = work.ready();
      throw;
    }
  });
}

clferry_status CLFERRY_CALL clferry_event_ready(const clferry_event* event, int32_t* ready) {
  return get(__func__, ready, [&] { return event_of(event).ready(); });
}

clferry_status CLFERRY_CALL clferry_event_cancel(const clferry_event* event) {
  return entry_point(__func__, [&] { event_of(event).cancel(); });
}

clferry_status CLFERRY_CALL clferry_event_get_native(const clferry_event* event, cl_event* native) {
  return get(__func__, native, [&] { return event_of(event).native(); });
}

clferry_status CLFERRY_CALL clferry_event_get_route(const clferry_event* event, clferry_path* path,
                                                    const char** reason) {
  return entry_point(__func__, [&] {
    const clferry::Route route = event_of(event).route();
    required(path, "path") = static_cast<clferry_path>(route.path);
    required(reason, "reason") = literal(route.reason);
  });
}

clferry_status CLFERRY_CALL clferry_event_release(clferry_event* event) {
  return release(__func__, event);
}

clferry_status CLFERRY_CALL clferry_wrap_event(cl_event native, clferry_event** event) {
  return get(__func__, event, [&] { return new clferry_event{native, retain(native)}; });
}

clferry_status CLFERRY_CALL clferry_join(const clferry_engine* engine, size_t after_count,
                                         clferry_event* const* after, clferry_event** event) {
  return start(__func__, after_count, after, event,
               [&](const clferry::WaitList& list) { return engine_of(engine).join(list); });
}

clferry_status CLFERRY_CALL clferry_on_completion(const clferry_engine* engine,
                                                  clferry_completion_callback callback,
                                                  void* user_data, size_t after_count,
                                                  clferry_event* const* after,
                                                  clferry_event** event) {
  return start(__func__, after_count, after, event, [&](const clferry::WaitList& list) {
    const auto report = [callback = &required(callback, "callback"),
                         user_data](const std::exception_ptr& error) {
      const Failure failure = failure_of(error);
      run_callback("the completion callback", Returns::own_status,
                   [&] { return callback(user_data, failure.status, failure.message); });
    };
    return engine_of(engine).on_completion(report, list);
  });
}
