// Which idle block the pool lends for staging.

#include <clferry/engine.hpp>

#include "access.hpp"
#include "core.hpp"

#include <gtest/gtest.h>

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

TEST_F(Staging, DirectionNeverOutweighsSize) {
  use_both(Direction::download);
  const PinnedPool::Lease larger = take(Direction::upload, true, 2 * kBytes);
  ASSERT_TRUE(larger);
  EXPECT_GE(larger->bytes.size(), 2 * kBytes);
}

}  // namespace
}  // namespace clferry::detail
