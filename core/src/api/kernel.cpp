#include <clferry/chunk.hpp>
#include <clferry/kernel.hpp>

#include "api/access.hpp"
#include "api/core.hpp"
#include "compute/launch_record.hpp"
#include "device/program.hpp"

namespace clferry {

cl_int detail::launch_with(LaunchRecord* record, cl_kernel kernel,
                           std::span<const std::size_t> items,
                           std::initializer_list<KernelArgument> arguments) {
  return LaunchRecord::required(record).launch(kernel, items, [&] {
    cl_uint index = 0;
    for (const KernelArgument& argument : arguments) {
      if (argument.buffer == nullptr) {
        set_argument(kernel, index++, argument.bytes, argument.value);
        continue;
      }
      if (const auto& state = Access::state(*argument.buffer)) {
        require_same_context(record->context(), state->core->context(), "launch",
                             "a Buffer argument");
        state->storage->require_unmapped("launch");
      }
      cl_mem memory = argument.buffer->native();
      set_argument(kernel, index++, sizeof(cl_mem), &memory);
    }
  });
}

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
  return detail::launch_with(record_, kernel, {&count, 1}, arguments);
}

}  // namespace clferry
