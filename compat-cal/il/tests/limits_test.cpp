#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "translated.hpp"

namespace clferry::il::test {
namespace {

using ::testing::HasSubstr;

/// Each function, or macro, uses the next `calls` times.
std::string call_chain(std::size_t depth, std::size_t calls, bool macros) {
  const auto call = [&](std::size_t number) {
    const std::string label = std::to_string(number);
    return macros ? "mcall(" + label + ")(),()\n" : "call " + label + "\n";
  };
  std::string text = "il_ps\n" + call(1);
  for (std::size_t level = 1; level <= depth; ++level) {
    text.append(macros ? "mdef(" : "func ").append(std::to_string(level)) += macros ? ")\n" : "\n";
    text.append(repeated(call(level + 1), level < depth ? calls : 0)) += macros ? "mend\n" : "";
  }
  return text + "end";
}

TEST(Limits, TextSize) {
  std::string text = "il_ps\nend\n;";
  text.resize(kMaxTextBytes, 'x');
  EXPECT_EQ(verdict(text), "compiles");
  EXPECT_EQ(verdict(text + "x"), "1:1: the text may have 16 MiB");
}

TEST(Limits, Statements) {
  EXPECT_EQ(verdict("il_ps\n" + repeated("nop\n", 250'000) + "end"),
            "250001:1: a program may have 250000 statements: 'nop'");
}

TEST(Limits, Nesting) {
  const auto nested = [](std::size_t depth) {
    return "il_ps\n" + repeated("ifnz r0\n", depth) + repeated("endif\n", depth) + "end";
  };
  EXPECT_EQ(verdict(nested(200)), "compiles");
  EXPECT_EQ(verdict(nested(201)), "202:1: blocks and calls may nest 200 deep: 'ifnz'");
}

TEST(Limits, CallDepth) {
  for (const bool macros : {false, true}) {
    EXPECT_EQ(verdict(call_chain(32, 1, macros)), "compiles");
    EXPECT_THAT(verdict(call_chain(33, 1, macros)), HasSubstr("calls may nest 32 deep"));
  }
}

TEST(Limits, ExponentialExpansionIsRefusedAtTheOutermostCall) {
  for (const bool macros : {false, true}) {
    EXPECT_THAT(verdict(call_chain(30, 4, macros)),
                HasSubstr("2:1: calls and macros expand to over 250000 instructions"));
  }
}

TEST(Limits, ALongWordIsQuotedInPart) {
  EXPECT_EQ(verdict("il_ps\n" + repeated("a_", 50'000)),
            "2:1: unknown instruction: '" + repeated("a_", 30) + "...'");
}

TEST(Limits, TheKernelGrowsLinearly) {
  const auto size_with = [](std::size_t loops) {
    return translated("il_cs\ndcl_lds_id(0) 64\n" +
                      repeated("whileloop\nlds_read_add_id(0) r0, r0, vTid\nret_logicalz r0\n"
                               "break_logicalz r0.y\nendloop\n",
                               loops) +
                      "end")
        .size();
  };
  EXPECT_GT(size_with(1000), 8 * size_with(100));
  EXPECT_LT(size_with(1000), 11 * size_with(100));
}

}  // namespace
}  // namespace clferry::il::test
