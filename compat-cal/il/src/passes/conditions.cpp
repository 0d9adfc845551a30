#include <utility>

#include "passes/passes.hpp"

namespace clferry::il::ir {
namespace {

/// The comparison in a statement that turns one into a mask and does nothing else.
std::string_view comparison_in(const Statement& statement) {
  const std::string_view code = statement.code;
  if (statement.kind != Kind::compute || !code.starts_with("il_mask") || !code.ends_with(')') ||
      !std::has_single_bit(statement.lanes)) {
    return {};
  }
  const std::size_t first = code.find('(') + 1;
  return code.substr(first, code.size() - 1 - first);
}

}  // namespace

void merge_conditions(Unit& unit) {
  const std::vector<Usage> usage = count_usage(unit);
  for (Function& function : unit.functions) {
    Statement* previous = nullptr;
    for (Statement& branch : function.body) {
      if (branch.kind == Kind::comment) continue;
      Statement* compare = std::exchange(previous, &branch);
      const bool if_set = branch.code == "$0 != 0u";
      if (branch.kind != Kind::flow || !(if_set || branch.code == "$0 == 0u")) continue;
      if (compare == nullptr || comparison_in(*compare).empty()) continue;
      if (branch.inputs[0].words[0].variable != compare->result ||
          usage[compare->result].reads != 1 || usage[compare->result].writes != 1) {
        continue;
      }
      branch.code = comparison_in(*compare);
      if (!if_set) branch.code = "!(" + branch.code + ")";
      branch.inputs = std::move(compare->inputs);
      for (Input& input : branch.inputs) {
        if (input.count != 0) continue;
        input = scalar(input.type, input.words[std::countr_zero(compare->lanes)]);
      }
      branch.origin = compare->origin;
      compare->lanes = 0;
    }
    std::erase_if(function.body, [](const Statement& statement) {
      return statement.is_pure() && statement.lanes == 0;
    });
  }
}

}  // namespace clferry::il::ir
