#pragma once

#include <optional>
#include <string>

#include "analysis/analysis.hpp"
#include "lower/builder.hpp"

// Lowering: from the instructions of a module to the intermediate form, for one variant.

namespace clferry::il {

/// What a `1` in a swizzle or a write mask stands for.
inline constexpr Word kOne = ir::constant(0x3F800000);

// flow.cpp

[[nodiscard]] ir::Unit lower(const Module& module, const Variant& variant, const Barriers& barriers,
                             bool with_comments);

// prologue.cpp

/// Lists the thread ids, constants, arrays and LDS that the kernel can define at its start.
void define_names(Builder& builder);
[[nodiscard]] std::string system_value_name(SystemValue which);
/// Whether LDS has so little room left that the translator's own words could pass its limit.
[[nodiscard]] bool lds_is_full(const Module& module, const Variant& variant);
/// A word of LDS that the translator can use for a moment, if it has no room for one of its own.
[[nodiscard]] std::optional<std::string> word_to_borrow(const Module& module,
                                                        const Variant& variant);

// operands.cpp

/// These lanes of a source, after its swizzle and its modifiers. A wide source is lanes x and y.
[[nodiscard]] Words read_source(Builder& builder, const Instruction& instruction,
                                std::size_t source, LaneMask lanes);

struct Filled {
  std::string code;
  std::vector<Input> inputs;
};

/// Reads the sources that `code` names, and turns its holes into those of a statement that computes
/// `lanes`. See `Opcode` and `ir::Statement`.
[[nodiscard]] Filled fill_holes(Builder& builder, const Instruction& instruction,
                                std::string_view code, LaneMask lanes = 0);

/// Puts the constants of a write mask in their lanes.
[[nodiscard]] Words with_forced_lanes(const Operand& destination, Words words);
/// Applies the instruction's scale and `_sat` to these lanes of a result.
[[nodiscard]] Words with_result_modifiers(Builder& builder, const Instruction& instruction,
                                          LaneMask lanes, Words result);
/// Assigns or stores these lanes of a destination.
void write(Builder& builder, const Operand& destination, LaneMask lanes, const Words& words);
/// Applies the modifiers and the write mask. `given` are the lanes that the opcode has a value for.
void write_result(Builder& builder, const Instruction& instruction, const Words& result,
                  LaneMask given = kAllLanes);

// arithmetic.cpp, resources.cpp, owned_lds.cpp

void lower_arithmetic(Builder& builder, const Instruction& instruction);
void lower_resource_access(Builder& builder, const Instruction& instruction);
/// The LDS of R7xx: a thread writes only its own words, and reads anyone's.
void lower_owned_lds(Builder& builder, const Instruction& instruction);

// surfaces.cpp. Each but the first gives the name of a function that it adds to the unit's helpers.

/// The type of an element in memory.
[[nodiscard]] std::string element_type(Format format);
/// `uint4 f(pointer, index)`
[[nodiscard]] std::string element_reader(Builder& builder, Format format);
/// `void f(pointer, index, uint4 value, uint lanes)`
[[nodiscard]] std::string element_writer(Builder& builder, Format format);
/// `uint4 f(pointer, shape, float u[, float v])`, with coordinates in texels.
[[nodiscard]] std::string sampling_function(Builder& builder, Format format, std::uint32_t sampler,
                                            Layout layout);

}  // namespace clferry::il
