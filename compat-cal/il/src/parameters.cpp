#include "parameters.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace clferry::il {

void check_variant(const Module& module, const Variant& variant) {
  const Interface& interface = module.interface;
  if (variant.bindings.size() != interface.bindings.size()) {
    throw LaunchError(fmt::format("the program has {} bindings, not {}", interface.bindings.size(),
                                  variant.bindings.size()));
  }
  for (std::size_t place = 0; place < interface.bindings.size(); ++place) {
    const Binding& binding = interface.bindings[place];
    const FormatInfo& format = describe(variant.bindings[place].format);
    if (module.uses[place].typed && module.uses[place].atomics && format.channel_bits != 32) {
      throw LaunchError(fmt::format("atomics on {} need channels of 32 bits, which {} lacks",
                                    binding.name, format.name));
    }
    if (variant.bindings[place].in_arguments && !binding.fits_arguments) {
      throw LaunchError(fmt::format("{} cannot be passed in arguments", binding.name));
    }
  }
  if (interface.kind != ShaderKind::compute) return;
  const auto [x, y, z] = variant.group_size;
  if (std::max({x, y, z}) > kMaxGroupThreads || x * y * z == 0 ||
      x * y * z > interface.max_group_threads) {
    throw LaunchError(fmt::format("a group of this program has 1 to {} threads, not {} x {} x {}",
                                  interface.max_group_threads, x, y, z));
  }
}

std::vector<Parameter> list_parameters(const Module& module, const Variant& variant) {
  using Role = Parameter::Role;
  std::vector<Parameter> parameters;
  parameters.reserve(2 * module.uses.size() + 1);
  for (std::size_t place = 0; place < module.uses.size(); ++place) {
    const Binding& binding = module.interface.bindings[place];
    if (!binding.used()) continue;
    if (variant.bindings[place].in_arguments) {
      for (const std::uint32_t slot : module.uses[place].slots) {
        parameters.push_back({Role::slot, place, slot});
      }
      continue;
    }
    parameters.push_back({Role::buffer, place});
    if (module.uses[place].typed) {
      parameters.push_back({Role::shape, place});
    } else if (binding.kind == BindingKind::constants || binding.kind == BindingKind::global) {
      parameters.push_back({Role::words, place});
    } else if (binding.kind != BindingKind::counter) {
      parameters.push_back({Role::bytes, place});
    }
  }
  if (module.interface.kind == ShaderKind::pixel) parameters.push_back({Role::domain});
  if (!variant.interpolants) return parameters;
  for (const std::uint32_t input : module.interpolated_inputs) {
    for (const Role role : {Role::origin, Role::step_x, Role::step_y}) {
      parameters.push_back({role, 0, input});
    }
  }
  return parameters;
}

}  // namespace clferry::il
