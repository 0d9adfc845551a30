#include <clferry/kernel.hpp>
#include <clferry/program.hpp>

#include "api/access.hpp"
#include "api/core.hpp"
#include "device/program.hpp"

namespace clferry {

using detail::Access;
using detail::process::make_guarded;

Kernel Engine::build(std::string_view source, std::string_view name,
                     std::string_view compiler_options) const {
  const auto& core = Access::core(*this);
  if (source.empty()) detail::reject("build: the source of kernel {} is empty", name);
  return Access::make<Kernel>(make_guarded<detail::KernelState>(
      detail::build_kernel(core->context(), core->device.info.id, source, name, compiler_options)));
}

Program Engine::build_program(std::string_view source, std::string_view compiler_options) const {
  const auto& core = Access::core(*this);
  if (source.empty()) detail::reject("build_program: the source is empty");
  return Access::make<Program>(make_guarded<detail::ProgramState>(detail::build_program(
      core->context(), core->device.info.id, source, "the program", compiler_options)));
}

Kernel Program::kernel(std::string_view name) const {
  detail::process::require_driver();
  if (!state_) detail::reject("this Program is empty, so it has no kernel {}", name);
  return Access::make<Kernel>(
      make_guarded<detail::KernelState>(detail::create_kernel(state_->program, name)));
}

cl_kernel Kernel::native() const noexcept { return state_ ? state_->kernel() : nullptr; }

}  // namespace clferry
