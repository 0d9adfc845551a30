#include "dump.hpp"

#include "assumptions.hpp"
#include "kernel_files.hpp"
#include "layout.hpp"

#include <clferry/log.hpp>

#include <fmt/format.h>

#include <atomic>
#include <exception>
#include <span>

namespace clferry::cal {
namespace {

/// What a program needs to launch the kernel without CAL, as comment lines.
std::string describe_launch(const il::Interface& interface, const il::Launch& launch,
                            const il::Range& range) {
  const bool is_pixel = interface.kind == il::ShaderKind::pixel;
  const il::Domain& domain = launch.domain;
  std::string text = is_pixel ? fmt::format("// First launch: a domain of {} x {} at ({}, {})\n",
                                            domain.width, domain.height, domain.x, domain.y)
                              : fmt::format("// First launch: a grid of {} groups\n",
                                            fmt::join(launch.group_count, " x "));
  const std::size_t axes = is_pixel ? 2 : 3;
  text += fmt::format("//   global size {}, local size {}\n",
                      fmt::join(std::span(range.global_size).first(axes), " x "),
                      fmt::join(std::span(range.local_size).first(axes), " x "));
  for (std::size_t i = 0; i < interface.bindings.size(); ++i) {
    if (!interface.bindings[i].used()) continue;
    const il::Surface& surface = launch.surfaces[i];
    text +=
        fmt::format("//   {}: {} x {} of {}, pitch {}\n", interface.bindings[i].name, surface.width,
                    surface.height, name_with_alias(surface.format), surface.pitch);
  }
  return text;
}

void write_files(const std::filesystem::path& folder, const IlKernel& kernel,
                 const il::Launch& launch, const il::LaunchPlan& plan) {
  const il::Interface& interface = kernel.program.interface();
  write_new_file(folder / (kernel.name + ".il"), kernel.source);

  const auto first = read_file_if_any(folder / (kernel.name + ".cl"));
  const bool is_further =
      first && find_mismatch(read_assumptions(*first, kernel.name), interface, plan.variant);
  const std::string name = is_further ? variant_name(kernel, plan.variant) : kernel.name;
  write_new_file(
      folder / (name + ".cl"),
      fmt::format(
          "// {}.il, for what the program bound to it.\n{}{}\n{}//\n{}", kernel.name,
          kConditionsPrefix, conditions_of(interface, plan.variant),
          describe_launch(interface, launch, plan.range),
          il::translate(kernel.program, plan.variant, {.name = name, .comments = true}).text));
}

}  // namespace

std::string variant_name(const IlKernel& kernel, const il::Variant& variant) {
  std::string description = conditions_of(kernel.program.interface(), variant);
  for (const il::BindingVariant& binding : variant.bindings)
    description += fmt::format(" {}", il::describe(binding.format).name);
  return kernel.name + "_" + digest_of(description).substr(0, 8);
}

void dump(const std::filesystem::path& folder, const IlKernel& kernel, const il::Launch& launch,
          const il::LaunchPlan& plan) {
  static std::atomic<bool> has_failed = false;
  try {
    write_files(folder, kernel, launch, plan);
  } catch (const std::exception& error) {
    if (!has_failed.exchange(true))
      log(LogLevel::error, fmt::format("the dump is incomplete: {}", error.what()));
  }
}

}  // namespace clferry::cal
