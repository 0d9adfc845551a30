#pragma once

// For the few calls that the runtime makes to OpenCL itself.

#include <clferry/detail/process.hpp>
#include <clferry/error.hpp>

#include <CL/cl.h>

#include <memory>
#include <string>
#include <type_traits>

namespace clferry::cal {

inline void check_call(cl_int status, const char* call) {
  if (status != CL_SUCCESS) throw Error(ErrorCode::driver, std::string(call) + " failed", status);
}

using detail::process::driver_is_gone;
using detail::process::require_driver;

template <auto Release>
struct Releaser {
  void operator()(auto handle) const noexcept {
    if (!driver_is_gone()) Release(handle);
  }
};

template <class Handle, auto Release>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<Release>>;

using OwnedBuffer = Owned<cl_mem, &clReleaseMemObject>;
using OwnedEvent = Owned<cl_event, &clReleaseEvent>;
using OwnedKernel = Owned<cl_kernel, &clReleaseKernel>;
using OwnedProgram = Owned<cl_program, &clReleaseProgram>;
using OwnedQueue = Owned<cl_command_queue, &clReleaseCommandQueue>;

/// The answer of a `clGet...Info` function; `subject` is its arguments up to the parameter's name.
template <class Value, class Query, class... Subject>
[[nodiscard]] Value query(Query function, Subject... subject) {
  Value value{};
  if constexpr (std::is_same_v<Value, std::string>) {
    std::size_t bytes = 0;
    check_call(function(subject..., 0, nullptr, &bytes), "an OpenCL query");
    value.resize(bytes);
    check_call(function(subject..., bytes, value.data(), nullptr), "an OpenCL query");
    value.resize(std::char_traits<char>::length(value.c_str()));
  } else {
    check_call(function(subject..., sizeof value, &value, nullptr), "an OpenCL query");
  }
  return value;
}

}  // namespace clferry::cal
