#include <set>
#include <utility>

#include "passes/passes.hpp"

// Passes that steer round the faults of particular drivers in kernels with barriers.

namespace clferry::il::ir {
namespace {

/// The variables that exist before a loop, and that it both reads and assigns.
std::set<VariableId> carried_by(std::span<const Statement> loop, const std::vector<bool>& exists) {
  std::set<VariableId> read;
  for (const Statement& statement : loop) {
    for_each_read(statement, [&](const Word& word) { read.insert(word.variable); });
  }
  std::set<VariableId> carried;
  for (const Statement& statement : loop) {
    if (read.contains(statement.result) && exists[statement.result]) {
      carried.insert(statement.result);
    }
  }
  return carried;
}

constexpr Word kSignBit = constant(0x80000000);
constexpr Word kMinusOne = constant(0xBF800000);
constexpr Word kHighHalfOfMinusOne = constant(0xBFF00000);

bool can_negate(const Words& words, LaneMask lanes) {
  bool found = false;
  for_each_lane(lanes, [&](std::uint32_t lane) {
    found |=
        words[lane] == kSignBit || words[lane] == kMinusOne || words[lane] == kHighHalfOfMinusOne;
  });
  return found;
}

void negate_by_multiplying(Statement& statement) {
  if (statement.type != Type::f32 && statement.type != Type::f64) return;
  statement.code = "$0 * $1";
  statement.inputs.push_back(statement.type == Type::f32
                                 ? scalar(Type::f32, kMinusOne)
                                 : Input{Type::f64, {constant(0), kHighHalfOfMinusOne}, 2});
}

}  // namespace

/// PoCL runs the threads of a group one after another between barriers, and keeps one copy of any
/// value that it believes to be the same in all of them. It believes that of a counter which starts
/// and steps alike in all threads, even if they leave its loop at different times. An opaque start
/// seems to depend on the thread, so each thread keeps its own copy.
void guard_divergent_loops(Unit& unit) {
  std::vector<bool> exists(unit.variables.size());
  for (Function& function : unit.functions) {
    const std::span<const Statement> body = function.body;
    std::vector<Statement> guarded;
    for (std::size_t place = 0; place < body.size(); ++place) {
      const Statement& statement = body[place];
      if (statement.divergent) {
        const auto loop = body.subspan(place, closer_of(body, place) - place);
        for (const VariableId id : carried_by(loop, exists)) {
          guarded.push_back(move(id, unit.variables[id].lanes, lanes_of(id)));
          guarded.back().opaque = true;
        }
      }
      if (statement.result != kNoVariable) exists[statement.result] = true;
      guarded.push_back(statement);
    }
    function.body = std::move(guarded);
  }
}

/// PoCL 6 copies the code for each thread of a group of one or two. If a loop starts right after a
/// barrier, it then crashes or drops the loop's exit.
void separate_loops_from_barriers(Unit& unit) {
  for (Function& function : unit.functions) {
    std::vector<Statement> separated;
    for (Statement& statement : function.body) {
      if (statement.form == Form::loop) {
        separated.push_back({.kind = Kind::effect, .code = "{ volatile uint separator = 0u; }"});
      }
      separated.push_back(std::move(statement));
    }
    function.body = std::move(separated);
  }
}

/// Intel's CPU runtime takes a negated float to be the same in all threads, and keeps only one
/// thread's across a barrier. So its compiler must never see a negation, not even one that it finds
/// by itself in a product with -1 or in a change of the sign bit.
void hide_negations(Unit& unit) {
  for (Function& function : unit.functions) {
    std::vector<Statement> hidden;
    for (Statement& statement : function.body) {
      if (statement.code == "-$0") negate_by_multiplying(statement);
      for (Input& input : statement.inputs) {
        const LaneMask lanes = statement.lanes_read(input);
        if (!can_negate(input.words, lanes)) continue;
        const VariableId copy = unit.add({"value", Role::temporary, lanes, Type::u32});
        hidden.push_back(move(copy, lanes, std::exchange(input.words, lanes_of(copy))));
        hidden.back().opaque = true;
        hidden.back().origin = statement.origin;
      }
      hidden.push_back(std::move(statement));
    }
    function.body = std::move(hidden);
  }
}

}  // namespace clferry::il::ir
