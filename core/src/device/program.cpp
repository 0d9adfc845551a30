#include "device/program.hpp"

namespace clferry::detail {

cl::Program build_program(cl_context context, cl_device_id device, std::string_view source,
                          std::string_view what, std::string_view compiler_options) {
  // To OpenCL, a length of zero means text that ends with a null.
  if (source.empty()) source = "\n";
  const char* text = source.data();
  const std::size_t length = source.size();
  cl_int status = CL_SUCCESS;
  cl::Program program(clCreateProgramWithSource(context, 1, &text, &length, &status));
  check(status, "creating a program");

  // PoCL tells how a kernel declares its arguments only if it gets null for no options.
  const std::string options(compiler_options);
  status = clBuildProgram(program(), 1, &device, options.empty() ? nullptr : options.c_str(),
                          nullptr, nullptr);
  if (status != CL_SUCCESS) {
    const std::string log = text_or_nothing([&](auto... rest) {
      return clGetProgramBuildInfo(program(), device, CL_PROGRAM_BUILD_LOG, rest...);
    });
    throw Error(ErrorCode::build_failed,
                fmt::format("{} does not compile:\n{}\nthe build failed", what, log), status);
  }
  return program;
}

cl::Kernel create_kernel(const cl::Program& program, std::string_view name) {
  cl_int status = CL_SUCCESS;
  cl::Kernel kernel(clCreateKernel(program(), std::string(name).c_str(), &status));
  if (status == CL_INVALID_KERNEL_NAME) {
    const std::string names = text_or_nothing([&](auto... rest) {
      return clGetProgramInfo(program(), CL_PROGRAM_KERNEL_NAMES, rest...);
    });
    throw Error(ErrorCode::build_failed,
                fmt::format("the source has no kernel \"{}\" (it has: {})", name,
                            names.empty() ? "none" : names),
                status);
  }
  check(status, "creating a kernel");
  return kernel;
}

cl::Kernel build_kernel(cl_context context, cl_device_id device, std::string_view source,
                        std::string_view name, std::string_view compiler_options) {
  return create_kernel(
      build_program(context, device, source, fmt::format("kernel {}", name), compiler_options),
      name);
}

}  // namespace clferry::detail
