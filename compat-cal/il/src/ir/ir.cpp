#include "ir/ir.hpp"

#include <algorithm>
#include <cmath>

namespace clferry::il::ir {

std::vector<Usage> count_usage(const Unit& unit) {
  std::vector<Usage> usage(unit.variables.size());
  for (const Function& function : unit.functions) {
    for (const Statement& statement : function.body) {
      if (statement.result != kNoVariable) ++usage[statement.result].writes;
      for (const Input& input : statement.inputs) {
        VariableId previous = kNoVariable;
        for_each_lane(statement.lanes_read(input), [&](std::uint32_t lane) {
          const Word word = input.words[lane];
          if (!word.is_constant() && word.variable != previous) ++usage[word.variable].reads;
          previous = word.variable;
        });
      }
    }
  }
  return usage;
}

bool is_ordinary_float(std::uint32_t bits) {
  return bits == 0 || std::isnormal(std::bit_cast<float>(bits));
}

bool is_ordinary_double(std::uint32_t low, std::uint32_t high) {
  return (low | high) == 0 || std::isnormal(std::bit_cast<double>(std::uint64_t{high} << 32 | low));
}

}  // namespace clferry::il::ir
