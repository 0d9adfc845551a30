#include "plan/stream_plan.hpp"
#include "../expectations.hpp"

namespace clferry::test {
namespace {

using detail::plan_stream;
using detail::PortShape;
using detail::StreamLimits;
using detail::StreamPlan;

constexpr std::size_t kGiB = 1024 * kMiB;
constexpr bool kHas64Bits = sizeof(std::size_t) > 4;
constexpr std::uintptr_t kFar = kHas64Bits ? 1024 * kGiB : kGiB / 2;
const StreamLimits kDiscrete{std::uint64_t{8} * kGiB, 2 * kGiB, 3 * kGiB, std::nullopt};
const StreamLimits kApu{std::uint64_t{8} * kGiB, 2 * kGiB, 3 * kGiB, detail::InPlaceRule{4096, 64}};

class LongStreamPlans : public ::testing::Test {
  void SetUp() override {
    if (!kHas64Bits) GTEST_SKIP() << "these ranges do not fit a 32-bit address space";
  }
};

PortShape input_at(std::uintptr_t address, std::size_t count, std::size_t element = 4) {
  return {false, false, element, address, count * element};
}

PortShape output_at(std::uintptr_t address, std::size_t count, std::size_t element = 4) {
  return {true, false, element, address, count * element};
}

TEST_F(LongStreamPlans, UseTheSameMemoryHoweverLongTheData) {
  const auto memory = [](std::size_t count) {
    const StreamPlan plan =
        plan_stream({{input_at(4096, count), output_at(kFar, count)}}, kDiscrete);
    return plan.slots * plan.chunk * 8;
  };
  EXPECT_EQ(memory(kGiB), memory(100 * kGiB));
  EXPECT_LE(memory(kGiB), 256 * kMiB);
}

TEST(StreamPlans, RefillEachStagedOutputFromAStagedInputOfItsOwnAndItsWidth) {
  PortShape pinned = input_at(kFar, kMiB);
  pinned.is_pinned = true;
  const StreamPlan plan =
      plan_stream({{pinned,
                    input_at(2 * kFar, kMiB, 2),
                    input_at(3 * kFar, kMiB),
                    {.is_output = true, .is_callback = true, .element_bytes = 4},
                    output_at(4 * kFar, kMiB),
                    output_at(5 * kFar, kMiB),
                    output_at(6 * kFar, kMiB, 2)}},
                  kDiscrete);
  const std::vector<std::optional<std::size_t>> expected = {{}, {}, {}, {}, 2, {}, 1};
  EXPECT_EQ(plan.refills, expected);
}

TEST_F(LongStreamPlans, NeverGrowToMeetAnUpperBound) {
  const auto chunk_under = [](std::size_t bound) {
    return plan_stream({.ports = {input_at(4096, kGiB)}, .max_chunk_elements = bound}, kDiscrete)
        .chunk;
  };
  EXPECT_EQ(chunk_under(2 * kGiB - 1), chunk_under(0));
  EXPECT_EQ(chunk_under(1000), 1000U);
}

TEST_F(LongStreamPlans, GiveUpSlotsBeforeALargeHaloShrinksTheChunk) {
  const auto plan_with = [](std::size_t halo) {
    return plan_stream({.ports = {input_at(4096, kGiB), output_at(kFar, kGiB)}, .halo = halo},
                       {kGiB, kGiB / 4, kGiB, std::nullopt});
  };
  for (const std::size_t halo : {kMiB, 3 * kMiB, 10 * kMiB, 20 * kMiB}) {
    const StreamPlan plan = plan_with(halo);
    EXPECT_GE(plan.chunk, halo) << halo;
    EXPECT_LE(plan.slots * (2 * plan.chunk + 2 * halo) * 4, kGiB) << halo;
  }
  EXPECT_GE(plan_with(3 * kMiB).chunk, 9 * kMiB);
  EXPECT_EQ(plan_with(3 * kMiB).slots, 2U);
}

TEST_F(LongStreamPlans, RefuseAHaloThatCannotFit) {
  const auto plan_in_place = [] {
    return plan_stream({.ports = {input_at(4096, kGiB), output_at(4096, kGiB)}, .halo = 30 * kMiB},
                       {kGiB, kGiB, kGiB, std::nullopt});
  };
  EXPECT_TRUE(throws(ErrorCode::out_of_memory, "a halo of 31457280 elements", plan_in_place));
}

TEST_F(LongStreamPlans, FitASmallDevice) {
  const StreamPlan plan = plan_stream({{input_at(4096, kGiB), output_at(kFar, kGiB)}},
                                      {16 * kMiB, 4 * kMiB, kGiB, std::nullopt});
  EXPECT_LE(plan.slots * plan.chunk * 8, 4 * kMiB);
  EXPECT_GE(plan.slots, 3U);
}

TEST(StreamPlans, CutAHeadThatAlignsVectorsAndATailThatSuitsTheDevice) {
  const StreamPlan plan =
      plan_stream({{input_at(4096 + 16, 1000003), output_at(kFar + 16, 1000003)}}, kApu);
  EXPECT_EQ(plan.count_at(0), 1020U);
  EXPECT_EQ(plan.count_at(1020), 975U * 1024);
  EXPECT_EQ(plan.count_at(1020 + 975 * 1024), 583U);
}

TEST(StreamPlans, AlignTheWiderRangeWhenAlignmentsDisagree) {
  EXPECT_EQ(plan_stream({{input_at(4096 + 16, kMiB, 1), output_at(kFar + 16, kMiB, 4)}}, kApu).head,
            1020U);
}

TEST(StreamPlans, KeepTheGranularityBeforeAlignment) {
  const StreamPlan plan =
      plan_stream({.ports = {input_at(4096 + 16, 100 * kMiB)}, .granularity = 768}, kApu);
  EXPECT_EQ(plan.head, 0U);
  EXPECT_EQ(plan.chunk % 768, 0U);
}

TEST(StreamPlans, NameWhatIsWrong) {
  const auto refusal = [](const std::string& text, const detail::StreamShape& shape) {
    return rejects(text, [&] { return plan_stream(shape, kDiscrete); });
  };
  EXPECT_TRUE(refusal("input 0 has 10 elements but output 0 has 9",
                      {{input_at(4096, 10), output_at(kFar, 9)}}));
  EXPECT_TRUE(refusal("output 0 overlaps input 0", {{input_at(4096, 10), output_at(4100, 10)}}));
  EXPECT_TRUE(refusal("output 1 overlaps output 0", {{output_at(4096, 10), output_at(4096, 10)}}));
  EXPECT_TRUE(refusal("no whole number", {{{false, false, 3, 4096, 10}}}));
  EXPECT_TRUE(refusal("a range or a producer", {}));
  EXPECT_TRUE(refusal("granularity is 0", {.ports = {input_at(4096, 10)}, .granularity = 0}));
  EXPECT_TRUE(refusal("below the granularity",
                      {.ports = {input_at(4096, 10)}, .granularity = 8, .max_chunk_elements = 4}));
  EXPECT_TRUE(refusal("overflows", {.ports = {{false, true, 4}}, .halo = SIZE_MAX}));
  EXPECT_TRUE(throws(ErrorCode::out_of_memory, "limit of 2 GiB",
                     [] { return plan_stream({{input_at(4096, 1, 3 * kGiB)}}, kDiscrete); }));
}

}  // namespace
}  // namespace clferry::test
