#include <numeric>

#include "ir/definitions.hpp"
#include "passes/passes.hpp"

namespace clferry::il::ir {
namespace {

using Node = Definitions::Node;

/// Sets of nodes that must share a variable: the lanes of one assignment, and the sources of a
/// merge that something reads. Compilers call such a set a web.
class Webs {
 public:
  explicit Webs(const Definitions& definitions)
      : definitions_(definitions), parent_(definitions.node_count()), joined_(parent_.size()) {
    std::iota(parent_.begin(), parent_.end(), 0);
    for (Node node = 0; node < 4 * definitions.statements().size(); ++node) {
      parent_[node] = node / 4 * 4;
    }
    for (std::size_t number = 0; number < definitions.statements().size(); ++number) {
      for (std::size_t i = 0; i < definitions.statements()[number]->inputs.size(); ++i) {
        for (std::size_t lane = 0; lane < 4; ++lane) join(definitions.read_by(number, i, lane));
      }
    }
  }

  Node root_of(Node node) {
    while (parent_[node] != node) node = parent_[node] = parent_[parent_[node]];
    return node;
  }

 private:
  void join(Node read) {
    if (read == Definitions::kNone || !definitions_.is_merge(read)) return;
    for (waiting_.push_back(read); !waiting_.empty();) {
      const Node merge = waiting_.back();
      waiting_.pop_back();
      if (joined_[merge]) continue;
      joined_[merge] = true;
      definitions_.for_each_source(merge, [&](Node source) {
        parent_[root_of(source)] = root_of(merge);
        if (definitions_.is_merge(source)) waiting_.push_back(source);
      });
    }
  }

  const Definitions& definitions_;
  std::vector<Node> parent_;
  std::vector<bool> joined_;
  std::vector<Node> waiting_;
};

}  // namespace

void split_variables(Unit& unit) {
  const Definitions definitions(unit);
  Webs webs(definitions);
  for (Variable& variable : unit.variables) {
    if (variable.role != Role::given) variable.lanes = 0;
  }
  std::vector<bool> taken(unit.variables.size());  // The first web of a variable keeps its number.
  std::vector<VariableId> by_root(definitions.node_count(), kNoVariable);
  const auto variable_for = [&](VariableId old, Node node) {
    const Role role = unit.variables[old].role;
    if (role == Role::given || role == Role::port) return old;
    VariableId& chosen = by_root[webs.root_of(node)];
    if (chosen == kNoVariable)
      chosen = taken[old] ? unit.add({unit.variables[old].name, role}) : old;
    taken[old] = true;
    return chosen;
  };
  for (Node number = 0; number < definitions.statements().size(); ++number) {
    Statement& statement = *definitions.statements()[number];
    for (std::size_t i = 0; i < statement.inputs.size(); ++i) {
      for_each_lane(statement.lanes_read(statement.inputs[i]), [&](std::uint32_t lane) {
        Word& word = statement.inputs[i].words[lane];
        if (word.is_constant() || unit.variables[word.variable].role == Role::given) return;
        const Node node = definitions.read_by(number, i, lane);
        if (node == Definitions::kNone) {
          word = constant(0);
          return;
        }
        word.variable = variable_for(word.variable, node);
        unit.variables[word.variable].lanes |= 1U << word.value;
      });
    }
    if (statement.result == kNoVariable) continue;
    statement.result = variable_for(statement.result, 4 * number);
    unit.variables[statement.result].lanes |= statement.lanes;
  }
}

}  // namespace clferry::il::ir
