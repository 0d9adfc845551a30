#include "ir/definitions.hpp"
#include "passes/passes.hpp"

namespace clferry::il::ir {
namespace {

/// For each node, whether its value can reach memory or a branch.
std::vector<bool> find_live_nodes(const Definitions& definitions) {
  using Node = Definitions::Node;
  std::vector<bool> live(definitions.node_count());
  std::vector<Node> waiting;
  const auto reach = [&](Node node) {
    if (node == Definitions::kNone || live[node]) return;
    live[node] = true;
    waiting.push_back(node);
  };
  const auto reach_inputs = [&](std::size_t number, LaneMask computed) {
    const std::vector<Input>& inputs = definitions.statements()[number]->inputs;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      for_each_lane(inputs[i].count == 0 ? computed : kAllLanes,
                    [&](std::uint32_t lane) { reach(definitions.read_by(number, i, lane)); });
    }
  };
  for (std::size_t number = 0; number < definitions.statements().size(); ++number) {
    if (!definitions.statements()[number]->is_pure()) reach_inputs(number, kAllLanes);
  }
  while (!waiting.empty()) {
    const Node node = waiting.back();
    waiting.pop_back();
    if (definitions.is_merge(node)) {
      definitions.for_each_source(node, reach);
      continue;
    }
    reach_inputs(node / 4, 1U << node % 4);
    // A wide result cannot be assigned in halves.
    if (is_wide(definitions.statements()[node / 4]->type)) reach(node ^ 1);
  }
  return live;
}

}  // namespace

void remove_dead_lanes(Unit& unit) {
  const Definitions definitions(unit);
  const std::vector<bool> live = find_live_nodes(definitions);
  std::size_t first_node = 0;
  for (Statement* statement : definitions.statements()) {
    for_each_lane(statement->lanes, [&](std::uint32_t lane) {
      if (!live[first_node + lane]) statement->lanes &= ~(1U << lane);
    });
    if (statement->lanes == 0) statement->result = kNoVariable;
    first_node += 4;
  }
  for (Function& function : unit.functions) {
    std::erase_if(function.body, [](const Statement& statement) {
      return statement.is_pure() && statement.lanes == 0;
    });
  }
}

}  // namespace clferry::il::ir
