#include "clferry/il/launch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "parameters.hpp"

namespace clferry::il {
namespace {

std::uint32_t pitch_of(const Surface& surface) {
  return surface.pitch != 0 ? surface.pitch : surface.width;
}

std::uint64_t elements_of(const Surface& surface) {
  return std::uint64_t{surface.height - 1} * pitch_of(surface) + surface.width;
}

std::uint64_t bytes_of(const Surface& surface) {
  return elements_of(surface) * describe(surface.format).element_bytes;
}

void check_surface(const Binding& binding, const Surface& surface) {
  if (surface.width == 0 || surface.height == 0) {
    throw LaunchError(fmt::format("nothing is bound to {}", binding.name));
  }
  if (pitch_of(surface) < surface.width) {
    throw LaunchError(fmt::format("the pitch of {}, {}, is less than its width, {}", binding.name,
                                  surface.pitch, surface.width));
  }
  if (elements_of(surface) > kLargestSize) {
    throw LaunchError(fmt::format("{} has {} elements, and a kernel can address {}", binding.name,
                                  elements_of(surface), kLargestSize));
  }
}

/// Leaves at its default whatever the kernel ignores, so that it causes no second build.
Variant choose_variant(const Module& module, const Launch& launch) {
  const Interface& interface = module.interface;
  if (launch.surfaces.size() != interface.bindings.size()) {
    throw LaunchError(fmt::format("the program has {} bindings, and the launch {} surfaces",
                                  interface.bindings.size(), launch.surfaces.size()));
  }
  Variant variant;
  variant.bindings.resize(interface.bindings.size());
  for (std::size_t place = 0; place < interface.bindings.size(); ++place) {
    const Binding& binding = interface.bindings[place];
    const Surface& surface = launch.surfaces[place];
    if (!binding.used()) continue;
    check_surface(binding, surface);
    BindingVariant& bound = variant.bindings[place];
    if (module.uses[place].typed) {
      bound.format = surface.format;
    } else if (binding.fits_arguments && !surface.contents.empty()) {
      bound.in_arguments = true;
    } else {
      bound.whole_vectors = bytes_of(surface) % sizeof(Vector) == 0;
    }
  }
  for (const auto& [number, sampler] : launch.samplers) {
    const bool used =
        std::binary_search(interface.samplers.begin(), interface.samplers.end(), number);
    if (used && sampler != Sampler{}) variant.samplers.emplace(number, sampler);
  }
  variant.aliased = launch.aliased;
  variant.hides_negations = launch.driver_loses_negations;
  variant.volatile_loads = launch.driver_repeats_loads;
  variant.interpolants = launch.interpolants && !module.interpolated_inputs.empty();
  if (interface.kind == ShaderKind::compute) variant.group_size = launch.group_size;
  return variant;
}

std::uint32_t saturated_size(std::uint64_t size) {
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(size, kLargestSize));
}

Argument vector(const Vector& value) { return {{}, sizeof(Vector), value}; }

/// What lies past the end of the resource reads as 0.
Argument constant_slot(const Surface& surface, std::uint32_t slot) {
  const std::uint64_t size = std::min<std::uint64_t>(surface.contents.size(), bytes_of(surface));
  const std::uint64_t first = std::uint64_t{slot} * sizeof(Vector);
  Vector value{};
  if (first < size) {
    std::memcpy(
        value.data(), surface.contents.data() + first,
        static_cast<std::size_t>(std::min<std::uint64_t>(sizeof(Vector), (size - first) / 4 * 4)));
  }
  return vector(value);
}

Argument slope(const std::array<float, 4>& from, const std::array<float, 4>& to,
               std::uint32_t pixels) {
  std::array<float, 4> step{};
  for (std::size_t lane = 0; lane < 4; ++lane) {
    step[lane] = (to[lane] - from[lane]) / static_cast<float>(std::max(pixels, 1U));
  }
  return vector(std::bit_cast<Vector>(step));
}

Argument fill(const Parameter& parameter, const Launch& launch) {
  using Role = Parameter::Role;
  const Domain& domain = launch.domain;
  const auto surface = [&]() -> const Surface& { return launch.surfaces[parameter.binding]; };
  const auto corners = [&]() -> const Interpolant& {
    return (*launch.interpolants)[parameter.detail];
  };
  switch (parameter.role) {
    case Role::buffer:
      break;
    case Role::shape:
      return argument_for(surface(), Measure::shape);
    case Role::words:
      return argument_for(surface(), Measure::words);
    case Role::bytes:
      return argument_for(surface(), Measure::bytes);
    case Role::slot:
      return constant_slot(surface(), parameter.detail);
    case Role::domain:
      return argument_for(domain);
    case Role::origin:
      return vector(std::bit_cast<Vector>(corners().upper_left));
    case Role::step_x:
      return slope(corners().lower_left, corners().lower_right, domain.width);
    case Role::step_y:
      return slope(corners().upper_left, corners().lower_left, domain.height);
  }
  return {parameter.binding};
}

}  // namespace

/// A kernel that streams wants long rows. One that loops over its inputs wants a small tile, whose
/// threads share what they fetch. Few shapes are used, since some drivers compile each anew.
std::array<std::size_t, 3> pixel_group(const Module& module, const Launch& launch) {
  const bool tiled = module.loops_over_inputs;
  const std::size_t slots = launch.group_array_bytes / sizeof(Vector);
  const std::size_t fitting = std::min(launch.device_group_threads,
                                       slots / std::max(module.interface.scratch_registers, 1U));
  const std::size_t threads =
      std::bit_floor(std::clamp<std::size_t>(fitting, 1, tiled ? 128 : 256));
  std::size_t width = std::min<std::size_t>(tiled ? 4 : 64, threads);
  if (launch.domain.height < 4) {
    width = threads;
  } else if (launch.domain.width < width) {
    width = launch.domain.width < 4 ? 1 : std::min<std::size_t>(width, 8);
  }
  return {width, threads / width, 1};
}

Argument argument_for(const Surface& surface, Measure measure) {
  if (measure == Measure::shape) {
    return vector(
        {surface.width, surface.height, pitch_of(surface), saturated_size(elements_of(surface))});
  }
  return {{}, 4, {saturated_size(bytes_of(surface) / (measure == Measure::words ? 4 : 1))}};
}

Argument argument_for(const Domain& domain) {
  return vector({domain.x, domain.y, domain.width, domain.height});
}

std::size_t threads_in(std::uint64_t groups, std::size_t group_size) {
  const std::uint64_t threads = groups * group_size;
  const auto counted = static_cast<std::size_t>(threads);
  if (counted != threads) {
    throw LaunchError(fmt::format("the launch has {} threads along one axis, and the limit is {}",
                                  threads, SIZE_MAX));
  }
  return counted;
}

std::size_t threads_over(std::uint64_t pixels, std::size_t group_size) {
  return threads_in((pixels + group_size - 1) / group_size, group_size);
}

LaunchPlan plan_launch(const Program& program, const Launch& launch) {
  const Module& module = program.module();
  LaunchPlan plan;
  plan.variant = choose_variant(module, launch);
  check_variant(module, plan.variant);
  const std::vector<Parameter> parameters = list_parameters(module, plan.variant);
  plan.arguments.reserve(parameters.size());
  for (const Parameter& parameter : parameters) plan.arguments.push_back(fill(parameter, launch));

  if (module.interface.kind == ShaderKind::pixel) {
    plan.range.local_size = pixel_group(module, launch);
    const Size3 pixels{launch.domain.width, launch.domain.height, 1};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      plan.range.global_size[axis] = threads_over(pixels[axis], plan.range.local_size[axis]);
    }
    return plan;
  }
  for (std::size_t axis = 0; axis < 3; ++axis) {
    plan.range.local_size[axis] = launch.group_size[axis];
    plan.range.global_size[axis] = threads_in(launch.group_count[axis], launch.group_size[axis]);
  }
  const std::size_t threads =
      plan.range.local_size[0] * plan.range.local_size[1] * plan.range.local_size[2];
  const std::size_t array_bytes = threads * module.interface.scratch_registers * sizeof(Vector);
  if (array_bytes > launch.group_array_bytes) {
    throw LaunchError(fmt::format(
        "the indexed arrays of {} threads take {} bytes, and a group may have {}{}", threads,
        array_bytes, launch.group_array_bytes,
        array_bytes > kMaxGroupArrayBytes ? "" : " on this stack; run `ulimit -s 8192` first"));
  }
  if (threads > launch.device_group_threads) {
    throw LaunchError(fmt::format("a group on this device has at most {} threads, not {}",
                                  launch.device_group_threads, threads));
  }
  return plan;
}

bool overwrites(const Program& program, const Launch& launch, std::size_t binding) {
  const Surface& surface = launch.surfaces.at(binding);
  const Domain& domain = launch.domain;
  const LaneMask channels = (1U << describe(surface.format).channels) - 1;
  const LaneMask written = program.interface().bindings.at(binding).always_written_lanes;
  return !launch.aliased && (written & channels) == channels && domain.x == 0 && domain.y == 0 &&
         domain.width >= surface.width && domain.height >= surface.height;
}

}  // namespace clferry::il
