#include <clferry/chunk.hpp>
#include <clferry/kernel.hpp>

#include "access.hpp"
#include "core.hpp"
#include "work/launch_record.hpp"

namespace clferry {

Kernel Engine::build(std::string_view source, std::string_view name,
                     std::string_view compiler_options) const {
  const auto& core = detail::Access::core(*this);
  if (source.empty()) detail::reject("build: the source of kernel {} is empty", name);
  cl_device_id device = core->device.info.id;
  const char* text = source.data();
  const std::size_t length = source.size();
  cl_int status = CL_SUCCESS;
  const cl::Program program(clCreateProgramWithSource(core->context(), 1, &text, &length, &status));
  detail::check(status, "creating a program");

  status = clBuildProgram(program(), 1, &device, std::string(compiler_options).c_str(), nullptr,
                          nullptr);
  if (status != CL_SUCCESS) {
    const std::string log = detail::text_or_nothing([&](auto... rest) {
      return clGetProgramBuildInfo(program(), device, CL_PROGRAM_BUILD_LOG, rest...);
    });
    throw Error(ErrorCode::build_failed,
                fmt::format("kernel {} does not compile:\n{}\nthe build failed", name, log),
                status);
  }

  cl::Kernel kernel(clCreateKernel(program(), std::string(name).c_str(), &status));
  if (status == CL_INVALID_KERNEL_NAME) {
    const std::string names = detail::text_or_nothing([&](auto... rest) {
      return clGetProgramInfo(program(), CL_PROGRAM_KERNEL_NAMES, rest...);
    });
    throw Error(ErrorCode::build_failed,
                fmt::format("the source has no kernel \"{}\" (it has: {})", name,
                            names.empty() ? "none" : names),
                status);
  }
  detail::check(status, "creating a kernel");
  return detail::Access::make<Kernel>(
      detail::process::make_guarded<detail::KernelState>(std::move(kernel)));
}

cl_kernel Kernel::native() const noexcept { return state_ ? state_->kernel() : nullptr; }

void Chunk::watch(cl_event command) const {
  detail::LaunchRecord::required(record_).watch(command);
}

cl_int Chunk::launch_with(cl_kernel kernel,
                          std::initializer_list<detail::KernelArgument> arguments) const {
  return detail::LaunchRecord::required(record_).launch(kernel, {&count, 1}, arguments);
}

}  // namespace clferry
