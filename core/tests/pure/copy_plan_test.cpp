#include "plan/copy_plan.hpp"
#include "../expectations.hpp"

namespace clferry::test {
namespace {

using detail::CopyFacts;
using detail::CopyLoop;
using detail::CopyPlan;
using detail::Direction;
using detail::Method;

class CopyPlans : public testing::Test {
 protected:
  CopyPlans() { quirks.staging_beats_driver = true; }

  /// The planner never looks behind a `cl_mem` or a host address.
  CopyFacts copy(Direction direction, const Extent& extent) {
    const detail::Endpoint on_host{.host = &host_, .pitches = detail::packed(extent)};
    const detail::Endpoint on_device{.memory = reinterpret_cast<cl_mem>(&buffer_),
                                     .pitches = detail::packed(extent)};
    if (direction == Direction::upload) return {.shape = {on_device, on_host, extent}};
    return {.shape = {on_host, on_device, extent}};
  }
  CopyFacts upload(std::size_t bytes) { return copy(Direction::upload, {bytes}); }
  CopyFacts download(std::size_t bytes) { return copy(Direction::download, {bytes}); }

  [[nodiscard]] CopyPlan plan(const CopyFacts& facts) const {
    return detail::plan_copy(facts, quirks, tuning);
  }
  [[nodiscard]] Path path(const CopyFacts& facts) const { return plan(facts).route.path; }

  static CopyFacts with(CopyFacts facts, bool CopyFacts::*fact) {
    facts.*fact = true;
    return facts;
  }

  detail::Quirks quirks;
  detail::Tuning tuning = detail::tune({.usable_cpus = 16, .cache_bytes = 2 * kMiB}, {});

 private:
  std::byte host_ = {};
  std::uint64_t buffer_ = 0;
};

TEST_F(CopyPlans, FollowTheKindOfMemoryAndTheSize) {
  EXPECT_EQ(path(upload(4 * kKiB)), Path::driver);
  EXPECT_EQ(path(upload(64 * kMiB)), Path::staged);
  EXPECT_EQ(path(with(upload(64 * kMiB), &CopyFacts::host_is_pinned)), Path::pinned);
  EXPECT_EQ(path(with(upload(64 * kMiB), &CopyFacts::memory_is_shared)), Path::driver);
  EXPECT_EQ(path(with(upload(64 * kMiB), &CopyFacts::staging_was_refused)), Path::driver);
}

TEST_F(CopyPlans, LeaveOrdinaryMemoryToTheDriverWhenAskedButNotPinnedMemory) {
  CopyFacts facts = upload(64 * kMiB);
  facts.mode = PathMode::driver;
  EXPECT_EQ(path(facts), Path::driver);
  EXPECT_EQ(path(with(facts, &CopyFacts::host_is_pinned)), Path::pinned);
}

TEST_F(CopyPlans, BlockForASmallCopyUnlessOthersWentUnawaited) {
  const CopyFacts small = with(upload(4 * kKiB), &CopyFacts::may_block);
  EXPECT_EQ(plan(upload(4 * kKiB)).method, Method::pieces);
  EXPECT_EQ(plan(small).method, Method::blocking);
  EXPECT_EQ(plan(with(small, &CopyFacts::follows_unawaited_copies)).method, Method::batched);

  const CopyFacts read =
      with(with(download(4 * kKiB), &CopyFacts::may_block), &CopyFacts::follows_unawaited_copies);
  EXPECT_EQ(plan(read).method, Method::blocking);
  EXPECT_EQ(plan(with(read, &CopyFacts::host_is_pinned)).method, Method::batched);
}

TEST_F(CopyPlans, DoNotWakeTheThreadsForAMebibyteOrTwo) {
  const auto after_idle = [this](const CopyFacts& facts) {
    return path(with(with(facts, &CopyFacts::may_block), &CopyFacts::copy_threads_sleep));
  };
  EXPECT_EQ(path(upload(kMiB)), Path::staged);
  EXPECT_EQ(after_idle(upload(kMiB)), Path::driver);
  EXPECT_EQ(after_idle(upload(2 * kMiB)), Path::staged);
  EXPECT_EQ(after_idle(download(2 * kMiB)), Path::driver);
  EXPECT_EQ(after_idle(download(2 * kMiB + 1)), Path::staged);
}

TEST_F(CopyPlans, PinOnTheWayOfAFirstCopyOnlyIfItIsLongEnoughToPay) {
  const CopyPlan first = plan(with(upload(64 * kMiB), &CopyFacts::ring_is_unused));
  EXPECT_EQ(first.route.path, Path::driver);
  EXPECT_TRUE(first.pins_ring_afterwards);
  EXPECT_EQ(path(with(upload(256 * kMiB), &CopyFacts::ring_is_unused)), Path::staged);
}

TEST_F(CopyPlans, TimeThePathsOnOtherDriversAndOnFewCores) {
  EXPECT_FALSE(plan(upload(64 * kMiB)).is_timed);
  tuning = detail::tune({.usable_cpus = 2}, {});
  EXPECT_TRUE(plan(upload(64 * kMiB)).is_timed);
  tuning = detail::tune({.usable_cpus = 16}, {});
  quirks.staging_beats_driver = false;
  CopyFacts facts = upload(64 * kMiB);
  EXPECT_TRUE(plan(facts).is_timed);
  facts.timings.is_busy = true;
  EXPECT_FALSE(plan(facts).is_timed);
}

TEST_F(CopyPlans, KeepTheWinnerOnceTheLoserHasHadItsChances) {
  quirks.staging_beats_driver = false;
  const auto after = [this](detail::PathTimings timings) {
    CopyFacts facts = upload(64 * kMiB);
    facts.timings = timings;
    return std::pair(path(facts), plan(facts).is_timed);
  };
  EXPECT_EQ(after({.staged = {1, 10}}), std::pair(Path::driver, true));
  EXPECT_EQ(after({.staged = {1, 10}, .driver = {1, 30}}), std::pair(Path::staged, true));
  EXPECT_EQ(after({.staged = {2, 10}, .driver = {1, 30}}), std::pair(Path::driver, false));
  EXPECT_EQ(after({.staged = {1, 30}, .driver = {2, 10}}), std::pair(Path::staged, false));
  EXPECT_EQ(after({.staged = {1, 30}, .driver = {2, 25}}), std::pair(Path::driver, true));
  EXPECT_EQ(after({.staged = {1, 30}, .driver = {3, 25}}), std::pair(Path::staged, false));
}

TEST_F(CopyPlans, FlipLargePinnedBottomUpRowsOnTheDeviceAndStageOthers) {
  CopyFacts facts = copy(Direction::upload, {4096, 2048});
  facts.shape.source.pitches.row = -4096;
  facts.kernel_can_copy = true;
  EXPECT_EQ(path(facts), Path::staged);
  facts.host_is_pinned = true;
  EXPECT_EQ(plan(facts).method, Method::flipped_through_scratch);
  facts.kernel_can_copy = false;
  EXPECT_EQ(path(facts), Path::staged);
}

TEST_F(CopyPlans, SteerRoundEachDriversTroubleWithRectangles) {
  CopyFacts facts = copy(Direction::upload, {1000, 100});
  facts.shape.destination.pitches.row = 1001;
  facts.shape.destination.buffer_bytes = 99 * 1001 + 1000;
  EXPECT_EQ(plan(facts).method, Method::pieces);
  quirks.rect_pitch_multiple = 4;
  EXPECT_EQ(plan(facts).method, Method::through_scratch);
  quirks.rect_needs_whole_pitches = true;
  EXPECT_EQ(plan(facts).method, Method::last_row_apart);
}

TEST_F(CopyPlans, UseSmallPiecesOnlyWhereCpuAndLinkCannotOverlap) {
  const auto piece = [this](const CopyFacts& facts, std::size_t done_bytes) {
    return detail::next_piece_bytes(facts, plan(facts), done_bytes);
  };
  constexpr std::size_t kBytes = 1024 * kMiB;
  EXPECT_LT(piece(upload(kBytes), 0), kMiB);
  EXPECT_EQ(piece(upload(kBytes), kBytes / 2), tuning.block_bytes);
  EXPECT_EQ(piece(download(kBytes), 0), tuning.block_bytes);
  EXPECT_LT(piece(download(kBytes), kBytes - kMiB), kMiB);
}

TEST_F(CopyPlans, FillThroughTheCacheOnlyWhereLaterPiecesEvictTheBuffer) {
  const auto loop = [this](Direction direction, std::size_t row_bytes, std::size_t margin_bytes) {
    return detail::choose_loop(direction, {row_bytes, 1024}, margin_bytes, tuning);
  };
  EXPECT_EQ(loop(Direction::upload, kMiB, 500 * kMiB), CopyLoop::cached);
  EXPECT_EQ(loop(Direction::upload, kMiB, kMiB), CopyLoop::streaming);
  EXPECT_EQ(loop(Direction::download, kMiB, 500 * kMiB), CopyLoop::streaming);
  EXPECT_EQ(loop(Direction::upload, 100, 0), CopyLoop::plain);
  tuning = detail::tune({.usable_cpus = 4}, {});
  EXPECT_EQ(loop(Direction::upload, kMiB, 500 * kMiB), CopyLoop::streaming);
}

TEST(SizeClasses, AreWholePagesAndWasteAnEighthAtMost) {
  for (std::size_t bytes = 1; bytes < 64UL * 1024 * kMiB; bytes += bytes / 3 + 1) {
    const std::size_t capacity = detail::size_class(bytes);
    ASSERT_GE(capacity, bytes);
    ASSERT_EQ(capacity % 4096, 0U);
    ASSERT_LE(capacity - bytes, std::max<std::size_t>(bytes / 8, 4095));
    ASSERT_EQ(detail::size_class(capacity), capacity);
  }
  EXPECT_EQ(detail::size_class(SIZE_MAX), SIZE_MAX);
}

}  // namespace
}  // namespace clferry::test
