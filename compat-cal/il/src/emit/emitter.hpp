#pragma once

#include <map>
#include <string>

#include "clferry/il/translate.hpp"
#include "emit/memory.hpp"
#include "emit/registers.hpp"

namespace clferry::il {

/// What the parts of the emitter share while they write one kernel.
///
/// Only numbers come from the IL: every name and every word of the output is the emitter's own.
struct Emitter {
  Emitter(const Module& program, const Variant& bound)
      : module(program), variant(bound), registers(program, bound) {}

  const Module& module;
  const Variant& variant;
  Code code;
  Registers registers;

  /// Functions made for the bound formats and samplers. The order of their names is one in which
  /// each follows those that it calls.
  std::map<std::string, std::string> functions;

  bool exchanges_addresses = false;
  bool votes = false;
};

// operands.cpp

/// The name in OpenCL C of a binding's buffer.
[[nodiscard]] std::string buffer_name(const Binding& binding);
[[nodiscard]] Memory bound_memory(const Emitter& emitter, std::size_t binding);

/// The sources of one instruction. Those in memory are loaded when this is made.
class Sources {
 public:
  Sources(Emitter& emitter, const Instruction& instruction);

  /// A lane after the swizzle and the modifiers, or the pair xy if the opcode takes a wide type.
  [[nodiscard]] Value read(std::size_t source, std::size_t lane) const;
  /// The same, as an operand of the type that the opcode takes.
  [[nodiscard]] std::string text(std::size_t source, std::size_t lane) const;

  /// Fills the holes in the code of an opcode; see `Opcode`.
  [[nodiscard]] std::string expand(std::string_view code, std::size_t lane,
                                   std::string_view pointer = {},
                                   std::string_view space = {}) const;

 private:
  [[nodiscard]] Value swizzled(std::size_t source, std::size_t lane) const;
  [[nodiscard]] Value computed(std::size_t source, std::size_t lane) const;
  [[nodiscard]] Value read_wide(std::size_t source) const;

  Emitter& emitter_;
  const Instruction& instruction_;
  std::array<std::optional<Lanes>, 4> loaded_;
};

/// The lanes of a destination that take a result, not a forced 0 or 1.
[[nodiscard]] LaneMask result_lanes(const Operand& destination);

/// Applies the destination's modifiers and mask to a result.
[[nodiscard]] Lanes masked(const Instruction& instruction, const Lanes& result);

void write(Emitter& emitter, const Operand& destination, const Lanes& lanes);
void write_result(Emitter& emitter, const Instruction& instruction, const Lanes& result);
/// Writes one value to every lane, or to every pair if it is wide.
void write_to_all(Emitter& emitter, const Instruction& instruction, const Value& result);

// arithmetic.cpp, resources.cpp, owned_lds.cpp, flow.cpp

void emit_arithmetic(Emitter& emitter, const Instruction& instruction);
void emit_resource_access(Emitter& emitter, const Instruction& instruction);
/// The LDS of R7xx: a thread writes only its own words, and reads anyone's.
void emit_owned_lds(Emitter& emitter, const Instruction& instruction);
void emit_code(Emitter& emitter);

// surfaces.cpp. Each but the first gives the name of a function that it adds to the emitter.

/// The type of an element in memory.
[[nodiscard]] std::string element_type(Format format);
/// `uint4 f(pointer, index)`
[[nodiscard]] std::string element_reader(Emitter& emitter, Format format);
/// `void f(pointer, index, uint4 value, uint lanes)`
[[nodiscard]] std::string element_writer(Emitter& emitter, Format format);
/// `uint4 f(pointer, shape, float u[, float v])`, with coordinates in texels.
[[nodiscard]] std::string sampling_function(Emitter& emitter, Format format, std::uint32_t sampler,
                                            Layout layout);

// library.cpp

/// The definitions of the library's functions that `text` names, and of those that they name.
[[nodiscard]] std::string library_for(std::string_view text);

}  // namespace clferry::il
