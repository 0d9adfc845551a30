#include "clferry/il/translate.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "emit/emitter.hpp"
#include "parameters.hpp"

namespace clferry::il {
namespace {

constexpr std::string_view kKernelName = "il_main";

/// AMD's hardware flushes single-precision denormals. Warnings would go to the program's terminal.
constexpr std::string_view kBuildOptions = "-cl-std=CL1.2 -cl-denorms-are-zero -w";

struct ParameterText {
  std::string type;
  std::string name;
  std::string meaning;
};

ParameterText describe_buffer(const Emitter& emitter, std::size_t place) {
  const Binding& binding = emitter.module.interface.bindings[place];
  const BindingVariant& bound = emitter.variant.bindings[place];
  const bool typed = emitter.module.uses[place].typed;
  std::string meaning = binding.name + ", ";
  if (typed) meaning += fmt::format("{}, ", describe(bound.format).name);
  meaning += binding.read && binding.written ? "read and written"
             : binding.read                  ? "read"
                                             : "written";
  if (bound.whole_vectors) meaning += "; a multiple of 16 bytes";
  // A compiler may keep what it read through `restrict` across a barrier.
  const bool exclusive = !emitter.variant.aliased && !(binding.read && binding.written);
  return {fmt::format("global {}{}*{}", binding.written ? "" : "const ",
                      typed ? element_type(bound.format) : "uint", exclusive ? " restrict" : ""),
          buffer_name(binding), meaning};
}

ParameterText describe_parameter(const Emitter& emitter, const Parameter& parameter) {
  using Role = Parameter::Role;
  const auto buffer = [&] {
    return buffer_name(emitter.module.interface.bindings[parameter.binding]);
  };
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
  return describe_buffer(emitter, parameter.binding);
}

/// Left alone, NVIDIA's compiler saves a few registers by spreading a loop's loads among their
/// uses, and each pass then waits for memory several times over. With an allowance that covers
/// every lane and the addresses, it issues the loads together. Only groups of up to 256 threads are
/// sure to fit whatever it then takes.
std::string nvidia_options(const Emitter& emitter) {
  constexpr std::uint32_t kSpare = 24;
  const Module& module = emitter.module;
  if (!module.loops_over_inputs) return {};
  const auto [x, y, z] = emitter.variant.group_size;
  const std::uint32_t wanted =
      std::max((emitter.registers.lanes_in_use() + kSpare + 7) / 8 * 8, 96U);
  return x * y * z > 256 ? "" : fmt::format(" -cl-nv-maxrregcount={}", std::min(wanted, 255U));
}

std::string opening_comment(const Emitter& emitter, const std::vector<ParameterText>& parameters) {
  const bool pixel = emitter.module.interface.kind == ShaderKind::pixel;
  const auto [x, y, z] = emitter.variant.group_size;
  std::string text = fmt::format(
      "// An AMD IL {} shader, translated to OpenCL C 1.2 by clferry.\n"
      "// The comment on a statement gives its line in the IL. r3_xy is lanes x and y of r3.\n//\n"
      "// Build with: {}\n//   and, where the device has it,{}\n",
      pixel ? "pixel" : "compute", kBuildOptions, kExactDivideOption);
  if (const std::string tuning = nvidia_options(emitter); !tuning.empty()) {
    text += "//   and, for speed on NVIDIA's," + tuning + '\n';
  }
  text += pixel ? fmt::format(
                      "// Launch {} in two dimensions, over at least the domain's width "
                      "and height.\n",
                      kKernelName)
                : fmt::format("// Launch {} in three dimensions, in work-groups of {} x {} x {}.\n",
                              kKernelName, x, y, z);
  if (!emitter.variant.aliased) text += "// A buffer that is written must not be passed twice.\n";
  text += parameters.empty() ? "//\n// It has no arguments.\n" : "//\n// Arguments:\n";
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    text += fmt::format("// {:3}  {:<12} {}\n", i, parameters[i].name, parameters[i].meaning);
  }
  return text;
}

std::string signature(const Emitter& emitter, const std::vector<ParameterText>& parameters) {
  const auto [x, y, z] = emitter.variant.group_size;
  std::string text;
  if (emitter.module.interface.kind == ShaderKind::compute) {
    text = fmt::format("__attribute__((reqd_work_group_size({}, {}, {})))\n", x, y, z);
  }
  text += fmt::format("kernel void {}(", kKernelName);
  for (const ParameterText& parameter : parameters) {
    text += fmt::format("\n    {} {}{}", parameter.type, parameter.name,
                        &parameter == &parameters.back() ? "" : ",");
  }
  return text + (parameters.empty() ? "void) {\n" : ") {\n");
}

void declare_pixel(const Emitter& emitter, Code& code) {
  code.line("const uint2 in_domain = (uint2)((uint)get_global_id(0), (uint)get_global_id(1));");
  code.line("if (in_domain.x >= domain.z || in_domain.y >= domain.w) return;");
  code.line("const uint2 pixel = domain.xy + in_domain;");
  if (!emitter.variant.interpolants) return;
  for (const std::uint32_t input : emitter.module.interpolated_inputs) {
    code.line(
        fmt::format("const float4 v{0} = v{0}_origin + v{0}_step_x * (in_domain.x + 0.5f) + "
                    "v{0}_step_y * (in_domain.y + 0.5f);",
                    input));
  }
}

void declare_memory(const Emitter& emitter, Code& code) {
  const Declarations& declared = emitter.module.declarations;
  const auto [x, y, z] = emitter.variant.group_size;
  constexpr std::string_view kAligned = "__attribute__((aligned(16)))";
  // LLVM makes a local variable private if it sees every access, and one thread's store before
  // each load. A volatile access stops that, even one that never runs.
  const auto declare_shared = [&](const std::string& name, std::uint32_t words) {
    code.line(fmt::format("local uint {}[{}] {};", name, std::max(words, 1U), kAligned));
    code.note("Never true; keeps the compiler from making it private.");
    code.line(fmt::format("if (get_work_dim() > 3u) *(volatile local uint*){} = 0u;", name));
  };
  for (const auto& [id, block] : declared.lds)
    declare_shared(fmt::format("lds{}", id), block.bytes / 4);
  if (declared.lds_words_per_thread != 0)
    declare_shared("lds", x * y * z * declared.lds_words_per_thread);
  if (emitter.exchanges_addresses) declare_shared("addresses", x * y * z);
  for (const auto& [id, slots] : declared.array_slots) {
    code.line(fmt::format("uint x{}[{}] {} = {{0}};", id, 4 * slots, kAligned));
  }
  if (emitter.module.lock_step) {
    code.note("Threads walk the code around barriers together; 0 means awake.");
    code.line("uint parked = 0u;");
  }
  if (emitter.votes) {
    code.line("volatile local uint last_vote;");
    code.line("uint ballot = 0u;");
    code.line("last_vote = 0u;");
    code.line("barrier(CLK_LOCAL_MEM_FENCE);");
  }
}

/// Small constant buffers are read once, to the variables that would otherwise be arguments.
void load_constants(Emitter& emitter) {
  const Module& module = emitter.module;
  for (std::size_t place = 0; place < module.uses.size(); ++place) {
    const Binding& binding = module.interface.bindings[place];
    if (!binding.fits_arguments || emitter.variant.bindings[place].in_arguments) continue;
    for (const std::uint32_t slot : module.uses[place].slots) {
      const Lanes lanes =
          bound_memory(emitter, place).load_slot(emitter.code, constant(slot).code, kAllLanes);
      emitter.code.line(
          fmt::format("const uint4 {}_{} = {};", binding.name, slot, as_vector(lanes)));
    }
  }
}

template <typename Visit>
void for_each_output(const Module& module, Visit visit) {
  for (std::size_t place = 0; place < module.uses.size(); ++place) {
    const Binding& binding = module.interface.bindings[place];
    if (binding.kind == BindingKind::output && binding.written)
      visit(binding, module.uses[place], place);
  }
}

void store_outputs(Emitter& emitter) {
  for_each_output(
      emitter.module, [&](const Binding& output, const BindingUse& use, std::size_t place) {
        Lanes value;
        for (std::size_t lane = 0; lane < 4; ++lane) {
          if (has_lane(use.written_lanes, lane)) {
            value[lane] = emitter.registers.read({File::output, output.index}, lane);
          }
        }
        emitter.code.open(
            fmt::format("if (pixel.x < {0}_shape.x && pixel.y < {0}_shape.y)", output.name));
        emitter.code.line(fmt::format(
            "{1}({0}, pixel.y * {0}_shape.z + pixel.x, {2}, {3});", output.name,
            element_writer(emitter, emitter.variant.bindings[place].format), as_vector(value),
            use.certain_lanes == use.written_lanes ? constant(use.written_lanes).code
                                                   : output.name + "_lanes"));
        emitter.code.close();
      });
}

/// What the body needs before it, which is known only once the body has been written.
std::string declarations(const Emitter& emitter) {
  Code code;
  if (emitter.module.interface.kind == ShaderKind::pixel) declare_pixel(emitter, code);
  declare_memory(emitter, code);
  emitter.registers.declare(code);
  for_each_output(emitter.module, [&](const Binding& output, const BindingUse& use, std::size_t) {
    if (use.certain_lanes != use.written_lanes) code.line("uint " + output.name + "_lanes = 0u;");
  });
  return code.text();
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
  Emitter emitter(module, variant);
  load_constants(emitter);
  emit_code(emitter);
  store_outputs(emitter);

  std::vector<ParameterText> parameters;
  for (const Parameter& parameter : list_parameters(module, variant)) {
    parameters.push_back(describe_parameter(emitter, parameter));
  }
  std::string kernel;
  for (const auto& [name, function] : emitter.functions) kernel.append(function) += '\n';
  kernel += signature(emitter, parameters) + declarations(emitter) + '\n';
  kernel.append(emitter.code.text()) += "}\n";

  std::string text = opening_comment(emitter, parameters) + "\n#pragma OPENCL FP_CONTRACT OFF\n";
  if (module.interface.uses_doubles) text += "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
  text.append("\n").append(library_for(kernel)).append(kernel);
  for (std::size_t at = 0; (at = text.find(kKernelName, at)) != std::string::npos;) {
    text.replace(at, kKernelName.size(), style.name);
    at += style.name.size();
  }
  return {std::move(text), style.name, std::string(kBuildOptions), nvidia_options(emitter)};
}

}  // namespace clferry::il
