// The arithmetic behind transfer_overlap's figures.

#include "../transfer_overlap/timeline.hpp"

#include <gtest/gtest.h>

namespace overlap {
namespace {

TEST(Timeline, CountsNoMomentTwice) {
  const Timeline timeline = {
      10, {{Lane::upload, 0, 4}, {Lane::upload, 1, 2}, {Lane::kernel, 3, 6}, {Lane::upload, 8, 9}}};

  EXPECT_EQ(timeline.busy_seconds(Lane::upload), 5);
  EXPECT_EQ(timeline.busy_seconds(std::nullopt), 7);
  EXPECT_EQ(timeline.busy_seconds(Lane::upload, 3, 8.5), 1.5);
}

TEST(Timeline, OverlapIsTheShareHiddenBehindTheBusiestLane) {
  const auto with_upload_at = [](double start) {
    return Timeline{6, {{Lane::kernel, 0, 4}, {Lane::upload, start, start + 2}}}.overlap();
  };

  EXPECT_EQ(with_upload_at(4), 0.0);
  EXPECT_EQ(with_upload_at(3), 0.5);
  EXPECT_EQ(with_upload_at(1), 1.0);
}

TEST(Timeline, AKernelAloneHasNothingToHide) {
  EXPECT_EQ((Timeline{4, {{Lane::kernel, 0, 4}}}.overlap()), std::nullopt);
}

}  // namespace
}  // namespace overlap
