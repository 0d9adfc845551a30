// A layer that goes between the strict driver and the accelerator. It has the lateness that was
// seen in NVIDIA's driver, and aborts on what could stall that driver's clReleaseContext.

#include "../registry.hpp"

#include <CL/cl_layer.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>

namespace clferry::accelerator::test {
namespace {

const cl_icd_dispatch* below = nullptr;

void require(bool holds, const char* fault) {
  if (holds) return;
  std::fprintf(stderr, "nvidia_habits: %s\n", fault);
  std::abort();
}

struct UserEvent {
  cl_context context = nullptr;
  std::atomic<bool> is_set = false;

  ~UserEvent() { require(is_set, "a user event was released unset"); }
};

using UserEvents = Registry<cl_event, UserEvent>;

struct Context {
  cl_context handle = nullptr;

  ~Context() {
    const auto is_own = [this](const UserEvent& event) { return event.context == handle; };
    require(!UserEvents::instance().any_of(is_own), "a context ended before its user events");
  }
};

using Contexts = Registry<cl_context, Context>;

template <class... Arguments>
cl_context CL_API_CALL create_context(Arguments... arguments) {
  cl_context handle = below->clCreateContext(arguments...);
  const auto context = std::make_shared<Context>();
  context->handle = handle;
  Contexts::instance().add(handle, context);
  return handle;
}

cl_event CL_API_CALL create_user_event(cl_context context, cl_int* status) {
  cl_event handle = below->clCreateUserEvent(context, status);
  if (handle == nullptr) return nullptr;
  const auto event = std::make_shared<UserEvent>();
  event->context = context;
  UserEvents::instance().add(handle, event);
  return handle;
}

/// Slow to return, so that the threads that it lets go are sure to get ahead of its caller.
cl_int CL_API_CALL set_user_event(cl_event handle, cl_int status) {
  if (const auto event = UserEvents::instance().find(handle)) event->is_set = true;
  const cl_int result = below->clSetUserEventStatus(handle, status);
  std::this_thread::sleep_for(std::chrono::milliseconds(10));
  return result;
}

template <class Handles, auto kCount, auto kEntry, class Handle>
cl_int CL_API_CALL counted(Handle handle) {
  (Handles::instance().*kCount)(handle);
  return (below->*kEntry)(handle);
}

/// While a user event may be holding the queue, a host pitch below the width fails in the event.
template <auto kEntry, class Pointer>
cl_int CL_API_CALL copy_rect(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                             const size_t* buffer_origin, const size_t* host_origin,
                             const size_t* region, size_t buffer_row, size_t buffer_slice,
                             size_t host_row, size_t host_slice, Pointer host, cl_uint count,
                             const cl_event* after, cl_event* done) {
  cl_context context = nullptr;
  below->clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof context, &context, nullptr);
  const auto holds = [&](const UserEvent& event) {
    return event.context == context && !event.is_set;
  };
  if (blocking == CL_FALSE && host_row != 0 && host_row < region[0] &&
      UserEvents::instance().any_of(holds)) {
    if (done == nullptr) return CL_SUCCESS;
    *done = below->clCreateUserEvent(context, nullptr);
    return below->clSetUserEventStatus(*done, CL_INVALID_VALUE);
  }
  return (below->*kEntry)(queue, buffer, blocking, buffer_origin, host_origin, region, buffer_row,
                          buffer_slice, host_row, host_slice, host, count, after, done);
}

cl_icd_dispatch make_table() {
  using Table = cl_icd_dispatch;
  Table table = *below;
  table.clCreateContext = create_context;
  table.clRetainContext = counted<Contexts, &Contexts::retain, &Table::clRetainContext>;
  table.clReleaseContext = counted<Contexts, &Contexts::release, &Table::clReleaseContext>;
  table.clCreateUserEvent = create_user_event;
  table.clSetUserEventStatus = set_user_event;
  table.clRetainEvent = counted<UserEvents, &UserEvents::retain, &Table::clRetainEvent>;
  table.clReleaseEvent = counted<UserEvents, &UserEvents::release, &Table::clReleaseEvent>;
  table.clEnqueueReadBufferRect = copy_rect<&Table::clEnqueueReadBufferRect>;
  table.clEnqueueWriteBufferRect = copy_rect<&Table::clEnqueueWriteBufferRect>;
  return table;
}

}  // namespace
}  // namespace clferry::accelerator::test

extern "C" {

[[gnu::visibility("default")]] cl_int clGetLayerInfo(cl_layer_info name, size_t, void* out,
                                                     size_t*) {
  if (name != CL_LAYER_API_VERSION || out == nullptr) return CL_INVALID_VALUE;
  *static_cast<cl_layer_api_version*>(out) = CL_LAYER_API_VERSION_100;
  return CL_SUCCESS;
}

[[gnu::visibility("default")]] cl_int clInitLayer(cl_uint, const cl_icd_dispatch* target,
                                                  cl_uint* entries_out,
                                                  const cl_icd_dispatch** table_out) {
  clferry::accelerator::test::below = target;
  static const cl_icd_dispatch table = clferry::accelerator::test::make_table();
  *entries_out = sizeof table / sizeof(void*);
  *table_out = &table;
  return CL_SUCCESS;
}
}
