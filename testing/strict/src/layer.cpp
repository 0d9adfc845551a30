// The layer's life: loading, the start of every call, and the report at exit.

#include <CL/cl_layer.h>
#include <pthread.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "callbacks.hpp"
#include "hooks.hpp"
#include "object.hpp"

namespace clferry::strict {
namespace {

// A real driver tears itself down from an exit handler that it registers when it is loaded.
void shut_down() {
  const std::lock_guard lock(driver().mutex);
  callbacks().drain();
  driver().shut_down = true;
}

// Runs after the exit handlers and the program's static destructors.
[[gnu::destructor]] void report_at_exit() {
  Driver& state = driver();
  if (state.forked) return;
  const std::lock_guard lock(state.mutex);
  std::vector<std::string> leaks;
  if (!state.settings.allow_leaks) leaks = Object::describe_referenced();
  if (leaks.empty() && state.violations.empty()) return;
  for (const Violation& violation : state.violations) print("violation: " + violation.message);
  leaks.erase(std::unique(leaks.begin(), leaks.end()), leaks.end());
  for (const std::string& leak : leaks) print("alive at exit: " + leak);
  std::fflush(nullptr);
  std::_Exit(kExitStatus);
}

// These would hand the layer's events to the real driver, or get round its separate memory.
void refuse_unsupported(cl_icd_dispatch& table) {
  STRICT_REFUSE(clEnqueueNativeKernel);
  STRICT_REFUSE(clEnqueueSVMFree);
  STRICT_REFUSE(clEnqueueSVMMap);
  STRICT_REFUSE(clEnqueueSVMMemcpy);
  STRICT_REFUSE(clEnqueueSVMMemFill);
  STRICT_REFUSE(clEnqueueSVMMigrateMem);
  STRICT_REFUSE(clEnqueueSVMUnmap);
  STRICT_REFUSE(clSetKernelArgSVMPointer);
  STRICT_REFUSE(clEnqueueAcquireGLObjects);
  STRICT_REFUSE(clEnqueueReleaseGLObjects);
  STRICT_REFUSE(clCreateImage2D);
  STRICT_REFUSE(clCreateImage3D);
  STRICT_REFUSE(clCreatePipe);
}

cl_icd_dispatch make_dispatch_table() {
  cl_icd_dispatch table{};  // The loader fills the gaps from the layer below.
  hook_platform(table);
  hook_queues(table);
  hook_events(table);
  hook_buffers(table);
  hook_images(table);
  hook_buffer_commands(table);
  hook_maps(table);
  hook_kernels(table);
  refuse_unsupported(table);
  return table;
}

}  // namespace

std::unique_lock<std::mutex> enter(const char* call, Counting counting) {
  Driver& state = driver();
  if (state.forked) {
    print(std::string(call) + " was called in a forked child, where the driver has no threads");
    std::_Exit(kExitStatus);
  }
  std::unique_lock lock(state.mutex);
  current_call = call;
  if (state.shut_down) {
    state.report(Rule::call_after_shutdown,
                 std::string(call) + " was called after the driver's exit handler had run");
  }
  if (counting == Counting::on_entry) state.count_call();
  return lock;
}

}  // namespace clferry::strict

extern "C" {

[[gnu::visibility("default")]] cl_int CL_API_CALL clGetLayerInfo(cl_layer_info name,
                                                                 size_t capacity, void* value,
                                                                 size_t* size) {
  constexpr cl_layer_api_version kVersion = CL_LAYER_API_VERSION_100;
  if (name != CL_LAYER_API_VERSION || (value != nullptr && capacity < sizeof(kVersion))) {
    return CL_INVALID_VALUE;
  }
  return clferry::strict::Answer{capacity, value, size}(kVersion);
}

[[gnu::visibility("default")]] cl_int CL_API_CALL clInitLayer(cl_uint entries,
                                                              const cl_icd_dispatch* below,
                                                              cl_uint* own_entries,
                                                              const cl_icd_dispatch** own) {
  using namespace clferry::strict;
  constexpr cl_uint kEntries = sizeof(cl_icd_dispatch) / sizeof(void*);
  if (entries < kEntries) return CL_INVALID_VALUE;
  static const cl_icd_dispatch table = make_dispatch_table();
  const std::lock_guard lock(driver().mutex);
  driver().real = below;
  std::atexit(shut_down);
  pthread_atfork(nullptr, nullptr, [] { driver().forked = true; });
  *own_entries = kEntries;
  *own = &table;
  return CL_SUCCESS;
}

// Khronos's loader ignores a layer without this since v2026.05.29. It forbids such a layer an exit
// handler because it unloads the layer, but this one is linked so that it stays loaded.
[[gnu::visibility("default")]] cl_int CL_API_CALL
clInitLayerWithProperties(cl_uint entries, const cl_icd_dispatch* below, cl_uint* own_entries,
                          const cl_icd_dispatch** own, const cl_properties* /*properties*/) {
  return clInitLayer(entries, below, own_entries, own);
}
}
