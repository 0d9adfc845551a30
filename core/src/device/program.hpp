#pragma once

#include "base/opencl.hpp"

#include <string_view>

namespace clferry::detail {

/// Compiles OpenCL C, which can take a second. Throws `ErrorCode::build_failed` with the log.
[[nodiscard]] cl::Kernel build_kernel(cl_context context, cl_device_id device,
                                      std::string_view source, std::string_view name,
                                      std::string_view compiler_options);

}  // namespace clferry::detail
