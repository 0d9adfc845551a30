// Command queues, markers and barriers.

#include "callbacks.hpp"
#include "hooks.hpp"
#include "scheduler.hpp"

namespace clferry::strict {
namespace {

cl_command_queue create_queue(cl_context context, cl_device_id device,
                              cl_command_queue_properties properties, cl_int* status) {
  auto owner = lookup<Context>(context);
  cl_command_queue made = driver().real->clCreateCommandQueue(context, device, properties, status);
  require_success(*status);
  auto queue = std::make_shared<Queue>(made);
  queue->context = std::move(owner);
  queue->device = device;
  queue->properties = properties;
  return give_to_caller(queue);
}

cl_command_queue create_queue_with_properties(cl_context context, cl_device_id device,
                                              const cl_queue_properties* list, cl_int* status) {
  cl_command_queue_properties properties = 0;
  for (; list != nullptr && list[0] != 0; list += 2) {
    require(list[0] == CL_QUEUE_PROPERTIES, CL_INVALID_VALUE);
    properties = list[1];
  }
  return create_queue(context, device, properties, status);
}

cl_int get_queue_info(cl_command_queue handle, cl_command_queue_info name, std::size_t capacity,
                      void* value, std::size_t* size) {
  const auto queue = lookup<Queue>(handle);
  if (name == CL_QUEUE_REFERENCE_COUNT) return Answer{capacity, value, size}(queue->references());
  return driver().real->clGetCommandQueueInfo(handle, name, capacity, value, size);
}

cl_int flush_queue(cl_command_queue handle) {
  scheduler().flush(*lookup<Queue>(handle));
  return CL_SUCCESS;
}

// Succeeds even if commands have failed: the specification lists no error for that.
cl_int finish_queue(cl_command_queue handle) {
  Callbacks::forbid_inside();
  for (const auto& command : std::list(lookup<Queue>(handle)->pending)) scheduler().wait(*command);
  scheduler().synchronise_with_all();
  return CL_SUCCESS;
}

cl_int release_queue(cl_command_queue handle) {
  flush_queue(handle);
  return release_object<Queue>(handle);
}

template <cl_command_type Type>
cl_int enqueue_fence(cl_command_queue queue, cl_uint wait_count, const cl_event* wait_list,
                     cl_event* event) {
  scheduler().enqueue({queue, wait_count, wait_list, event}, {.type = Type});
  return CL_SUCCESS;
}

cl_int enqueue_old_marker(cl_command_queue queue, cl_event* event) {
  require(event != nullptr, CL_INVALID_VALUE);
  return enqueue_fence<CL_COMMAND_MARKER>(queue, 0, nullptr, event);
}

cl_int enqueue_old_barrier(cl_command_queue queue) {
  return enqueue_fence<CL_COMMAND_BARRIER>(queue, 0, nullptr, nullptr);
}

cl_int enqueue_old_wait(cl_command_queue queue, cl_uint wait_count, const cl_event* wait_list) {
  require(wait_count != 0, CL_INVALID_VALUE);
  return enqueue_fence<CL_COMMAND_BARRIER>(queue, wait_count, wait_list, nullptr);
}

}  // namespace

void hook_queues(cl_icd_dispatch& table) {
  STRICT_HOOK(clCreateCommandQueue, create_queue);
  STRICT_HOOK(clCreateCommandQueueWithProperties, create_queue_with_properties);
  STRICT_HOOK(clGetCommandQueueInfo, get_queue_info);
  STRICT_HOOK(clRetainCommandQueue, retain_object<Queue>);
  STRICT_HOOK_COUNTING_ITSELF(clReleaseCommandQueue, release_queue);
  STRICT_HOOK(clFlush, flush_queue);
  STRICT_HOOK(clFinish, finish_queue);
  STRICT_HOOK(clEnqueueMarkerWithWaitList, enqueue_fence<CL_COMMAND_MARKER>);
  STRICT_HOOK(clEnqueueBarrierWithWaitList, enqueue_fence<CL_COMMAND_BARRIER>);
  STRICT_HOOK(clEnqueueMarker, enqueue_old_marker);
  STRICT_HOOK(clEnqueueBarrier, enqueue_old_barrier);
  STRICT_HOOK(clEnqueueWaitForEvents, enqueue_old_wait);
}

}  // namespace clferry::strict
