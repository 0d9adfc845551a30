#include "passes/passes.hpp"

namespace clferry::il::ir {
namespace {

/// Walks down a function and remembers, for each lane, the word of which it is a copy.
class CopyPropagator {
 public:
  explicit CopyPropagator(const Unit& unit) : unit_(unit), lanes_(4 * unit.variables.size()) {}

  void run(std::span<Statement> body) {
    const std::size_t outermost = copied_.size();
    for (std::size_t place = 0; place < body.size(); ++place) {
      Statement& statement = body[place];
      const Form form = statement.form;
      for_each_read(statement, [&](Word& word) { word = original_of(word); });
      fold_constants(statement);
      record(statement);
      // What a part of a block has copied does not hold on the paths that go round that part.
      if (divides_block(form) || closes_block(form)) forget_since(open_.back());
      if (closes_block(form)) open_.pop_back();
      if (opens_block(form)) open_.push_back(copied_.size());
      if (form != Form::loop) continue;
      // The second pass of a loop sees everything that the first has assigned.
      for (const Statement& inner : body.subspan(place, closer_of(body, place) - place)) {
        overwrite(inner);
      }
    }
    forget_since(outermost);
  }

 private:
  struct Lane {
    std::optional<Word> copy_of{};
    std::size_t assigned_at = 0;
  };

  [[nodiscard]] Word original_of(Word word) const {
    const Lane& lane = lanes_[word.place()];
    if (!lane.copy_of) return word;
    const bool unchanged =
        lane.copy_of->is_constant() || lanes_[lane.copy_of->place()].assigned_at < lane.assigned_at;
    return unchanged ? *lane.copy_of : word;
  }

  void overwrite(const Statement& statement) {
    ++time_;
    for_each_lane(statement.lanes, [&](std::uint32_t lane) {
      lanes_[Word{statement.result, lane}.place()] = {std::nullopt, time_};
    });
  }

  void record(Statement& statement) {
    if (!statement.is_copy() || unit_.variables[statement.result].role == Role::port) {
      return overwrite(statement);
    }
    const Words& words = statement.inputs[0].words;
    for_each_lane(statement.lanes, [&](std::uint32_t lane) {
      if (words[lane] == Word{statement.result, lane}) statement.lanes &= ~(1U << lane);
    });
    overwrite(statement);
    for_each_lane(statement.lanes, [&](std::uint32_t lane) {
      copied_.push_back(Word{statement.result, lane}.place());
      lanes_[copied_.back()].copy_of = words[lane];
    });
  }

  void forget_since(std::size_t count) {
    for (; copied_.size() > count; copied_.pop_back()) lanes_[copied_.back()].copy_of.reset();
  }

  const Unit& unit_;
  std::vector<Lane> lanes_;          ///< By `Word::place`.
  std::vector<std::size_t> copied_;  ///< The lanes that were made copies, in order.
  std::vector<std::size_t> open_;    ///< For each open block, the size of `copied_` at its start.
  std::size_t time_ = 0;
};

}  // namespace

void propagate_copies(Unit& unit) {
  CopyPropagator propagator(unit);
  for (Function& function : unit.functions) propagator.run(function.body);
}

}  // namespace clferry::il::ir
