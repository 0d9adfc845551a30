#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "emit/expression.hpp"

namespace clferry::il {

/// The C variables of one function, and the expressions that its statements compute from them.
///
/// A C variable has only the lanes that are in use: `r3_zw` is a vector of two, whose `.x` is lane
/// z of r3.
class Values {
 public:
  explicit Values(const ir::Unit& unit) : unit_(unit) {}

  /// The type of a variable and a name for it that is new in this function.
  [[nodiscard]] std::string declare(ir::VariableId id);
  /// Makes an expression stand wherever a variable is read.
  void substitute(ir::VariableId id, Expression value);

  /// A statement's code with its holes filled, where it has no result.
  [[nodiscard]] std::string code_of(const ir::Statement& statement) const;
  /// What a statement computes for the lanes that it assigns, in any type.
  [[nodiscard]] Expression value_of(const ir::Statement& statement) const;
  /// The same, in the type of its variable.
  [[nodiscard]] Expression assigned_by(const ir::Statement& statement) const;
  /// These lanes of a variable.
  [[nodiscard]] Expression lanes_of(ir::VariableId id, LaneMask lanes) const;

 private:
  [[nodiscard]] Expression compute(const ir::Statement& statement) const;
  [[nodiscard]] Expression select(std::span<const ir::Word> words) const;
  [[nodiscard]] Expression gather(std::span<const ir::Word> words, Type type) const;
  [[nodiscard]] std::string fill(const ir::Statement& statement, LaneMask lanes, Type moved) const;

  const ir::Unit& unit_;
  std::unordered_map<ir::VariableId, Expression> whole_;
  std::unordered_map<std::string, std::uint32_t> uses_of_name_;
};

}  // namespace clferry::il
