#include "clferry/il/translate.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "emit/emit.hpp"
#include "lower/lower.hpp"
#include "parameters.hpp"
#include "passes/passes.hpp"
#include "text.hpp"

namespace clferry::il {
namespace {

/// AMD's hardware flushes single-precision denormals. Warnings would go to the program's terminal.
constexpr std::string_view kBuildOptions = "-cl-std=CL1.2 -cl-denorms-are-zero -w";

struct ParameterText {
  std::string type;
  std::string name;
  std::string meaning;
};

ParameterText describe_buffer(const Module& module, const Variant& variant, std::size_t place) {
  const Binding& binding = module.interface.bindings[place];
  const BindingVariant& bound = variant.bindings[place];
  const bool typed = module.uses[place].typed;
  std::string meaning = binding.name + ", ";
  if (typed) meaning += fmt::format("{}, ", describe(bound.format).name);
  meaning += binding.read && binding.written ? "read and written"
             : binding.read                  ? "read"
                                             : "written";
  if (bound.whole_vectors) meaning += "; a multiple of 16 bytes";
  // A compiler may keep what it read through `restrict` across a barrier.
  const bool exclusive = !variant.aliased && !(binding.read && binding.written);
  return {fmt::format("global {}{}*{}", binding.written ? "" : "const ",
                      typed ? element_type(bound.format) : "uint", exclusive ? " restrict" : ""),
          buffer_name(binding), meaning};
}

ParameterText describe_parameter(const Module& module, const Variant& variant,
                                 const Parameter& parameter) {
  using Role = Parameter::Role;
  const auto buffer = [&] { return buffer_name(module.interface.bindings[parameter.binding]); };
  const std::string input = fmt::format("v{}", parameter.detail);
  switch (parameter.role) {
    case Role::buffer:
      break;
    case Role::shape:
      return {"uint4", buffer() + "_shape",
              "its width, height, pitch and (height - 1) * pitch + width, in elements"};
    case Role::words:
      return {"uint", buffer() + "_words", "its size, in words of 4 bytes"};
    case Role::bytes:
      return {"uint", buffer() + "_bytes", "its size, in bytes"};
    case Role::slot:
      return {"uint4", fmt::format("{}_{}", buffer(), parameter.detail),
              fmt::format("the value of {}[{}]", buffer(), parameter.detail)};
    case Role::domain:
      return {"uint4", "domain", "x, y, width and height of the pixels to shade"};
    case Role::origin:
      return {"float4", input + "_origin", input + " at the upper left corner of the domain"};
    case Role::step_x:
      return {"float4", input + "_step_x", "its change from one column to the next"};
    case Role::step_y:
      return {"float4", input + "_step_y", "its change from one row to the next"};
  }
  return describe_buffer(module, variant, parameter.binding);
}

/// Left alone, NVIDIA's compiler saves a few registers by spreading a loop's loads among their
/// uses, and each pass then waits for memory several times over. With an allowance that covers
/// every lane and the addresses, it issues the loads together. Only groups of up to 256 threads are
/// sure to fit whatever it then takes.
std::string nvidia_options(const Module& module, const Variant& variant) {
  constexpr std::uint32_t kSpare = 24;
  if (!module.loops_over_inputs) return {};
  const auto [x, y, z] = variant.group_size;
  const std::uint32_t wanted = std::max((module.register_lanes + kSpare + 7) / 8 * 8, 96U);
  return x * y * z > 256 ? "" : fmt::format(" -cl-nv-maxrregcount={}", std::min(wanted, 255U));
}

std::string launch_advice(const Module& module, const Variant& variant, const std::string& name) {
  if (module.interface.kind == ShaderKind::compute) {
    return fmt::format("// Launch {} in three dimensions, in work-groups of {}.\n", name,
                       fmt::join(variant.group_size, " x "));
  }
  const auto [x, y, z] = pixel_group(module, {.domain = {0, 0, 4096, 4096}});
  return fmt::format(
      "// Launch {} in two dimensions, over at least the domain's width and height.\n"
      "// For a large domain, clferry uses work-groups of {} x {}.\n",
      name, x, y);
}

std::string opening_comment(const Module& module, const Variant& variant, const std::string& name,
                            const std::vector<ParameterText>& parameters) {
  std::string text = fmt::format(
      "// An AMD IL {} shader, translated to OpenCL C 1.2 by clferry.\n"
      "// A variable is named after its register: r3_zw has lanes z and w of r3 as its .x and .y.\n"
      "//\n// Build with: {}\n//   and, where the device has it,{}\n",
      module.interface.kind == ShaderKind::pixel ? "pixel" : "compute", kBuildOptions,
      kExactDivideOption);
  if (const std::string tuning = nvidia_options(module, variant); !tuning.empty()) {
    text += "//   and, for speed on NVIDIA's," + tuning + '\n';
  }
  text += launch_advice(module, variant, name);
  if (!variant.aliased) text += "// A buffer that is written must not be passed twice.\n";
  text += parameters.empty() ? "//\n// It has no arguments.\n" : "//\n// Arguments:\n";
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    text += fmt::format("// {:3}  {:<12} {}\n", i, parameters[i].name, parameters[i].meaning);
  }
  text += "\n#pragma OPENCL FP_CONTRACT OFF\n";
  if (module.interface.uses_doubles) text += "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
  return text + '\n';
}

/// The kernel up to the statements that every kernel of its kind begins with.
std::string kernel_head(const Module& module, const Variant& variant, const std::string& name,
                        const std::vector<ParameterText>& parameters) {
  const bool pixel = module.interface.kind == ShaderKind::pixel;
  std::string text;
  if (!pixel) {
    text = fmt::format("__attribute__((reqd_work_group_size({})))\n",
                       fmt::join(variant.group_size, ", "));
  }
  text += fmt::format("kernel void {}(", name);
  for (const ParameterText& parameter : parameters) {
    text += fmt::format("\n    {} {}{}", parameter.type, parameter.name,
                        &parameter == &parameters.back() ? "" : ",");
  }
  text += parameters.empty() ? "void) {\n" : ") {\n";
  if (!pixel) return text;
  return text +
         "  const uint2 in_domain = (uint2)((uint)get_global_id(0), (uint)get_global_id(1));\n"
         "  if (in_domain.x >= domain.z || in_domain.y >= domain.w) return;\n";
}

/// Describes the kernel's parameters, and lets the unit's functions mention them.
std::vector<ParameterText> add_parameters(const Module& module, const Variant& variant,
                                          ir::Unit& unit) {
  std::vector<ParameterText> parameters;
  for (const Parameter& parameter : list_parameters(module, variant)) {
    ParameterText& text = parameters.emplace_back(describe_parameter(module, variant, parameter));
    const auto known =
        std::find_if(unit.names.begin(), unit.names.end(),
                     [&](const ir::KernelName& any) { return any.name == text.name; });
    if (known != unit.names.end()) {
      text.type = type_of(unit, *known);
    } else {
      unit.names.push_back({text.name, replaced(text.type, " restrict", "")});
    }
  }
  return parameters;
}

/// PoCL 7 saves memory by computing a value again after a barrier, even if that takes a load from
/// memory that has changed meanwhile. It never repeats a volatile load, and helpers do all loading.
std::string with_volatile_loads(std::string_view helpers) {
  return replaced(replaced(helpers, "global const ", "global const volatile "), "local const ",
                  "local const volatile ");
}

ir::Unit compile(const Module& module, const Variant& variant, bool with_comments) {
  const Barriers barriers = place_barriers(module, variant.aliased);
  ir::Unit unit = lower(module, variant, barriers, with_comments);
  // Splitting first lets a copy outlive the reuse of the register that it was made from.
  ir::remove_dead_lanes(unit);
  ir::split_variables(unit);
  ir::propagate_copies(unit);
  ir::remove_dead_lanes(unit);
  ir::split_variables(unit);
  ir::merge_conditions(unit);
  ir::infer_types(unit);
  if (!barriers.any()) return unit;
  const auto [x, y, z] = variant.group_size;
  ir::guard_divergent_loops(unit);
  if (x * y * z <= 2) ir::separate_loops_from_barriers(unit);
  if (variant.hides_negations) ir::hide_negations(unit);
  if (barriers.lock_step) ir::run_in_lock_step(unit, word_to_borrow(module, variant));
  return unit;
}

}  // namespace

Variant default_variant(const Program& program) {
  const Interface& interface = program.interface();
  Variant variant;
  for (std::size_t place = 0; place < interface.bindings.size(); ++place) {
    const Binding& binding = interface.bindings[place];
    variant.bindings.push_back({.whole_vectors = binding.used() &&
                                                 !program.module().uses[place].typed &&
                                                 binding.kind != BindingKind::counter});
  }
  if (interface.kind == ShaderKind::compute) {
    variant.group_size = interface.group_size.value_or(
        Size3{std::min(interface.max_group_threads, kWavefrontThreads), 1, 1});
  }
  return variant;
}

KernelSource translate(const Program& program, const Variant& variant, const Style& style) {
  const Module& module = program.module();
  check_variant(module, variant);
  check_kernel_name(style.name);
  ir::Unit unit = compile(module, variant, style.comments);
  const std::vector<ParameterText> parameters = add_parameters(module, variant, unit);
  PrintedUnit printed = print(unit);
  const std::string code = printed.functions + printed.kernel_body;
  std::string helpers = helpers_for(unit, code);
  if (variant.volatile_loads && code.find("barrier(") != std::string::npos)
    helpers = with_volatile_loads(helpers);
  printed.functions.insert(0, helpers);
  if (style.name != Style{}.name) {
    printed = {with_prefix(printed.functions, style.name + '_'),
               with_prefix(printed.kernel_body, style.name + '_')};
  }
  return {opening_comment(module, variant, style.name, parameters) + printed.functions +
              kernel_head(module, variant, style.name, parameters) + printed.kernel_body + "}\n",
          style.name, std::string(kBuildOptions), nvidia_options(module, variant)};
}

}  // namespace clferry::il
