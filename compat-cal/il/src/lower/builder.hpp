#pragma once

#include <map>
#include <string>
#include <vector>

#include "clferry/il/translate.hpp"
#include "ir/ir.hpp"

namespace clferry::il {

using ir::Input;
using ir::Word;
using ir::Words;

/// Appends statements to a function, and knows the variable that stands for each register.
///
/// Only numbers come from the IL: every name and every word of the code is the translator's own.
class Builder {
 public:
  Builder(const Module& program, const Variant& bound);

  const Module& module;
  const Variant& variant;
  ir::Unit unit;
  std::vector<ir::Statement> body;  ///< Of the function that is being lowered.

  /// Says which instruction the next statements come from.
  void begin_instruction(std::uint32_t place);
  ir::Statement& add(ir::Statement statement);

  /// Computes these lanes of a new temporary, lane by lane.
  Words lanewise(Type type, LaneMask lanes, std::string code, std::vector<Input> inputs,
                 ir::Folder fold = nullptr);
  /// Computes the first `count` lanes of a new temporary as one value.
  Words evaluate(Type type, std::uint8_t count, std::string code, std::vector<Input> inputs = {},
                 ir::Kind kind = ir::Kind::compute);
  void effect(std::string code, std::vector<Input> inputs = {});
  void barrier(std::string code = "barrier(CLK_LOCAL_MEM_FENCE)");

  /// `word + number`
  Word plus(Word word, std::uint32_t number);

  /// Assigns lanes of a variable. Where it can, the statement that computed them does so itself.
  void assign(ir::VariableId variable, LaneMask lanes, const Words& words);

  /// The variable of a temp or an output.
  [[nodiscard]] ir::VariableId variable_of(Register reg) const;
  /// The variable whose lane x has a bit for each lane of an output that the pixel has written.
  [[nodiscard]] ir::VariableId written_lanes_of(std::uint32_t output) const;

  /// The lanes of any register that is not in memory.
  [[nodiscard]] Words read(Register reg) const;
  /// The lanes of a slot of a constant buffer that fits the kernel's arguments.
  [[nodiscard]] Words read_slot(std::uint32_t buffer, std::uint32_t slot) const;
  /// Whether a register holds the pixel's position.
  [[nodiscard]] bool is_position(Register reg) const;

  /// Adds a variable that the kernel defines at its start, as `definition` of the C type `c_type`.
  ir::VariableId add_given(ir::Variable variable, std::string c_type, std::string definition);

 private:
  [[nodiscard]] Words read_given(const std::string& name) const;

  std::map<std::string, ir::VariableId> given_;
  std::uint32_t origin_ = 0;
};

}  // namespace clferry::il
