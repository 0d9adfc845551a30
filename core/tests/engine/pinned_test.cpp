#include "fixture.hpp"

#include <algorithm>

namespace clferry::test {
namespace {

class Pinned : public EngineTest {
 protected:
  void SetUp() override { SKIP_WITHOUT_PINNED_MEMORY(); }
};

TEST_F(Pinned, MemoryIsRecognisedByAddress) {
  const Words words = pattern(kMiB / 4);
  const PinnedMemory block = engine.allocate_pinned(2 * kMiB);
  ASSERT_TRUE(block.is_pinned());
  const std::span part = block.as<std::uint32_t>().subspan(3, words.size());
  const Buffer buffer = filled(words);
  const Event fetched = engine.download(part, buffer);
  fetched.wait();
  EXPECT_EQ(fetched.route().path, Path::pinned);
  EXPECT_EQ(engine.statistics().bytes.pinned, kMiB);
  EXPECT_EQ(Words(part.begin(), part.end()), words);
}

TEST_F(Pinned, PoolGrowsLazilyReusesAndTrims) {
  EXPECT_EQ(engine.statistics().pool.held_bytes, 0U);
  const std::byte* const first = engine.allocate_pinned(kMiB).bytes().data();
  EXPECT_EQ(engine.allocate_pinned(kMiB - 100).bytes().data(), first);
  const Statistics::Pool pool = engine.statistics().pool;
  EXPECT_EQ(pool.allocations, 1U);
  EXPECT_EQ(pool.reuses, 1U);
  EXPECT_EQ(pool.held_bytes, kMiB);
  EXPECT_EQ(pool.used_bytes, 0U);
  engine.trim();
  EXPECT_EQ(engine.statistics().pool.held_bytes, 0U);
}

TEST_F(Pinned, NoIdleBlockServesAnImpossibleSizeEvenWithoutACap) {
  engine = engine_with({.pinned_limit_bytes = SIZE_MAX, .log = LogLevel::error});
  static_cast<void>(engine.allocate_pinned(4096));
  EXPECT_THROW(static_cast<void>(engine.allocate_pinned(SIZE_MAX)), Error);
  EXPECT_EQ(engine.statistics().pool.used_bytes, 0U);
}

TEST_F(Pinned, BlockIsNotReusedWhileACopyNeedsItEvenIfPinningFailed) {
  for (const std::size_t limit : {kMiB, std::size_t{0}}) {
    engine = engine_with({.pinned_limit_bytes = limit, .log = LogLevel::error});
    const Buffer buffer = engine.allocate(4096);
    Gate gate(engine);
    // Ordinary memory of this size goes back to the system when it is freed, so a late read shows.
    const std::size_t bytes = limit == 0 ? 40 * kMiB : 4096;
    PinnedMemory block = engine.allocate_pinned(bytes);
    std::memset(block.bytes().data(), 1, 4096);
    const Event sent = engine.upload(buffer, block.bytes().first(4096), {gate.event()});
    block = {};
    std::memset(engine.allocate_pinned(bytes).bytes().data(), 2, 4096);
    gate.open();
    sent.wait();
    EXPECT_TRUE(contents<Bytes>(buffer) == Bytes(4096, 1)) << "under a limit of " << limit;
    EXPECT_EQ(sent.route().path, limit == 0 ? Path::driver : Path::pinned);
    EXPECT_EQ(engine.statistics().pool.used_bytes, 0U);
  }
}

TEST_F(Pinned, BlockOfAnotherEngineIsPinnedTooAndOutlivesThatEngineUnderACopy) {
  for (const bool closes_owner : {false, true}) {
    std::optional<Engine> owner = engine_with({});
    const Buffer buffer = engine.allocate(kMiB);
    Gate gate(engine);
    PinnedMemory block = owner->allocate_pinned(kMiB);
    std::memset(block.bytes().data(), 1, kMiB);
    const Event sent = engine.upload(buffer, block.bytes(), {gate.event()});
    block = {};
    std::memset(owner->allocate_pinned(kMiB).bytes().data(), 2, kMiB);
    if (closes_owner) owner.reset();
    gate.open();
    sent.wait();
    EXPECT_EQ(sent.route().path, Path::pinned);
    EXPECT_TRUE(contents<Bytes>(buffer) == Bytes(kMiB, 1));
  }
}

TEST_F(Pinned, PoolKeepsAtMostTwiceTheMostThatWasInUse) {
  constexpr std::size_t kLargest = 122 * 16 * kKiB;
  for (std::size_t bytes = 16 * kKiB; bytes <= kLargest; bytes += 16 * kKiB)
    EXPECT_TRUE(engine.allocate_pinned(bytes).is_pinned());
  EXPECT_LE(engine.statistics().pool.peak_held_bytes, 2 * kLargest);
}

TEST_F(Pinned, CapEvictsIdleBlocksAndThenFallsBackVisibly) {
  engine = engine_with({.pinned_limit_bytes = 3 * kMiB, .log = LogLevel::error});
  static_cast<void>(engine.allocate_pinned(2 * kMiB));
  const PinnedMemory all = engine.allocate_pinned(3 * kMiB);
  const PinnedMemory over = engine.allocate_pinned(kMiB);
  EXPECT_TRUE(all.is_pinned());
  EXPECT_FALSE(over.is_pinned());
  EXPECT_EQ(over.bytes().size(), kMiB);
  EXPECT_EQ(engine.statistics().fallbacks.pinning, 1U);
  EXPECT_EQ(engine.statistics().pool.peak_held_bytes, 3 * kMiB);
  EXPECT_TRUE(throws(ErrorCode::out_of_memory, "cannot spare",
                     [&] { return engine.allocate_pinned(SIZE_MAX); }));
}

TEST_F(Pinned, StagingMakesDoWithATightCapAndWithNone) {
  const Words words = pattern(kMiB + 5);
  for (const std::size_t limit : {300 * kKiB, std::size_t{0}}) {
    engine = engine_with(
        {.path = PathMode::staged, .pinned_limit_bytes = limit, .log = LogLevel::error});
    EXPECT_TRUE(contents(filled(words)) == words);
    const Statistics statistics = engine.statistics();
    EXPECT_LE(statistics.pool.peak_held_bytes, limit);
    EXPECT_EQ(statistics.fallbacks.pinning, limit == 0 ? 2U : 0U);
    EXPECT_EQ(limit == 0 ? statistics.bytes.driver : statistics.bytes.staged, 8 * words.size());
  }
}

TEST_F(Pinned, SlotsOfManySizesDoNotPileUp) {
  for (std::size_t mebibytes = 40; mebibytes <= 64; mebibytes += 4) {
    const auto nothing =
        producer<char>([](std::span<char>) { return std::size_t{0}; }, mebibytes * kMiB);
    engine.stream({.inputs = {nothing}}, launch_triple).wait();
  }
  const Statistics::Pool pool = engine.statistics().pool;
  EXPECT_EQ(pool.allocations, 7U);
  EXPECT_LE(pool.peak_held_bytes, 256 * kMiB);
}

TEST_F(Pinned, InPlaceKeepsTheContentsAndEndsWhenDropped) {
  const Words original = pattern(kMiB / 2);
  Words words = original;
  const Buffer buffer = engine.allocate(2 * kMiB);
  {
    const PinnedMemory pin = engine.pin(words);
    const PinnedMemory inner = engine.pin(std::span(words).subspan(10, 1000));
    EXPECT_TRUE(pin.is_pinned() && inner.is_pinned());
    EXPECT_TRUE(words == original);
    words[5] = 77;
    const Event sent = engine.upload(buffer, words);
    EXPECT_EQ(sent.route().path, Path::pinned);
  }
  EXPECT_EQ(words[5], 77U);
  EXPECT_TRUE(contents(buffer) == words);
  EXPECT_NE(engine.upload(buffer, words).route().path, Path::pinned);
}

TEST_F(Pinned, AConstRangeIsPinnedToo) {
  const Words words = pattern(300000);
  const ConstPinnedMemory pin = engine.pin(words);
  EXPECT_TRUE(pin.is_pinned());
  const Buffer buffer = engine.allocate(pin.bytes().size());
  const Event sent = engine.upload(buffer, pin.as<Words::value_type>());
  sent.wait();
  EXPECT_EQ(sent.route().path, Path::pinned);
  EXPECT_TRUE(contents(buffer) == words);
}

TEST_F(Pinned, ReadOnlyPagesStayOrdinaryMemory) {
  engine = engine_with({.log = LogLevel::error});
  const Words words = pattern(kMiB / 4);
  std::vector<std::uint32_t, AlignedAllocator<std::uint32_t>> pages(words.begin(), words.end());
  void* const last_page = &pages[pages.size() - 1024];
  ASSERT_TRUE(set_writable(last_page, 4096, false));
  {
    const ConstPinnedMemory pin = engine.pin(std::as_const(pages));
    EXPECT_EQ(pin.is_pinned(), !stages());
    EXPECT_EQ(engine.statistics().fallbacks.pinning, stages() ? 1 : 0);
    const Buffer buffer = engine.allocate(kMiB);
    engine.upload(buffer, pin.bytes()).wait();
    EXPECT_TRUE(contents(buffer) == words);
  }
  EXPECT_TRUE(set_writable(last_page, 4096, true));
}

TEST_F(Pinned, RangesThatPartlyOverlapStillCopyRight) {
  engine = engine_with({.log = LogLevel::error});
  Words words = pattern(300000);
  const PinnedMemory front = engine.pin(std::span(words).first(200000));
  const PinnedMemory rear = engine.pin(std::span(words).last(200000));
  EXPECT_EQ(rear.is_pinned(), !stages());
  EXPECT_TRUE(contents(filled(words)) == words);
}

TEST_F(Pinned, AllocatorServesContainersThatOutliveTheEngine) {
  std::vector<int, PinnedAllocator<int>> values{PinnedAllocator<int>(engine)};
  for (int i = 0; i < 5000; ++i) values.push_back(i);
  EXPECT_EQ(engine.upload(engine.allocate(20000), values).route().path, Path::pinned);
  engine = engine_with({});
  values.resize(50000);
  EXPECT_EQ(values[4999], 4999);
}

}  // namespace
}  // namespace clferry::test
