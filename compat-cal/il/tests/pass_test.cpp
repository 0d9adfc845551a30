#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "passes/passes.hpp"

// Each pass alone, on a function that is built by hand.

namespace clferry::il::ir {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

constexpr VariableId kA = 0;
constexpr VariableId kB = 1;
constexpr VariableId kC = 2;

Unit unit_of(std::vector<Statement> body) {
  return {.variables = {{"a", Role::shared, kAllLanes},
                        {"b", Role::shared, kAllLanes},
                        {"c", Role::shared, kAllLanes}},
          .functions = {{.body = std::move(body)}}};
}

Statement load(VariableId result) {
  return {.code = "load()", .count = 4, .result = result, .lanes = kAllLanes};
}

Statement store(VariableId variable, std::uint8_t count = 4) {
  return {.kind = Kind::effect,
          .code = "store($0)",
          .inputs = {{Type::bits, lanes_of(variable), count}}};
}

Statement twice(VariableId result, VariableId source, Type type = Type::u32) {
  return {.code = "$0 + $0",
          .inputs = {{type, lanes_of(source)}},
          .fold = [](std::uint32_t a, std::uint32_t, std::uint32_t) { return 2 * a; },
          .type = type,
          .result = result,
          .lanes = kAllLanes};
}

Statement copy(VariableId result, VariableId source) {
  return move(result, kAllLanes, lanes_of(source));
}

Statement open_if() { return flow(Form::if_block, 1, "test()"); }
Statement end_if() { return flow(Form::end_if, 1); }
Statement open_loop() { return flow(Form::loop, 2); }
Statement exit_loop() { return flow(Form::break_jump, 2, "test()"); }
Statement end_loop() { return flow(Form::end_loop, 2); }

/// Runs a pass, and gives the statements that it leaves.
std::vector<Statement> after(void (*pass)(Unit&), std::vector<Statement> body) {
  Unit unit = unit_of(std::move(body));
  pass(unit);
  return unit.functions[0].body;
}

std::vector<LaneMask> assigned_lanes(const std::vector<Statement>& body) {
  std::vector<LaneMask> lanes;
  for (const Statement& statement : body) {
    if (statement.result != kNoVariable) lanes.push_back(statement.lanes);
  }
  return lanes;
}

Word first_read(const Statement& statement) { return statement.inputs.at(0).words[0]; }

TEST(DeadLanes, OnlyLanesThatReachAStoreRemain) {
  EXPECT_THAT(
      assigned_lanes(after(remove_dead_lanes, {load(kA), twice(kB, kA), load(kC), store(kB, 2)})),
      ElementsAre(0b0011, 0b0011));
}

TEST(DeadLanes, ACounterThatOnlyFeedsItselfGoes) {
  EXPECT_THAT(assigned_lanes(after(remove_dead_lanes, {load(kA), open_loop(), twice(kA, kA),
                                                       exit_loop(), end_loop()})),
              IsEmpty());
}

TEST(DeadLanes, AnAssignmentStaysUnlessEveryPathOverwritesIt) {
  EXPECT_EQ(
      assigned_lanes(after(remove_dead_lanes, {load(kA), open_if(), load(kA), end_if(), store(kA)}))
          .size(),
      2);
  const std::vector<Statement> both_sides = after(
      remove_dead_lanes,
      {load(kA), open_if(), load(kA), flow(Form::else_block, 1), load(kA), end_if(), store(kA)});
  EXPECT_EQ(both_sides.front().form, Form::if_block);
}

TEST(DeadLanes, TheNextPassOfALoopKeepsAValueAlive) {
  EXPECT_EQ(assigned_lanes(after(remove_dead_lanes, {load(kA), open_loop(), store(kA), exit_loop(),
                                                     load(kA), end_loop()}))
                .size(),
            2);
}

TEST(SplitVariables, AReusedRegisterBecomesTwoVariables) {
  const auto body = after(split_variables, {load(kA), store(kA), load(kA), store(kA)});
  EXPECT_NE(body[0].result, body[2].result);
  EXPECT_EQ(first_read(body[1]).variable, body[0].result);
  EXPECT_EQ(first_read(body[3]).variable, body[2].result);
}

TEST(SplitVariables, AssignmentsThatOneReadSeesStayTogether) {
  const auto body = after(split_variables, {load(kA), open_if(), load(kA), end_if(), store(kA)});
  EXPECT_EQ(body[0].result, body[2].result);
  EXPECT_EQ(first_read(body[4]).variable, body[0].result);
}

TEST(Copies, AChainIsReadAtItsStart) {
  const auto body = after(propagate_copies, {load(kA), copy(kB, kA), copy(kC, kB), store(kC)});
  EXPECT_EQ(first_read(body.back()).variable, kA);
}

TEST(Copies, NotOnceTheOriginalMayHaveChanged) {
  EXPECT_EQ(first_read(after(propagate_copies, {copy(kB, kA), load(kA), store(kB)})[2]).variable,
            kB);
  EXPECT_EQ(first_read(after(propagate_copies,
                             {copy(kB, kA), open_loop(), store(kB), load(kA), end_loop()})[2])
                .variable,
            kB);
}

TEST(Copies, NotFromABranchThatMayNotHaveRun) {
  const auto body =
      after(propagate_copies, {open_if(), copy(kB, kA), store(kB), end_if(), store(kB)});
  EXPECT_EQ(first_read(body[2]).variable, kA);
  EXPECT_EQ(first_read(body[4]).variable, kB);
}

TEST(Copies, CarryConstantsThroughArithmetic) {
  const auto body = after(propagate_copies, {move(kA, kAllLanes, all(constant(3))), twice(kB, kA),
                                             twice(kC, kB), store(kC)});
  EXPECT_EQ(first_read(body.back()), constant(12));
}

TEST(Constants, IntegersAreFoldedLaneByLane) {
  Statement shift{
      .code = "$0 >> $1",
      .inputs = {{Type::i32, {constant(0x80000000), constant(64)}}, {Type::u32, all(constant(35))}},
      .fold = folder_for("ishr"),
      .result = kA,
      .lanes = 0b0011};
  Statement partly_known = shift;
  partly_known.inputs[0].words[1] = {kB, 0};
  fold_constants(shift);
  fold_constants(partly_known);
  EXPECT_EQ(shift.kind, Kind::move);
  EXPECT_EQ(shift.inputs[0].words[0], constant(0xF0000000));
  EXPECT_EQ(shift.inputs[0].words[1], constant(8));
  EXPECT_EQ(partly_known.kind, Kind::compute);
  EXPECT_EQ(folder_for("add"), nullptr);
}

TEST(Conditions, AComparisonJoinsItsBranchUnlessItsMaskIsRead) {
  const Statement compare{.code = "il_mask$n($0 < $1)",
                          .inputs = {{Type::u32, lanes_of(kA)}, {Type::u32, lanes_of(kB)}},
                          .result = kC,
                          .lanes = 0b0100};
  Statement branch = flow(Form::if_block, 1, "$0 == 0u");
  branch.inputs = {scalar(Type::u32, {kC, 2})};
  const auto merged = after(merge_conditions, {compare, branch, end_if()});
  EXPECT_EQ(merged[0].code, "!($0 < $1)");
  EXPECT_EQ(first_read(merged[0]), (Word{kA, 2}));
  EXPECT_EQ(after(merge_conditions, {compare, branch, store(kC), end_if()})[1].code, "$0 == 0u");
}

TEST(Types, FollowArithmeticThroughMovesInBothDirections) {
  Unit unit = unit_of({load(kA), copy(kB, kA), twice(kC, kB, Type::f32), store(kC)});
  infer_types(unit);
  for (const Variable& variable : unit.variables) EXPECT_EQ(variable.type, Type::f32);
}

TEST(Types, LoadedBitsThatMayBeStoredAreNeverFloats) {
  Unit unit = unit_of({load(kA), open_if(), twice(kA, kA, Type::f32), end_if(), store(kA)});
  infer_types(unit);
  EXPECT_EQ(unit.variables[kA].type, Type::u32);
  EXPECT_TRUE(unit.functions[0].body[0].opaque);
  EXPECT_FALSE(unit.functions[0].body[2].opaque);
}

TEST(Types, APairIsADoubleOnlyWhileItsHalvesStayTogether) {
  const auto type_of_copy = [](const Words& words) {
    Unit unit =
        unit_of({{.code = "1.0", .type = Type::f64, .count = 2, .result = kA, .lanes = 0b0011},
                 move(kB, 0b0011, words),
                 store(kB, 2)});
    unit.variables[kA].lanes = unit.variables[kB].lanes = 0b0011;
    infer_types(unit);
    return unit.variables[kB].type;
  };
  EXPECT_EQ(type_of_copy(lanes_of(kA)), Type::f64);
  EXPECT_EQ(type_of_copy({{{kA, 1}, {kA, 0}}}), Type::u32);
}

TEST(DivergentLoops, OnlyWhatALoopCarriesIsMadeOpaque) {
  std::vector<Statement> body{load(kA),      load(kB),  open_loop(), twice(kA, kA),
                              twice(kC, kB), store(kC), end_loop()};
  EXPECT_EQ(after(guard_divergent_loops, body).size(), body.size());
  body[2].divergent = true;
  const auto guarded = after(guard_divergent_loops, body);
  ASSERT_EQ(guarded.size(), body.size() + 1);
  EXPECT_TRUE(guarded[2].opaque);
  EXPECT_EQ(guarded[2].result, kA);
}

TEST(Negations, BecomeProductsWithAnOpaqueMinusOne) {
  Statement negation = twice(kB, kA, Type::f32);
  negation.code = "-$0";
  const auto body = after(hide_negations, {negation, twice(kC, kA, Type::f32)});
  ASSERT_EQ(body.size(), 3);
  EXPECT_TRUE(body[0].opaque);
  EXPECT_EQ(first_read(body[0]), constant(std::bit_cast<std::uint32_t>(-1.0F)));
  EXPECT_EQ(body[1].code, "$0 * $1");
  EXPECT_EQ(body[1].inputs.at(1).words[0].variable, body[0].result);
}

TEST(LockStep, NoBarrierRemainsInsideABranch) {
  const auto body = after([](Unit& unit) { run_in_lock_step(unit, std::nullopt); },
                          {open_if(), load(kA), {.kind = Kind::barrier}, store(kA), end_if()});
  int depth = 0;
  std::vector<int> depths;
  for (const Statement& statement : body) {
    depth += statement.form == Form::if_block ? 1 : statement.form == Form::end_if ? -1 : 0;
    if (statement.kind == Kind::barrier || statement.code == "load()" ||
        statement.code == "store($0)") {
      depths.push_back(depth);
    }
  }
  EXPECT_THAT(depths, ElementsAre(1, 0, 1));
}

TEST(Declarations, StandInTheInnermostBlockThatHoldsEveryUse) {
  const Unit unit = unit_of({open_loop(), load(kA), open_if(), twice(kB, kA),
                             flow(Form::else_block, 1), load(kB), end_if(), store(kB), end_loop()});
  const Scoping scoping = place_declarations(unit, unit.functions[0], count_usage(unit));
  EXPECT_EQ(scoping.uses[1], Scoping::Use::declares);
  EXPECT_EQ(scoping.uses[3], Scoping::Use::assigns);
  EXPECT_THAT(scoping.cleared, ElementsAre(std::pair(2, kB)));
}

}  // namespace
}  // namespace clferry::il::ir
