#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "translated.hpp"

// How a translation reads.

namespace clferry::il::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

constexpr std::string_view kRowSums = R"(; Sums a row.
il_ps_2_0
dcl_resource_id(0)_type(2d,unnorm)
dcl_cb cb0[1]
dcl_literal l0, 0, 1, 1.0, 0
mov r0, l0.x  ; the sum
mov r1.xy, vWinCoord0.xy
mov r2.x, l0.x
whileloop
  ; One texel a pass.
  uge r2.y, r2.x, cb0[0].x
  break_logicalnz r2.y
  sample_resource(0)_sampler(0) r3, r1.xy
  mad_ieee r0, r3, cb0[0].y, r0
  add r1.x, r1.x, l0.z
  iadd r2.x, r2.x, l0.y
endloop
mov o0, r0
end)";

TEST(Printing, ALoopReadsAsAPersonWouldWriteIt) {
  EXPECT_THAT(translated(kRowSums, {.comments = true}), HasSubstr(R"(
  // Sums a row.
  float4 r0 = (float4)(0.0f);  // the sum
  float r1_x = vWinCoord.x;
  uint r2_x = 0u;
  for (;;) {
    // One texel a pass.
    if (r2_x >= cb0_0.x) break;
    const float4 r3 = as_float4(il_sample_2d_float32_4(i0, i0_shape, r1_x, vWinCoord.y));
    r0 = r3 * as_float(cb0_0.y) + r0;
    r1_x = r1_x + 1.0f;
    r2_x = r2_x + 1u;
  }
)"));
}

TEST(Printing, OnlyTheHelpersInUseAppear) {
  const std::string kernel = translated("il_ps\nmul o0.xy, v0, v0\nudiv r0, r0, r0\nend");
  EXPECT_EQ(occurrences(kernel, "static "), 2);
  EXPECT_THAT(kernel, HasSubstr("static float2 il_mul2("));
}

TEST(Printing, AFunctionHasTheRegistersThatItNeedsAsParametersAndResults) {
  const std::string kernel = translated(R"(il_ps
      mov r1, g[0]
      call 7
      call 7
      iadd g[0], r1, r2
      endmain
      func 7
      iadd r3, r1, g[1]
      ixor r1, r3, r1
      inot r2, r3
      end)");
  EXPECT_THAT(kernel, HasSubstr("typedef struct {\n  uint4 r1;\n  uint4 r2;\n} il_results_7;"));
  EXPECT_THAT(kernel, HasSubstr("il_function_7(uint4 r1, global uint* g, uint g_words) {"));
  EXPECT_THAT(kernel, HasSubstr("call2 = il_function_7(call1.r1, g, g_words);"));
}

TEST(Printing, AFunctionWithABarrierOrADiscardIsInlined) {
  EXPECT_THAT(translated("il_cs\ncall 1\nendmain\nfunc 1\nfence_threads\nend"),
              Not(HasSubstr("il_function")));
  EXPECT_THAT(translated("il_ps\ncall 1\nendmain\nfunc 1\nkill v0\nend"),
              Not(HasSubstr("il_function")));
}

TEST(Printing, ACommentCannotBecomeCode) {
  const std::string kernel = translated(
      "il_ps ; splice \\ \nmov o0, v0 ; trigraph ?\?/\n/* two\n#include <lines> */ ; caf\xC3\xA9 "
      "\x01 il_mul\nend",
      {.name = "k", .comments = true});
  EXPECT_THAT(kernel, HasSubstr("  // splice\n"));
  EXPECT_THAT(kernel, HasSubstr("// trigraph ?? /\n"));
  EXPECT_THAT(kernel, HasSubstr("  // two\n  // #include <lines>\n  // caf? ? il_mul\n"));
  EXPECT_THAT(kernel, Not(HasSubstr("k_mul")));
}

TEST(Printing, ANameIsThePrefixOfEverythingAtFileScope) {
  const std::string kernel = translated(kRowSums, {.name = "row_sums"});
  EXPECT_THAT(kernel, HasSubstr("kernel void row_sums("));
  EXPECT_EQ(occurrences(kernel, "il_"), 0);
  for (const char* name : {"", "2d", "a-b", "main", "float4", "exp2", "kernel", "__x"}) {
    EXPECT_THROW((void)translated(kRowSums, {.name = name}), std::invalid_argument) << name;
  }
}

TEST(Printing, TheHeaderGivesThePixelGroupOfALargeDomain) {
  EXPECT_THAT(translated(kRowSums), HasSubstr("work-groups of 4 x 32."));
  EXPECT_THAT(translated("il_ps\nmov o0, v0\nend"), HasSubstr("work-groups of 64 x 4."));
}

}  // namespace
}  // namespace clferry::il::test
