#pragma once

// Plain OpenCL for the programs that the accelerator's tests run. They know nothing of the engine.

#include <support/plain_opencl.hpp>

#include <CL/cl.h>

#include <array>
#include <stdexcept>
#include <vector>

namespace clferry::accelerator::test {

using support::check;
using support::Owned;

/// The first GPU, or failing that the first device.
inline cl_device_id pick_device() {
  cl_uint count = 0;
  check(clGetPlatformIDs(0, nullptr, &count), "clGetPlatformIDs");
  std::vector<cl_platform_id> platforms(count);
  check(clGetPlatformIDs(count, platforms.data(), nullptr), "clGetPlatformIDs");
  for (const cl_device_type type :
       std::array<cl_device_type, 2>{CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL}) {
    for (cl_platform_id platform : platforms) {
      cl_device_id device = nullptr;
      if (clGetDeviceIDs(platform, type, 1, &device, nullptr) == CL_SUCCESS) return device;
    }
  }
  throw std::runtime_error("no OpenCL device");
}

template <class Value>
Value event_info(cl_event event, cl_event_info name) {
  Value value = {};
  check(clGetEventInfo(event, name, sizeof value, &value, nullptr), "clGetEventInfo");
  return value;
}

inline cl_int status_of(cl_event event) {
  return event_info<cl_int>(event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

/// A context of its own.
struct Session {
  Session() {
    cl_int status = CL_SUCCESS;
    context.reset(clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status));
    check(status, "clCreateContext");
  }

  [[nodiscard]] Owned<cl_command_queue> queue(cl_command_queue_properties properties = 0) const {
    return support::create_queue(context.get(), device, properties);
  }

  [[nodiscard]] Owned<cl_mem> buffer(std::size_t bytes, cl_mem_flags flags = 0) const {
    return support::create_buffer(context.get(), flags, bytes);
  }

  [[nodiscard]] Owned<cl_event> user_event() const {
    cl_int status = CL_SUCCESS;
    Owned<cl_event> event(clCreateUserEvent(context.get(), &status));
    check(status, "clCreateUserEvent");
    return event;
  }

  cl_device_id device = pick_device();
  Owned<cl_context> context;
};

}  // namespace clferry::accelerator::test
