#include "ir/definitions.hpp"

#include <algorithm>
#include <utility>

// One walk down the code builds the graph, as for SSA form. The code after an unconditional jump
// counts as reachable, which can only add edges.

namespace clferry::il::ir {

Definitions::Definitions(Unit& unit)
    : variables_(unit.variables), current_(4 * unit.variables.size(), kNone) {
  for (Function& function : unit.functions) {
    for (Statement& statement : function.body) statements_.push_back(&statement);
  }
  for (std::size_t place = 0; place < current_.size(); ++place) {
    if (variables_[place / 4].role == Role::port) current_[place] = add_merge();
  }
  std::size_t number = 0;
  for (const Function& function : unit.functions) {
    for (std::size_t place = 0; place < function.body.size(); ++place) {
      const Statement& statement = function.body[place];
      visit(statement, number++);
      if (opens_block(statement.form)) open(function.body, place);
      if (divides_block(statement.form)) divide(statement.form);
      if (closes_block(statement.form)) close(statement.form);
      if (is_jump(statement.form)) jump(statement);
    }
    for (const std::size_t place : std::exchange(changes_, {})) current_[place] = kNone;
  }
}

std::size_t Definitions::Block::index_of(std::size_t place) const {
  return std::lower_bound(written.begin(), written.end(), place) - written.begin();
}

Definitions::Node Definitions::add_merge() {
  first_edge_.push_back(kNone);
  return static_cast<Node>(node_count() - 1);
}

void Definitions::connect(Node source, Node merge) {
  if (source == kNone) return;
  std::uint32_t& first = first_edge_[merge - first_merge()];
  edges_.push_back({source, first});
  first = static_cast<std::uint32_t>(edges_.size() - 1);
}

void Definitions::assign(std::size_t place, Node node) {
  current_[place] = node;
  changes_.push_back(place);
}

void Definitions::visit(const Statement& statement, std::size_t number) {
  first_input_.push_back(static_cast<std::uint32_t>(reads_.size()));
  for (const Input& input : statement.inputs) {
    std::array<Node, 4> nodes{kNone, kNone, kNone, kNone};
    for_each_lane(statement.lanes_read(input), [&](std::uint32_t lane) {
      if (!input.words[lane].is_constant()) nodes[lane] = current_[input.words[lane].place()];
    });
    reads_.push_back(nodes);
  }
  for_each_lane(statement.lanes, [&](std::uint32_t lane) {
    const auto node = static_cast<Node>(4 * number + lane);
    const std::size_t place = Word{statement.result, lane}.place();
    if (variables_[statement.result].role == Role::port) return connect(node, current_[place]);
    assign(place, node);
  });
}

/// After the first path, only what has changed since the previous one needs an edge. That keeps the
/// graph small where a block has many jumps.
void Definitions::arrive(const Block& block, Junction& junction) {
  if (junction.merges.empty()) {
    for (const std::size_t place : block.written) {
      junction.merges.push_back(add_merge());
      connect(current_[place], junction.merges.back());
    }
  } else {
    for (const std::size_t place : std::span(changes_).subspan(junction.changes_seen)) {
      connect(current_[place], junction.merges[block.index_of(place)]);
    }
  }
  junction.changes_seen = changes_.size();
}

void Definitions::leave(const Block& block, const Junction& junction) {
  for (std::size_t i = 0; i < junction.merges.size(); ++i) {
    assign(block.written[i], junction.merges[i]);
  }
}

void Definitions::open(std::span<const Statement> body, std::size_t place) {
  const Form form = body[place].form;
  Block& block = open_.emplace_back(Block{body[place].block});
  for (const Statement& inner : body.subspan(place, closer_of(body, place) - place)) {
    if (inner.result == kNoVariable || variables_[inner.result].role == Role::port) continue;
    for_each_lane(inner.lanes, [&](std::uint32_t lane) {
      block.written.push_back(Word{inner.result, lane}.place());
    });
  }
  std::sort(block.written.begin(), block.written.end());
  block.written.erase(std::unique(block.written.begin(), block.written.end()), block.written.end());
  for (const std::size_t lane : block.written) block.at_entry.push_back(current_[lane]);
  block.can_be_skipped = form == Form::if_block || form == Form::switch_block;
  block.changes_at_label = changes_.size();
  if (form != Form::loop) return;
  arrive(block, block.head);
  leave(block, block.head);
}

/// An `else` is reached only from the head of its block, and a label from the case above it too.
void Definitions::divide(Form form) {
  Block& block = open_.back();
  if (form == Form::else_block) arrive(block, block.end);
  if (form != Form::case_label) block.can_be_skipped = false;
  std::vector changed(changes_.begin() + block.changes_at_label, changes_.end());
  std::sort(changed.begin(), changed.end());
  changed.erase(std::unique(changed.begin(), changed.end()), changed.end());
  for (const std::size_t place : changed) {
    Node node = block.at_entry[block.index_of(place)];
    if (form != Form::else_block) {
      const Node merge = add_merge();
      connect(node, merge);
      connect(current_[place], merge);
      node = merge;
    }
    assign(place, node);
  }
  block.changes_at_label = changes_.size();
}

void Definitions::close(Form form) {
  Block& block = open_.back();
  arrive(block, form == Form::end_loop ? block.head : block.end);
  if (block.can_be_skipped) {
    for (std::size_t i = 0; i < block.written.size(); ++i) {
      connect(block.at_entry[i], block.end.merges[i]);
    }
  }
  leave(block, block.end);
  open_.pop_back();
}

void Definitions::jump(const Statement& statement) {
  Block& target = *std::find_if(open_.rbegin(), open_.rend(),
                                [&](const Block& block) { return block.id == statement.block; });
  arrive(target, statement.form == Form::continue_jump ? target.head : target.end);
}

}  // namespace clferry::il::ir
