// The staging ring and the budget of pinned memory, each made alone over an engine's driver.

#include "api/access.hpp"
#include "api/core.hpp"
#include "expectations.hpp"

#include <set>

namespace clferry::detail {
namespace {

using test::kKiB;
using test::kMiB;

class Staging : public testing::Test {
 protected:
  std::shared_ptr<PinnedPool> pool_under(std::size_t limit_bytes) {
    return PinnedPool::create(Access::core(engine)->driver_memory, budget, limit_bytes,
                              {LogLevel::error});
  }

  static StagingBuffer take(StagingRing& ring, Direction direction, std::size_t bytes,
                            bool is_first = false) {
    return ring.take({direction, bytes, is_first, /*may_pin=*/true}).buffer;
  }

  Engine engine = Engine::open();
  PinnedBudget budget{8 * kMiB};
  const Tuning tuning{.ring_blocks = 4, .block_bytes = kMiB};
};

TEST_F(Staging, NeverLendsBytesThatAreInUseWhateverEndsFirst) {
  const auto pool = pool_under(8 * kMiB);
  StagingRing ring(*pool, tuning);
  const StagingBuffer whole = take(ring, Direction::upload, kMiB);
  EXPECT_NE(take(ring, Direction::upload, 64 * kKiB).block, whole.block);
  EXPECT_NE(take(ring, Direction::upload, 64 * kKiB).block, whole.block);
}

TEST_F(Staging, GoesRoundAllOfItsBlocksEvenForShortCopies) {
  const auto pool = pool_under(8 * kMiB);
  StagingRing ring(*pool, tuning);
  ring.pin_all();
  std::set<const PinnedBlock*> used;
  for (int copy = 0; copy < 4; ++copy)
    used.insert(take(ring, Direction::download, 256 * kKiB).block.get());
  EXPECT_EQ(used.size(), 4U);
}

TEST_F(Staging, ALargeCopyStarvesNoOtherEvenUnderATightCap) {
  for (const Direction other : {Direction::upload, Direction::download}) {
    const auto pool = pool_under(4 * kMiB);
    StagingRing ring(*pool, tuning);
    std::vector<StagingBuffer> large(4);
    for (StagingBuffer& piece : large) piece = take(ring, Direction::upload, kMiB);
    EXPECT_FALSE(take(ring, other, kMiB, /*is_first=*/true).block);
    large.pop_back();
    EXPECT_FALSE(take(ring, Direction::upload, kMiB).block);
    EXPECT_TRUE(take(ring, other, kMiB, /*is_first=*/true).block);
  }
}

TEST_F(Staging, PoolsShareOneBudgetAndGiveUpIdleBlocksToEachOther) {
  const auto first = pool_under(8 * kMiB);
  const auto second = pool_under(8 * kMiB);
  PinnedLease held = first->pin_staging(6 * kMiB);
  EXPECT_TRUE(test::throws(ErrorCode::out_of_memory, "engines together",
                           [&] { return second->pin_staging(4 * kMiB); }));
  held.reset();
  EXPECT_TRUE(second->pin_staging(4 * kMiB));
  EXPECT_EQ(first->statistics().held_bytes, 0U);
}

}  // namespace
}  // namespace clferry::detail
