// The arithmetic behind the figures of transfer_overlap and `clferry trace`.

#include "../trace/analysis.hpp"

#include <support/timeline.hpp>

#include <gtest/gtest.h>

namespace clferry::support {
namespace {

Timeline timeline_of(std::initializer_list<Bar> bars) {
  Timeline timeline;
  for (const Bar& bar : bars) timeline.add(bar);
  return timeline;
}

TEST(Timeline, CountsNoMomentTwice) {
  const Timeline timeline = timeline_of({{Category::upload, 0, 4},
                                         {Category::upload, 1, 2},
                                         {Category::kernel, 3, 6},
                                         {Category::upload, 8, 9}});

  EXPECT_EQ(timeline.busy_seconds(Category::upload), 5);
  EXPECT_EQ(timeline.busy_seconds(Category::upload, 3, 8.5), 1.5);
  EXPECT_EQ(timeline.all_gaps_seconds(), 2);
}

TEST(Timeline, OverlapIsTheShareHiddenBehindTheBusiestCategory) {
  const auto with_upload_at = [](double start) {
    return timeline_of({{Category::callback, 0, 9},
                        {Category::kernel, 0, 4},
                        {Category::upload, start, start + 2}})
        .overlap();
  };

  EXPECT_EQ(with_upload_at(4), 0.0);
  EXPECT_EQ(with_upload_at(3), 0.5);
  EXPECT_EQ(with_upload_at(1), 1.0);
  EXPECT_EQ(with_upload_at(1000), 0.0);
}

TEST(Timeline, AKernelAloneHasNothingToHide) {
  EXPECT_EQ(timeline_of({{Category::kernel, 0, 4}}).overlap(), std::nullopt);
}

TEST(Timeline, KeepsTheLongestGapsWithTheBarsAroundThem) {
  const Timeline timeline = timeline_of({{Category::kernel, 0, 5, "long"},
                                         {Category::upload, 1, 2, "inside"},
                                         {Category::upload, 8, 9, "a"},
                                         {Category::upload, 10, 11, "b"},
                                         {Category::callback, 11, 15},
                                         {Category::upload, 15, 16, "c"},
                                         {Category::upload, 18, 19, "d"}});
  std::string gaps;
  for (const Gap& gap : timeline.longest_gaps()) gaps += gap.after + "-" + gap.before + " ";
  EXPECT_EQ(gaps, "b-c long-a c-d ");
}

TEST(Timeline, MergesManyBarsWithoutChangingItsFigures) {
  Timeline timeline;
  for (int step = 0; step < 100'000; ++step) {
    timeline.add({Category::kernel, step * 8.0, step * 8.0 + 4});
    timeline.add({Category::upload, step * 8.0 + 3, step * 8.0 + 5});
  }
  EXPECT_LE(timeline.segments(Category::kernel).size(), 4096U);
  EXPECT_NEAR(timeline.busy_seconds(Category::kernel), 400'000, 1e-3);
  EXPECT_NEAR(timeline.busy_seconds(Category::upload, 100'000, 200'000), 25'000, 10);
  EXPECT_NEAR(timeline.overlap().value_or(0), 0.5, 1e-9);
}

TEST(Timeline, HasACategoryForEveryKindOfActivity) {
  using Kind = Activity::Kind;
  for (const Kind kind :
       {Kind::upload, Kind::kernel, Kind::download, Kind::device_copy, Kind::host_copy}) {
    EXPECT_EQ(to_string(category_of(kind)), to_string(kind));
  }
}

TEST(TraceAnalysis, SortsWithinItsWindowAndCountsWhatComesLater) {
  const auto late_events_with = [](std::size_t window) {
    trace::Analysis analysis({}, window);
    for (const double start : {0, 20, 30, 40, 10})
      analysis.add({.start_us = start, .duration_us = 5});
    analysis.finish();
    EXPECT_EQ(analysis.engines().at(0).totals.at(static_cast<std::size_t>(Category::kernel)).events,
              5U);
    return analysis.late_events();
  };
  EXPECT_EQ(late_events_with(3), 0U);
  EXPECT_EQ(late_events_with(2), 1U);
}

TEST(TraceAnalysis, KeepsOnlySoManyEnginesAndNames) {
  trace::Analysis analysis;
  for (int index = 0; index < 10'000; ++index) {
    const std::string name = std::to_string(index);
    analysis.add({.engine = index, .name = name, .start_us = index * 1.0, .duration_us = 1});
  }
  analysis.finish();
  ASSERT_EQ(analysis.engines().size(), 33U);
  const trace::EngineWork& others = analysis.engines().back();
  EXPECT_EQ(others.totals.at(static_cast<std::size_t>(Category::kernel)).events, 10'000U - 32);
  EXPECT_LE(others.by_name.size(), 4097U);
}

}  // namespace
}  // namespace clferry::support
