#pragma once

#include <span>
#include <vector>

#include "ir/ir.hpp"

namespace clferry::il::ir {

/// Which assignments each read can see.
///
/// Statements are numbered through all functions in order. Node `4 * statement + lane` is that
/// assignment of that lane. Every later node is a merge, which stands for any of its sources: there
/// is one where paths of control meet, and one for each lane of a port.
class Definitions {
 public:
  using Node = std::uint32_t;
  static constexpr Node kNone = ~0U;  ///< What a given variable, or unreachable code, reads.

  explicit Definitions(Unit& unit);

  [[nodiscard]] std::span<Statement* const> statements() const { return statements_; }
  [[nodiscard]] std::size_t node_count() const { return first_merge() + first_edge_.size(); }
  [[nodiscard]] bool is_merge(Node node) const { return node >= first_merge(); }

  /// What one word of one input of a statement reads.
  [[nodiscard]] Node read_by(std::size_t statement, std::size_t input, std::size_t lane) const {
    return reads_[first_input_[statement] + input][lane];
  }

  template <typename Visit>
  void for_each_source(Node merge, Visit visit) const {
    for (auto at = first_edge_[merge - first_merge()]; at != kNone; at = edges_[at].next) {
      visit(edges_[at].source);
    }
  }

 private:
  struct Edge {
    Node source;
    std::uint32_t next;
  };

  /// A point where paths meet: the head of a loop, or the end of a block.
  struct Junction {
    std::vector<Node> merges{};  ///< Parallel to `Block::written`. Empty until a path arrives.
    std::size_t changes_seen = 0;
  };

  struct Block {
    std::uint32_t id;
    std::vector<std::size_t> written{};  ///< The lanes that it assigns, by `Word::place`, sorted.
    std::vector<Node> at_entry{};        ///< Parallel to `written`.
    bool can_be_skipped = false;
    std::size_t changes_at_label = 0;
    Junction head{};
    Junction end{};

    [[nodiscard]] std::size_t index_of(std::size_t place) const;
  };

  [[nodiscard]] std::size_t first_merge() const { return 4 * statements_.size(); }
  Node add_merge();
  void connect(Node source, Node merge);
  void assign(std::size_t place, Node node);
  void arrive(const Block& block, Junction& junction);
  void leave(const Block& block, const Junction& junction);
  void open(std::span<const Statement> body, std::size_t place);
  void divide(Form form);
  void close(Form form);
  void jump(const Statement& statement);
  void visit(const Statement& statement, std::size_t number);

  const std::vector<Variable>& variables_;
  std::vector<Statement*> statements_;
  std::vector<std::uint32_t> first_input_;
  std::vector<std::array<Node, 4>> reads_;
  std::vector<std::uint32_t> first_edge_;
  std::vector<Edge> edges_;

  std::vector<Node> current_;         ///< For each lane, what a read would see here.
  std::vector<std::size_t> changes_;  ///< The lanes whose `current_` has changed, in order.
  std::vector<Block> open_;
};

}  // namespace clferry::il::ir
