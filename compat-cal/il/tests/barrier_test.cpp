#include <gtest/gtest.h>

#include "translated.hpp"

// That there are enough barriers is shown by running kernels. These show that there are few.

namespace clferry::il::test {
namespace {

constexpr std::string_view kLoad = "lds_load_id(0) r1, r0\n";
constexpr std::string_view kStore = "lds_store_id(0) r0, r1\n";

std::string compute_kernel(std::initializer_list<std::string_view> parts) {
  std::string il = "il_cs\ndcl_lds_id(0) 64\ndcl_cb cb0[1]\n";
  for (const std::string_view part : parts) il += part;
  return translated(il + "end");
}

std::size_t barriers(const std::string& kernel) { return occurrences(kernel, " barrier("); }
bool in_lock_step(const std::string& kernel) { return occurrences(kernel, "resume_at") != 0; }

TEST(Barriers, StandOnlyBetweenAccessesWhoseOrderMatters) {
  EXPECT_EQ(barriers(compute_kernel({kLoad, kLoad})), 0);
  EXPECT_EQ(barriers(compute_kernel({kStore, kLoad, kLoad})), 1);
  EXPECT_EQ(barriers(compute_kernel({kStore, "fence_threads_lds\n", kLoad})), 1);
  EXPECT_EQ(barriers(compute_kernel({kStore, "fence_lds\n", kLoad, kStore})), 2);
  EXPECT_EQ(barriers(compute_kernel({"lds_add_id(0) r0, r1\nlds_add_id(0) r1, r0\n"})), 0);
  EXPECT_EQ(barriers(compute_kernel({"lds_inc_id(0) r0, r1\nlds_inc_id(0) r1, r0\n"})), 1);
  EXPECT_EQ(barriers(compute_kernel({"lds_add_id(0) r0, r1\nlds_max_id(0) r1, r0\n"})), 1);
}

TEST(Barriers, GuardAnOverwriteOnlyOnAPathThatAllThreadsTake) {
  constexpr std::string_view kRead = "mov r1, g[vTid.x]\n";
  constexpr std::string_view kWrite = "mov g[r0.x], r1\n";
  EXPECT_EQ(barriers(compute_kernel({kRead, kRead, kWrite, kWrite})), 1);
  EXPECT_EQ(barriers(compute_kernel({kRead, "fence_threads\n", kWrite})), 1);
  EXPECT_EQ(barriers(compute_kernel({kWrite, kRead})), 0);
  EXPECT_EQ(barriers(compute_kernel({"iadd g[vTid.x], g[vTid.x], r0\n"})), 0);
  EXPECT_EQ(barriers(compute_kernel({"dcl_raw_uav_id(0)\nuav_raw_load_id(0) r1, r0\n", kWrite})),
            0);
  EXPECT_EQ(barriers(compute_kernel({"ret_logicalz vTid\n", kRead, kWrite})), 0);
  EXPECT_EQ(barriers(compute_kernel({"if_logicalz vTid\n", kRead, kWrite, "endif\n"})), 0);
  const std::string around = compute_kernel({kRead, "if_logicalz vTid\n", kWrite, "endif\n"});
  EXPECT_EQ(barriers(around), 1);
  EXPECT_FALSE(in_lock_step(around));
}

TEST(Barriers, APixelShaderHasNoneEvenWithAFence) {
  EXPECT_EQ(barriers(translated("il_ps\nmov g[0], v0\nfence_threads\nmov o0, g[1]\nend")), 0);
}

TEST(Barriers, StayOutsideADivergentLoopThatOnlyReads) {
  const std::string kernel =
      compute_kernel({kStore, "whileloop\nbreak_logicalz vTid\n", kLoad, "endloop\n"});
  EXPECT_EQ(barriers(kernel), 1);
  EXPECT_FALSE(in_lock_step(kernel));
}

TEST(Barriers, ALoopThatAllThreadsLeaveTogetherStaysPlain) {
  const auto loop_until = [](std::string_view limit) {
    return compute_kernel({"whileloop\nmov r9, vTid\n", kStore, "iadd r2.xy, r2, cb0[0].x1\n",
                           "iadd r2.y, r2, vTid\nige r9.x, r2.x, ", limit,
                           "\nbreak_logicalnz r9\nfence_threads\n", kLoad,
                           "endloop\nret_logicalz vTid\nmov g[0], r1\n"});
  };
  EXPECT_FALSE(in_lock_step(loop_until("cb0[0].y")));
  EXPECT_FALSE(in_lock_step(loop_until("vThreadGrpId.x")));
  EXPECT_TRUE(in_lock_step(loop_until("vAbsTid.x")));
  EXPECT_TRUE(in_lock_step(loop_until("r2.y")));
  EXPECT_TRUE(in_lock_step(loop_until("r1.x")));
  EXPECT_TRUE(in_lock_step(loop_until("cb0[vTid.x].x")));
}

TEST(Barriers, DivergenceSpreadsThroughBranches) {
  EXPECT_TRUE(
      in_lock_step(compute_kernel({"if_logicalz vTid\nmov r2, cb0[0]\nendif\n",
                                   "whileloop\nfence_threads\nbreak_logicalz r2\nendloop\n"})));
  const auto after_loop = [](std::string_view limit) {
    return compute_kernel({"whileloop\nmov r2, cb0[0]\nswitch r3\ncase 0\nbreak_logicalz vTid\n",
                           "endswitch\nif_logicalz ", limit, "\nbreak\nendif\nendloop\n",
                           "whileloop\nfence_threads\nbreak_logicalz r2\nendloop\n"});
  };
  EXPECT_FALSE(in_lock_step(after_loop("r3")));
  EXPECT_TRUE(in_lock_step(after_loop("vTid")));
  EXPECT_TRUE(in_lock_step(compute_kernel({"ret_logicalz vTid\nfence_threads\n"})));
}

}  // namespace
}  // namespace clferry::il::test
