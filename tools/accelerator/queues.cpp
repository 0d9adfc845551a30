#include "queues.hpp"

#include "layer.hpp"
#include "profiler.hpp"
#include "registry.hpp"

#include <clferry/error.hpp>

#include <utility>

namespace clferry::accelerator {
namespace {

using Contexts = Registry<cl_context, Engines>;
using Queues = Registry<cl_command_queue, Queue>;
using PropertyList = std::vector<cl_queue_properties>;

template <auto kEntry, class... Arguments>
cl_context CL_API_CALL create_context(Arguments... arguments) {
  cl_context context = (next.*kEntry)(arguments...);
  if (context != nullptr) Contexts::instance().add(context, std::make_shared<Engines>(context));
  return context;
}

cl_int CL_API_CALL retain_context(cl_context context) {
  if (!Engines::starting()) Contexts::instance().retain(context);
  return next.clRetainContext(context);
}

cl_int CL_API_CALL release_context(cl_context context) {
  if (!Engines::starting()) Contexts::instance().release(context);
  return next.clReleaseContext(context);
}

/// `flags` and `properties` are what the program asked for.
cl_command_queue record_queue(cl_command_queue handle, cl_context context, cl_device_id device,
                              cl_command_queue_properties flags, PropertyList properties = {}) {
  if (handle == nullptr || Engines::starting() || (flags & CL_QUEUE_ON_DEVICE) != 0) return handle;
  auto queue = std::make_shared<Queue>();
  queue->handle = handle;
  queue->context = context;
  queue->device = device;
  queue->in_order = (flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
  try {
    queue->quirks = detail::quirks_of(device);
  } catch (const Error&) {
    return handle;  // Nothing is taken over on a queue that the layer has not recorded.
  }
  queue->shares_host_memory =
      queue->quirks.is_apu ||
      query<cl_bool>(next.clGetDeviceInfo, device, CL_DEVICE_HOST_UNIFIED_MEMORY) != CL_FALSE;
  queue->has_added_profiling = profiles_commands && (flags & CL_QUEUE_PROFILING_ENABLE) == 0;
  queue->properties = std::move(properties);
  queue->engines = find_engines(context);
  // The program may have released the context, and found it again through another object.
  if (!queue->engines) queue->engines = std::make_shared<Engines>(context);
  queue->worker = std::make_shared<CopyWorker>(queue->in_order);
  // The queue's commands go into the trace of its device's engine.
  if (traces_commands) static_cast<void>(queue->engines->for_device(device));
  Queues::instance().add(handle, std::move(queue));
  return handle;
}

bool adds_profiling(cl_command_queue_properties flags) {
  return profiles_commands && !Engines::starting() &&
         (flags & (CL_QUEUE_ON_DEVICE | CL_QUEUE_PROFILING_ENABLE)) == 0;
}

cl_command_queue CL_API_CALL create_queue(cl_context context, cl_device_id device,
                                          cl_command_queue_properties flags, cl_int* status) {
  const cl_command_queue_properties added = adds_profiling(flags) ? CL_QUEUE_PROFILING_ENABLE : 0;
  return record_queue(next.clCreateCommandQueue(context, device, flags | added, status), context,
                      device, flags);
}

cl_command_queue CL_API_CALL create_queue_with_properties(cl_context context, cl_device_id device,
                                                          const cl_queue_properties* properties,
                                                          cl_int* status) {
  cl_command_queue_properties flags = 0;
  PropertyList others;
  const cl_queue_properties* end = properties;
  for (; end != nullptr && *end != 0; end += 2) {
    if (*end == CL_QUEUE_PROPERTIES) {
      flags = end[1];
    } else {
      others.insert(others.end(), end, end + 2);
    }
  }
  others.insert(others.end(), {CL_QUEUE_PROPERTIES, flags | CL_QUEUE_PROFILING_ENABLE, 0});
  cl_command_queue handle = next.clCreateCommandQueueWithProperties(
      context, device, adds_profiling(flags) ? others.data() : properties, status);
  return record_queue(handle, context, device, flags,
                      end != nullptr ? PropertyList(properties, end + 1) : PropertyList());
}

cl_int CL_API_CALL get_queue_info(cl_command_queue handle, cl_command_queue_info name,
                                  std::size_t room, void* out, std::size_t* bytes_out) {
  const std::shared_ptr<Queue> queue = find_queue(handle);
  if (queue && queue->has_added_profiling) {
    if (name == CL_QUEUE_PROPERTIES) {
      const auto flags =
          query<cl_command_queue_properties>(next.clGetCommandQueueInfo, handle, name) &
          ~cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE};
      return answer(&flags, sizeof flags, room, out, bytes_out);
    }
    // Drivers before OpenCL 3.0 refuse this query.
    if (name == CL_QUEUE_PROPERTIES_ARRAY &&
        next.clGetCommandQueueInfo(handle, name, 0, nullptr, nullptr) == CL_SUCCESS) {
      const PropertyList& list = queue->properties;
      return answer(list.data(), list.size() * sizeof(cl_queue_properties), room, out, bytes_out);
    }
  }
  return next.clGetCommandQueueInfo(handle, name, room, out, bytes_out);
}

cl_int CL_API_CALL retain_queue(cl_command_queue handle) {
  Queues::instance().retain(handle);
  return next.clRetainCommandQueue(handle);
}

cl_int CL_API_CALL release_queue(cl_command_queue handle) {
  if (profiles_commands && find_queue(handle)) collect_ended_commands();
  Queues::instance().release(handle);
  return next.clReleaseCommandQueue(handle);
}

}  // namespace

std::shared_ptr<Queue> find_queue(cl_command_queue handle) {
  return Queues::instance().find(handle);
}

std::shared_ptr<Engines> find_engines(cl_context context) {
  return Contexts::instance().find(context);
}

void intercept_queues(cl_icd_dispatch& table) {
  using Table = cl_icd_dispatch;
  intercept(table.clCreateContext, create_context<&Table::clCreateContext>);
  intercept(table.clCreateContextFromType, create_context<&Table::clCreateContextFromType>);
  intercept(table.clRetainContext, retain_context);
  intercept(table.clReleaseContext, release_context);
  intercept(table.clCreateCommandQueue, create_queue);
  intercept(table.clCreateCommandQueueWithProperties, create_queue_with_properties);
  intercept(table.clRetainCommandQueue, retain_queue);
  intercept(table.clReleaseCommandQueue, release_queue);
  if (profiles_commands) intercept(table.clGetCommandQueueInfo, get_queue_info);
}

}  // namespace clferry::accelerator
