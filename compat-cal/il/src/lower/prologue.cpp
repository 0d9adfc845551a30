#include <fmt/format.h>

#include "lower/lower.hpp"
#include "lower/memory.hpp"

namespace clferry::il {
namespace {

constexpr std::string_view kAligned = "__attribute__((aligned(16)))";

std::uint32_t threads_of(const Variant& variant) {
  return variant.group_size[0] * variant.group_size[1] * variant.group_size[2];
}

void define_pixel(Builder& builder) {
  builder.unit.names.push_back({"pixel", "uint2", "const uint2 pixel = domain.xy + in_domain;"});
  builder.add_given({system_value_name(SystemValue::position), {}, 0b0011, Type::f32}, "float2",
                    "convert_float2(pixel) + 0.5f");
  builder.add_given({system_value_name(SystemValue::object_index), {}, 1, Type::u32}, "uint",
                    "in_domain.y * domain.z + in_domain.x");
  if (!builder.variant.interpolants) return;
  for (const std::uint32_t input : builder.module.interpolated_inputs) {
    builder.add_given(
        {fmt::format("v{}", input), {}, kAllLanes, Type::f32}, "float4",
        fmt::format(
            "v{0}_origin + v{0}_step_x * (in_domain.x + 0.5f) + v{0}_step_y * (in_domain.y + 0.5f)",
            input));
  }
}

void define_thread_ids(Builder& builder) {
  const auto flat = [&](SystemValue which, std::string definition) {
    builder.add_given({system_value_name(which), {}, 1, Type::u32}, "uint", std::move(definition));
  };
  const auto three = [&](SystemValue which, std::string_view query) {
    builder.add_given({system_value_name(which), {}, 0b0111, Type::u32}, "uint3",
                      fmt::format("(uint3)((uint){0}(0), (uint){0}(1), (uint){0}(2))", query));
  };
  const auto [x, y, z] = builder.variant.group_size;
  std::string in_group = "(uint)get_local_id(0)";
  if (y > 1) in_group += fmt::format(" + {}u * (uint)get_local_id(1)", x);
  if (z > 1) in_group += fmt::format(" + {}u * (uint)get_local_id(2)", x * y);

  three(SystemValue::thread, "get_global_id");
  three(SystemValue::thread_in_group, "get_local_id");
  three(SystemValue::group, "get_group_id");
  flat(SystemValue::flat_thread_in_group, in_group);
  flat(SystemValue::flat_group, "il_flat_group()");
  flat(SystemValue::flat_thread, fmt::format("vThreadGrpIdFlat * {}u + vTidInGrpFlat", x * y * z));
}

/// Small constant buffers are read once, to the variables that would otherwise be arguments.
void define_constants(Builder& builder) {
  const Module& module = builder.module;
  for (std::size_t place = 0; place < module.uses.size(); ++place) {
    const Binding& binding = module.interface.bindings[place];
    if (!binding.fits_arguments) continue;
    const bool is_argument = builder.variant.bindings[place].in_arguments;
    for (const std::uint32_t slot : module.uses[place].slots) {
      builder.add_given(
          {fmt::format("{}_{}", binding.name, slot), {}, kAllLanes}, "uint4",
          is_argument ? "" : bound_memory(builder, place).slot_code(fmt::format("{}u", slot)));
    }
  }
}

/// LLVM makes a local variable private if it sees every access, and one thread's store before each
/// load. A volatile access stops that, even one that never runs.
void define_local(Builder& builder, const std::string& name, std::uint32_t words) {
  builder.unit.names.push_back(
      {name, "local uint*",
       fmt::format(
           "local uint {0}[{1}] {2};\n  if (get_work_dim() > 3u) *(volatile local uint*){0} = 0u;"
           "  // Never true; keeps the compiler from making it private.",
           name, std::max(words, 1U), kAligned)});
}

/// A loop clears the array, because Mesa's compiler is very slow over a long initialiser.
void define_private(Builder& builder, const std::string& name, std::uint32_t words) {
  builder.unit.names.push_back(
      {name, "private uint*",
       fmt::format("uint {0}[{1}] {2};\n  for (uint i = 0u; i < {1}u; ++i) {0}[i] = 0u;", name,
                   std::max(words, 1U), kAligned)});
}

void define_memory(Builder& builder) {
  const Declarations& declared = builder.module.declarations;
  const std::uint32_t threads = threads_of(builder.variant);
  for (const auto& [id, block] : declared.lds) {
    define_local(builder, fmt::format("lds{}", id), block.bytes / 4);
  }
  define_local(builder, "lds", threads * declared.lds_words_per_thread);
  define_local(builder, "addresses", threads);
  for (const auto& [id, slots] : declared.array_slots) {
    define_private(builder, fmt::format("x{}", id), 4 * slots);
  }
  for (const auto& [id, uav] : declared.uavs) {
    if (uav.is_private) define_private(builder, fmt::format("uav{}", id), uav.bytes / 4);
  }
}

}  // namespace

std::string system_value_name(SystemValue which) {
  constexpr const char* kNames[] = {"vWinCoord",     "vObjIndex",       "vAbsTid",
                                    "vTidInGrp",     "vThreadGrpId",    "vAbsTidFlat",
                                    "vTidInGrpFlat", "vThreadGrpIdFlat"};
  return kNames[static_cast<std::size_t>(which)];
}

void define_names(Builder& builder) {
  if (builder.module.interface.kind == ShaderKind::pixel) {
    define_pixel(builder);
  } else {
    define_thread_ids(builder);
  }
  define_constants(builder);
  define_memory(builder);
}

bool lds_is_full(const Module& module, const Variant& variant) {
  const Declarations& declared = module.declarations;
  constexpr std::uint32_t kPadding = 16;  // A driver may round up each variable.
  std::uint32_t bytes = kPadding;         // For the votes.
  for (const auto& [id, block] : declared.lds) bytes += block.bytes + kPadding;
  if (declared.lds_words_per_thread != 0) {
    // Each thread has one more word, for its address in an exchange.
    bytes += 4 * threads_of(variant) * (declared.lds_words_per_thread + 1) + kPadding;
  }
  return bytes > kMaxLdsBytes;
}

std::optional<std::string> word_to_borrow(const Module& module, const Variant& variant) {
  if (!lds_is_full(module, variant)) return std::nullopt;
  const auto& blocks = module.declarations.lds;
  return fmt::format("*(volatile local uint*)lds{}",
                     blocks.empty() ? "" : std::to_string(blocks.begin()->first));
}

}  // namespace clferry::il
