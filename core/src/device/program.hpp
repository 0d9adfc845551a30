#pragma once

#include "base/opencl.hpp"

#include <string_view>

namespace clferry::detail {

/// Compiles OpenCL C, which can take a second. Throws `ErrorCode::build_failed` with the log,
/// which it introduces as "<what> does not compile".
[[nodiscard]] cl::Program build_program(cl_context context, cl_device_id device,
                                        std::string_view source, std::string_view what,
                                        std::string_view compiler_options);

/// Throws `ErrorCode::build_failed` if the program has no such kernel.
[[nodiscard]] cl::Kernel create_kernel(const cl::Program& program, std::string_view name);

/// The two in one.
[[nodiscard]] cl::Kernel build_kernel(cl_context context, cl_device_id device,
                                      std::string_view source, std::string_view name,
                                      std::string_view compiler_options);

}  // namespace clferry::detail
