#include <clferry/chunk.hpp>
#include <clferry/kernel.hpp>

#include "api/access.hpp"
#include "api/core.hpp"
#include "compute/launch_record.hpp"
#include "device/program.hpp"

namespace clferry {

Kernel Engine::build(std::string_view source, std::string_view name,
                     std::string_view compiler_options) const {
  const auto& core = detail::Access::core(*this);
  if (source.empty()) detail::reject("build: the source of kernel {} is empty", name);
  cl::Kernel kernel =
      detail::build_kernel(core->context(), core->device.info.id, source, name, compiler_options);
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
