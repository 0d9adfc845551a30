#include "device_commands.hpp"

#include "layer.hpp"
#include "profiler.hpp"
#include "queue_lock.hpp"

#include <string>
#include <tuple>
#include <type_traits>

namespace clferry::accelerator {
namespace {

template <auto kEntry, class... Arguments>
cl_int CL_API_CALL enqueue_locked(cl_command_queue handle, Arguments... arguments) {
  const SharedQueueLock lock(find_queue(handle));
  return (next.*kEntry)(handle, arguments...);
}

std::string kernel_name(cl_kernel kernel) {
  std::size_t bytes = 0;
  next.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, 0, nullptr, &bytes);
  std::string name(bytes, '\0');
  next.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, bytes, name.data(), nullptr);
  return name.substr(0, name.find('\0'));
}

/// For a function whose last argument receives the command's event. It is a kernel if `first` is.
template <auto kEntry, class First, class... Rest>
cl_int CL_API_CALL enqueue_traced(cl_command_queue handle, First first, Rest... rest) {
  if (!traces_commands) return enqueue_locked<kEntry>(handle, first, rest...);
  const std::shared_ptr<Queue> queue = find_queue(handle);
  if (!queue) return (next.*kEntry)(handle, first, rest...);

  std::string name;
  constexpr bool kIsKernel = std::is_same_v<First, cl_kernel>;
  if constexpr (kIsKernel) name = kernel_name(first);
  std::tuple arguments(handle, first, rest...);
  cl_event*& event_argument = std::get<sizeof...(Rest) + 1>(arguments);
  const SharedQueueLock lock(queue);
  return enqueue_profiled(*queue,
                          {kIsKernel ? Activity::Kind::kernel : Activity::Kind::device_copy, name},
                          event_argument, [&](cl_event* done) {
                            event_argument = done;
                            return std::apply(next.*kEntry, arguments);
                          });
}

template <auto... kEntries>
void intercept_locked(cl_icd_dispatch& table) {
  (intercept(table.*kEntries, enqueue_locked<kEntries>), ...);
}

template <auto... kEntries>
void intercept_traced(cl_icd_dispatch& table) {
  (intercept(table.*kEntries, enqueue_traced<kEntries>), ...);
}

}  // namespace

void intercept_device_commands(cl_icd_dispatch& table) {
  using Table = cl_icd_dispatch;
  intercept_traced<&Table::clEnqueueNDRangeKernel, &Table::clEnqueueTask,
                   &Table::clEnqueueCopyBuffer, &Table::clEnqueueCopyBufferRect,
                   &Table::clEnqueueCopyImage, &Table::clEnqueueCopyImageToBuffer,
                   &Table::clEnqueueCopyBufferToImage, &Table::clEnqueueFillBuffer,
                   &Table::clEnqueueFillImage, &Table::clEnqueueSVMMemFill>(table);
  intercept_locked<&Table::clEnqueueNativeKernel, &Table::clEnqueueMigrateMemObjects,
                   &Table::clEnqueueMarker, &Table::clEnqueueMarkerWithWaitList,
                   &Table::clEnqueueBarrier, &Table::clEnqueueBarrierWithWaitList,
                   &Table::clEnqueueWaitForEvents, &Table::clEnqueueSVMMigrateMem,
                   &Table::clEnqueueAcquireGLObjects, &Table::clEnqueueReleaseGLObjects,
                   &Table::clEnqueueAcquireEGLObjectsKHR, &Table::clEnqueueReleaseEGLObjectsKHR>(
      table);
}

}  // namespace clferry::accelerator
