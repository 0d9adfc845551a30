#pragma once

#include <CL/cl.h>

#include <string>

namespace clferry::detail {

class Core;

/// Whether kernels can both read and write images of this format and type.
[[nodiscard]] bool has_image_format(const Core& core, const cl_image_format& format,
                                    cl_mem_object_type type);

/// "CL_RG with CL_UNORM_INT8"
[[nodiscard]] std::string name_of(const cl_image_format& format);

}  // namespace clferry::detail
