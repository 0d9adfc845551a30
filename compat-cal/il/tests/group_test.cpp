#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <numeric>

#include "device.hpp"

namespace clferry::il::test {
namespace {

/// Runs `groups` groups, and gives what each thread left in r0.
Words results_of(const std::string& il, std::uint32_t threads, std::uint32_t groups = 1) {
  return run({.il = "il_cs_2_0\ndcl_num_thread_per_group " + std::to_string(threads) +
                    "\ndcl_literal l0, 0, 1, 2, 4\ncall 0\nmov g[vaTid.x], r0\nendmain\nfunc 0\n" +
                    il + "\nend",
              .bound = {{"g[]", words(Words(4 * threads * groups))}},
              .launch = {.group_count = {groups, 1, 1}}})
      .at("g[]")
      .as();
}

template <typename Expected>
Words for_each_thread(std::uint32_t threads, Expected expected) {
  Words all;
  for (std::uint32_t thread = 0; thread < threads; ++thread) {
    const Words lanes = expected(thread);
    all.insert(all.end(), lanes.begin(), lanes.end());
  }
  return all;
}

TEST(Groups, AWavefrontReversesItsBuffersInPlaceWithNoFence) {
  Words rising(4 * 64);
  std::iota(rising.begin(), rising.end(), 0);
  auto bound = run({.il = R"(il_cs_2_0
                             dcl_num_thread_per_group 64
                             dcl_raw_uav_id(0)
                             dcl_literal l0, 63, 16, 0, 0
                             ixor r0.x, vTid.x, l0.x
                             call 1
                             mov g[r0.x], r1
                             umul r2.x, vTid.x, l0.y
                             uav_raw_load_id(0) r1, r2.x
                             umul r2.x, r0.x, l0.y
                             if_logicalnz l0.x
                               uav_raw_store_id(0) mem, r2.x, r1
                             endif
                             endmain
                             func 1
                             mov r1, g[vTid.x]
                             ret
                             end)",
                    .bound = {{"g[]", words(rising)}, {"uav0", words(rising)}}});
  const Words reversed = for_each_thread(64, [](std::uint32_t thread) {
    const std::uint32_t first = 4 * (63 - thread);
    return Words{first, first + 1, first + 2, first + 3};
  });
  EXPECT_EQ(bound["g[]"].as(), reversed);
  EXPECT_EQ(bound["uav0"].as(), reversed);
}

TEST(Groups, ALoadPrecedesAStoreUnderAnotherNameOfItsResource) {
  Words rising(64);
  std::iota(rising.begin(), rising.end(), 0);
  for (const auto& [name, load] :
       {std::pair("uav1", "dcl_raw_uav_id(1)\nuav_raw_load_id(1) r2, r1.y"),
        {"i0", "dcl_resource_id(0)_type(1d,unnorm)\nload_resource(0) r2, r1.x"},
        {"i0",
         "dcl_resource_id(0)_type(1d,unnorm)\nutof r1, r1\nsample_resource(0)_sampler(0) r2, "
         "r1.x"}}) {
    const std::string il = std::string(R"(il_cs_2_0
        dcl_num_thread_per_group 64
        dcl_raw_uav_id(0)
        dcl_literal l0, 63, 4, 0, 0
        umul r0.x, vTid.x, l0.y
        ixor r1.x, vTid.x, l0.x
        umul r1.y, r1.x, l0.y
        )") + load + "\nuav_raw_store_id(0) mem.x, r0.x, r2\nend";
    auto bound = run({.il = il, .bound = {{"uav0", words(rising)}}, .aliases = {{name, "uav0"}}});
    EXPECT_EQ(bound["uav0"].as(), Words(rising.rbegin(), rising.rend())) << load;
  }
}

TEST(Groups, EachThreadKeepsItsOwnLoopCounterAcrossABarrier) {
  const Words results = results_of(R"(
      dcl_indexed_temp_array x0[1]
      dcl_literal l1, 3, 0, 0, 0
      mov r1.x, vTid.x
      whileloop
        udiv r1.x, r1.x, l1.x
        iadd r2.x, r2.x, l0.y
        iadd x0[0].x, x0[0].x, l0.y
        break_logicalz r1.x
      endloop
      fence_threads
      mov r0.xy, r2.x
      mov r0.zw, x0[0].x)",
                                   64);
  EXPECT_EQ(results, for_each_thread(64, [](std::uint32_t t) {
              return Words(4, t < 3 ? 1 : t < 9 ? 2 : t < 27 ? 3 : 4);
            }));
}

TEST(Groups, ALoopMayFollowABarrierInATinyGroup) {
  const Words results = results_of(R"(
      mov r1, l0.w
      fence_threads
      whileloop
        mov g[r1.x + 100], r1
        udiv r1.x, r1.x, g[0].x
        iadd r0, r0, l0.y
        break_logicalnz r1.x
      endloop)",
                                   2);
  EXPECT_EQ(results, Words(8, 1));
}

TEST(Groups, ANegatedValueCrossesABarrier) {
  const Words results = results_of(R"(
      itof r1, vTid.x
      ftoi r0.x, r1_neg(x)
      f2d r2, r1.x
      d2f r0.y, r2_neg(y)
      mov r0.z, r1_neg(z)
      mul_ieee r0.w, r1, r1.1_neg(w)
      fence_threads)",
                                   64);
  EXPECT_EQ(results, for_each_thread(64, [](std::uint32_t t) {
              const std::uint32_t negated = bits(-static_cast<float>(t));
              return Words{0U - t, negated, negated, negated};
            }));
}

TEST(Groups, LdsAtomicsThatDoNotCommuteKeepTheirOrder) {
  for (const char* pair : {"lds_mskor_id(0) r1.x, l1.y, l1.z\nlds_mskor_id(0) r2.x, l1.y, l1.w",
                           "lds_cmp_id(0) r1.x, l0.x, l1.z\nlds_cmp_id(0) r2.x, l1.z, l1.w",
                           "lds_rsub_id(0) r1.x, l1.z\nlds_rsub_id(0) r2.x, l2.x"}) {
    const Words results = results_of(std::string(R"(
        dcl_lds_id(0) 256
        dcl_literal l1, 128, 255, 100, 200
        dcl_literal l2, 300, 0, 0, 0
        umul r1.x, vTid.x, l0.w
        ixor r2.x, r1.x, l1.x
        lds_store_id(0) r1.x, l0.x
        )") + pair + "\nlds_load_id(0) r0, r1.x",
                                     64);
    EXPECT_EQ(results, Words(4 * 64, 200)) << pair;
  }
}

TEST(Groups, EachThreadHasItsOwnPrivateUav) {
  const Words results = results_of(R"(
      dcl_typeless_uav_id(8)_stride(4)_length(16)_access(private)
      uav_raw_store_id(8) mem.x, l0.w, vaTid.x
      fence_threads_memory
      uav_raw_load_id(8) r0, l0.x)",
                                   64, 2);
  EXPECT_EQ(results, for_each_thread(128, [](std::uint32_t t) { return Words{0, t, 0, 0}; }));
}

// Oclgrind's device has exactly 32 KiB, so there the next two fail if the kernel takes any more.

TEST(Groups, ADivergentLoopWithBarriersMayUseAllOfLds) {
  const Words results = results_of(R"(
      dcl_lds_id(0) 32768
      umul r1.x, vTid.x, l0.w
      lds_store_id(0) r1.x, l0.w
      mov r2.x, vTid.x
      whileloop
        lds_load_id(0) r3.x, l0.x
        iadd r3.x, r3.x, l0.y
        lds_store_id(0) r1.x, r3.x
        ushr r2.x, r2.x, l0.z
        break_logicalz r2.x
      endloop
      lds_load_id(0) r0, r1.x)",
                                   64);
  EXPECT_EQ(results, for_each_thread(64, [](std::uint32_t t) { return Words(4, t < 4 ? 5 : 6); }));
}

TEST(Groups, ALoadedValueOutlivesTheMemoryThatItCameFrom) {
  const Words results = results_of(R"(
      dcl_lds_id(0) 256
      dcl_literal l1, 2, 4, 1000, 0
      ishl r1.x, vTid.x, l1.x
      ixor r1.y, r1.x, l1.y
      lds_store_id(0) r1.x, vTid.x
      fence_threads_lds
      lds_load_id(0) r2.x, r1.y
      fence_threads_lds
      lds_store_id(0) r1.x, l1.z
      fence_threads_lds
      lds_load_id(0) r2.y, r1.y
      iadd r0, r2.x, r2.y)",
                                   64);
  EXPECT_EQ(results, for_each_thread(64, [](std::uint32_t t) { return Words(4, (t ^ 1) + 1000); }));
}

TEST(Groups, NeighbourExchangeMayUseAllOfLds) {
  const Words results = results_of(R"(
      dcl_lds_size_per_thread 64
      dcl_literal l1, 0, 100, 200, 300
      iadd r1, vTid.x, l1
      lds_write_vec mem, r1
      lds_read_vec_neighborExch r4000, vTid.x0
      mov r0, r4000)",
                                   128);
  EXPECT_EQ(results, for_each_thread(128, [](std::uint32_t t) {
              const std::uint32_t first = t / 4 * 4 + t % 4 * 100;
              return Words{first, first + 1, first + 2, first + 3};
            }));
}

TEST(Groups, ThreadIdsInThreeDimensions) {
  const Size3 size{4, 3, 2};
  const Size3 count{2, 2, 3};
  const Words ids = run({.il = R"(il_cs_2_0
                                  dcl_max_thread_per_group 32
                                  dcl_literal l0, 4, 0, 0, 0
                                  umul r0.x, vAbsTidFlat.w, l0.x
                                  mov g[r0.x], vAbsTid
                                  mov g[r0.x + 1], vTidInGrp
                                  mov g[r0.x + 2], vThreadGrpID
                                  mov g[r0.x + 3].xy, vTidInGrpFlat
                                  mov g[r0.x + 3].zw, vThreadGrpIdFlat0
                                  end)",
                         .bound = {{"g[]", words(Words(16 * 24 * 12))}},
                         .launch = {.group_size = size, .group_count = count}})
                        .at("g[]")
                        .as();
  EXPECT_EQ(ids, for_each_thread(24 * 12, [](std::uint32_t flat) {
              const std::uint32_t t = flat % 24;
              const std::uint32_t g = flat / 24;
              const Size3 in{t % 4, t / 4 % 3, t / 12};
              const Size3 of{g % 2, g / 2 % 2, g / 4};
              return Words{4 * of[0] + in[0],
                           3 * of[1] + in[1],
                           2 * of[2] + in[2],
                           0,  //
                           in[0],
                           in[1],
                           in[2],
                           0,  //
                           of[0],
                           of[1],
                           of[2],
                           0,  //
                           t,
                           t,
                           g,
                           g};
            }));
}

TEST(Groups, OwnedLdsNeedsNoFenceWithinAWavefront) {
  const Words results = results_of(R"(
      dcl_lds_size_per_thread 8
      dcl_lds_sharing_mode _wavefrontRel
      dcl_literal l1, 63, 100, 200, 300
      iadd r1, vaTid.x, l1.0yzw
      ixor r2.x, vTid.x, l1.x
      mov r2.y, l0.w
      lds_write_vec_lOffset(4) mem, r1
      lds_read_vec r1, r2.xy
      lds_write_vec_lOffset(4) mem.x_z_, r1
      fence_lds
      lds_read_vec r0, r2.xy)",
                                   64, 2);
  EXPECT_EQ(results, for_each_thread(128, [](std::uint32_t t) {
              return Words{t, (t ^ 63) + 100, t + 200, (t ^ 63) + 300};
            }));
}

TEST(Groups, NeighbourExchangeTransposesFourThreads) {
  const Words results = results_of(R"(
      dcl_lds_size_per_thread 4
      dcl_literal l1, 0, 100, 200, 300
      dcl_literal l2, 5, 63, 0, 0
      iadd r1, vTid.x, l1
      lds_write_vec mem, r1
      umul r0.x, vTid.x, l2.x
      iand r0.x0, r0.x, l2.y
      lds_read_vec_neighborExch r0, r0.xy)",
                                   64);
  EXPECT_EQ(results, for_each_thread(64, [](std::uint32_t t) {
              Words lanes;
              for (std::uint32_t c = 0; c < 4; ++c)
                lanes.push_back((t / 4 * 4 + c) * 5 % 64 + t % 4 * 100);
              return lanes;
            }));
}

TEST(Groups, WavefrontsCanShareOneBlock) {
  const Words results = results_of(R"(
      dcl_lds_size_per_thread 4
      dcl_lds_sharing_mode _wavefrontAbs
      dcl_literal l1, 64, 63, 0, 0
      uge r1.x, vTid.x, l1.x
      if_logicalnz r1.x
        lds_write_vec mem, vTid
      endif
      fence_threads_lds
      iand r1.x0, vTid.x, l1.y
      lds_read_vec r0, r1.xy)",
                                   128);
  EXPECT_EQ(results, for_each_thread(128, [](std::uint32_t t) { return Words(4, 64 + t % 64); }));
}

TEST(Groups, AReductionInADivergentLoopNeedsNoFence) {
  const Words results = results_of(R"(
      dcl_lds_id(1) 256
      dcl_literal l1, 128, 0, 0, 0
      umul r1.x, vTid.x, l0.w
      lds_store_id(1) r1.x, vaTid.x
      mov r2.x, l1.x
      whileloop
        uge r3.x, r1.x, r2.x
        break_logicalnz r3.x
        iadd r3.x, r1.x, r2.x
        lds_load_id(1) r4.x, r3.x
        lds_load_id(1) r4.y, r1.x
        iadd r4.x, r4.x, r4.y
        lds_store_id(1) r1.x, r4.x
        ushr r2.x, r2.x, l0.y
        ult r3.x, r2.x, l0.w
        break_logicalnz r3.x
      endloop
      lds_load_id(1) r0, l0.x)",
                                   64, 2);
  EXPECT_EQ(results, for_each_thread(128, [](std::uint32_t t) {
              return Words(4, t < 64 ? 2016 : 2016 + 64 * 64);
            }));
}

TEST(Groups, ThreadsThatReturnEarlyDoNotStrandABarrier) {
  const Words results = results_of(R"(
      dcl_lds_id(0) 400
      dcl_literal l1, 100, 99, 0, 0
      uge r1.x, vTid.x, l1.x
      ret_logicalnz r1.x
      umul r1.x, vTid.x, l0.w
      lds_store_id(0) r1.x, vTid.x
      fence_threads_lds
      iadd r1.x, l1.y, vTid.x_neg(xyzw)
      umul r1.x, r1.x, l0.w
      lds_load_id(0) r0, r1.x)",
                                   128);
  EXPECT_EQ(results,
            for_each_thread(128, [](std::uint32_t t) { return Words(4, t < 100 ? 99 - t : 0); }));
}

TEST(Groups, AMemoryFenceOrdersAWavefront) {
  const Words results = results_of(R"(
      dcl_literal l1, 63, 0, 0, 0
      mov g[vTid.x], vTid
      fence_memory
      ixor r1.x, vTid.x, l1.x
      mov r0, g[r1.x]
      fence_memory)",
                                   64);
  EXPECT_EQ(results, for_each_thread(64, [](std::uint32_t t) { return Words(4, t ^ 63); }));
}

TEST(Groups, AtomicsLoseNoUpdate) {
  auto bound = run({.il = R"(il_cs_2_0
                             dcl_num_thread_per_group 128
                             dcl_raw_uav_id(3)
                             dcl_lds_id(0) 4
                             dcl_literal l0, 0, 4, 8, 12
                             dcl_literal l1, 1, 1000, 16, 0
                             if_logicalz vTid.x
                               lds_store_id(0) l0.x, l0.x
                             endif
                             fence_threads_lds
                             lds_inc_id(0) l0.x, l1.y
                             uav_add_id(3) l0.x, vaTid.x
                             uav_uinc_id(3) l0.y, l1.y
                             uav_read_add_id(3) r0.x, l0.z, l1.x
                             umad r0.x, r0.x, l0.y, l1.z
                             uav_raw_store_id(3) mem.x, r0.x, vaTid.x
                             fence_threads_lds
                             lds_load_id(0) r1.x, l0.x
                             uav_umax_id(3) l0.w, r1.x
                             end)",
                    .bound = {{"uav3", words(Words(4 + 512))}},
                    .launch = {.group_count = {4, 1, 1}}});
  Words results = bound["uav3"].as();
  std::sort(results.begin() + 4, results.end());
  Words expected{511 * 256, 512, 512, 128};
  expected.resize(4 + 512);
  std::iota(expected.begin() + 4, expected.end(), 0);
  EXPECT_EQ(results, expected);
}

}  // namespace
}  // namespace clferry::il::test
