// Which idle block the pool lends for staging.

#include <clferry/engine.hpp>

#include "api/access.hpp"
#include "api/core.hpp"

#include <gtest/gtest.h>

#include <array>

namespace clferry::detail {
namespace {

class Staging : public testing::Test {
 protected:
  static constexpr std::size_t kBytes = 1 << 20;

  PinnedPool::Lease take(Direction direction, bool alternates, std::size_t bytes = kBytes) {
    const PinnedPool::StagingRequest request{.bytes = bytes,
                                             .may_grow = true,
                                             .is_download = direction == Direction::download,
                                             .alternates = alternates};
    return Access::core(engine)->pinned.try_staging(request).lease;
  }

  PinnedPool::Staging ask_for(const InputPart& wanted) {
    return Access::core(engine)->pinned.try_staging(
        {.bytes = kBytes, .alternates = true, .wanted = wanted});
  }

  /// Leaves one idle block of each direction; that of `newest` is returned last.
  void use_both(Direction newest) {
    PinnedPool::Lease up = take(Direction::upload, false);
    PinnedPool::Lease down = take(Direction::download, false);
    ASSERT_TRUE(up && down);
    filled = up.get();
    drained = down.get();
    (newest == Direction::upload ? down : up).reset();
  }

  Engine engine = Engine::open();
  const PinnedBlock* filled = nullptr;
  const PinnedBlock* drained = nullptr;
  std::array<std::byte, 2> input = {};
  InputPart part{1, input.data(), kBytes};
};

TEST_F(Staging, LoneCopyTakesTheBlockReturnedLast) {
  use_both(Direction::upload);
  EXPECT_EQ(take(Direction::upload, false).get(), filled);
  EXPECT_EQ(take(Direction::download, false).get(), filled);
}

TEST_F(Staging, PipelinedUploadTakesADrainedBlock) {
  use_both(Direction::upload);
  EXPECT_EQ(take(Direction::upload, true).get(), drained);
}

TEST_F(Staging, PipelinedDownloadTakesABlockThatTheDeviceHasRead) {
  use_both(Direction::download);
  EXPECT_EQ(take(Direction::download, true).get(), filled);
}

TEST_F(Staging, PipelineMakesDoWithItsOwnDirectionBeforeItPinsMore) {
  use_both(Direction::upload);
  const PinnedPool::Lease held = take(Direction::upload, true);
  EXPECT_EQ(take(Direction::upload, true).get(), filled);
  EXPECT_EQ(engine.statistics().pool.allocations, 2U);
}

TEST_F(Staging, RefilledBlockGoesToItsUploadOnceAndToOthersLast) {
  use_both(Direction::download);
  take(Direction::download, false)->holds = part;
  EXPECT_EQ(take(Direction::upload, true).get(), filled);
  PinnedPool::Staging staging = ask_for(part);
  EXPECT_EQ(staging.lease.get(), drained);
  EXPECT_TRUE(staging.holds_wanted);
  staging = {};
  EXPECT_FALSE(ask_for(part).holds_wanted);
}

TEST_F(Staging, RefillIsForgottenOnceAnyoneElseHasHadTheBlock) {
  for (const InputPart& other : {InputPart{2, part.start, kBytes}, InputPart{1, &input[1], kBytes},
                                 InputPart{1, part.start, kBytes - 1}}) {
    take(Direction::download, false)->holds = part;
    EXPECT_FALSE(ask_for(other).holds_wanted);
    EXPECT_FALSE(ask_for(part).holds_wanted);
  }
  take(Direction::download, false)->holds = part;
  EXPECT_EQ(engine.allocate_pinned(kBytes).as<std::byte>().size(), kBytes);
  EXPECT_FALSE(ask_for(part).holds_wanted);
  EXPECT_EQ(engine.statistics().pool.allocations, 1U);
}

TEST_F(Staging, DirectionNeverOutweighsSize) {
  use_both(Direction::download);
  const PinnedPool::Lease larger = take(Direction::upload, true, 2 * kBytes);
  ASSERT_TRUE(larger);
  EXPECT_GE(larger->bytes.size(), 2 * kBytes);
}

}  // namespace
}  // namespace clferry::detail
