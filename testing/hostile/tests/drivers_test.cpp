// The engine on the strict driver's models of ROCm, Mesa and Intel's driver.

#include "hostile_test.hpp"

namespace clferry::hostile {
namespace {

using Drivers = HostileTest;

TEST_F(Drivers, ARocmCardIsFoundByTheNameOnItsBoxOrByItsChip) {
  set(&Settings::model, DeviceModel::rocm);
  EXPECT_EQ(select_device("radeon").name, "AMD Radeon RX 6800 (gfx1030)");
  EXPECT_EQ(select_device("gfx1030").kind, DeviceKind::discrete_gpu);
}

TEST_F(Drivers, ARocmApuStreamsInPlaceThoughItDeniesSharingMemory) {
  set(&Settings::model, DeviceModel::rocm_apu);
  const Engine engine = Engine::open();
  EXPECT_EQ(engine.info().kind, DeviceKind::integrated_gpu);
  const Mixer mixer(engine);
  EightChunks work;
  work.start(engine, mixer).wait();
  EXPECT_TRUE(work.is_right());
  EXPECT_GT(strict::counters().zero_copy_bytes, work.input.size() / 2);
  EXPECT_EQ(strict::counters().hidden_copy_bytes, 0U);
}

TEST_F(Drivers, StreamsWorkWhereAnUnmapCannotBeQueuedBehindItsMap) {
  set(&Settings::model, DeviceModel::mesa);
  for (const PathMode path : {PathMode::automatic, PathMode::zero_copy}) {
    const Engine engine = Engine::open("", {.path = path});
    const Mixer mixer(engine);
    EightChunks work;
    work.start(engine, mixer).wait();
    EXPECT_TRUE(work.is_right());
  }
}

TEST_F(Drivers, OnRocmThePiecesOfACopyTakeTwoQueuesInTurn) {
  const Bytes source = Dice(1).bytes(16 * kMiB);
  const auto stalls_on = [&](DeviceModel model) {
    set(&Settings::model, model);
    const Engine engine = Engine::open("", {.path = PathMode::staged});
    strict::reset_counters();
    EXPECT_TRUE(same_bytes(round_trip(engine, source), source));
    return strict::counters().link_stalls;
  };
  EXPECT_GT(stalls_on(DeviceModel::amd), 8U);
  EXPECT_EQ(stalls_on(DeviceModel::rocm), 0U);
}

TEST_F(Drivers, OnRocmACopyThatLeavesPinnedMemoryIsStagedEvenWithNoPinnedMemoryLeft) {
  set(&Settings::model, DeviceModel::rocm);
  const std::span<std::byte> pages = fresh_pages(16 * kKiB);
  Dice(2).fill(pages);
  const Bytes expected(pages.begin(), pages.end());
  for (const std::size_t limit_bytes : {64 * kMiB, 8 * kKiB}) {
    const Engine engine = Engine::open("", {.pinned_limit_bytes = limit_bytes});
    const PinnedMemory first_half = engine.pin(pages.first(8 * kKiB));
    ASSERT_TRUE(first_half.is_pinned());
    const Buffer buffer = engine.allocate(pages.size());
    engine.upload(buffer, pages).wait();
    std::ranges::fill(pages, std::byte{0});
    engine.download(pages, buffer).wait();
    EXPECT_TRUE(same_bytes(pages, expected));
    EXPECT_EQ(engine.statistics().bytes.staged, 2 * pages.size());
  }
  munmap(pages.data(), pages.size());
}

TEST_F(Drivers, AColumnOfALargeMatrixLocksNoMoreThanItself) {
  constexpr std::size_t kSide = 2048;
  const Bytes matrix = Dice(3).bytes(kSide * kSide);
  Bytes column(kSide * 4);
  for (std::size_t i = 0; i < column.size(); ++i) column[i] = matrix[i / 4 * kSide + i % 4];
  for (const DeviceModel model :
       {DeviceModel::rocm, DeviceModel::rocm_apu, DeviceModel::aligned_apu}) {
    set(&Settings::model, model);
    const Engine engine = Engine::open();
    const Buffer buffer = engine.allocate(column.size());
    strict::reset_counters();
    engine.upload_rect(BufferSurface{buffer, 4}, {matrix.data(), kSide}, {4, kSide}).wait();
    EXPECT_LE(strict::counters().locked_bytes, column.size());
    EXPECT_TRUE(same_bytes(contents_of(engine, buffer), column));
  }
}

TEST_F(Drivers, OnARocmApuACopyOfPinnedMemoryLocksNothing) {
  set(&Settings::model, DeviceModel::rocm_apu);
  const Engine engine = Engine::open();
  const PinnedMemory pinned = engine.allocate_pinned(4 * kMiB);
  Dice(4).fill(pinned.bytes());
  const Buffer buffer = engine.allocate(4 * kMiB);
  engine.upload(buffer, pinned.bytes()).wait();
  EXPECT_EQ(strict::counters().locked_bytes, 0U);
  EXPECT_TRUE(same_bytes(contents_of(engine, buffer), pinned.bytes()));
}

TEST_F(Drivers, ReadOnlyPagesStreamInPlaceOnIntelAndARefusedBufferCostsOnlyACopy) {
  set(&Settings::model, DeviceModel::aligned_apu);
  const std::span<std::byte> source = fresh_pages(kMiB);
  const std::span<std::byte> result = fresh_pages(kMiB);
  Dice(5).fill(source);
  ASSERT_EQ(mprotect(source.data(), kMiB, PROT_READ), 0);
  const Engine engine = Engine::open();
  const Mixer mixer(engine);
  for (const bool refuses : {false, true}) {
    std::ranges::fill(result, std::byte{0});
    strict::reset_counters();
    strict::inject({.call = refuses ? 1U : 0U, .only = "clCreateBuffer"});
    engine
        .stream({.inputs = {elements(std::span<const std::byte>(source), 8)},
                 .outputs = {elements(result, 8)}},
                [&](const Chunk& chunk) { return EightChunks::compute(mixer, chunk); })
        .wait();
    EXPECT_TRUE(same_bytes(result, Mixer::on_host(EightChunks::kRecipe, source, source)));
    EXPECT_EQ(strict::counters().zero_copy_bytes == 2 * kMiB, !refuses);
  }
  munmap(source.data(), kMiB);
  munmap(result.data(), kMiB);
}

TEST_F(Drivers, OnMesaNothingIsStagedOrCalledPinned) {
  set(&Settings::model, DeviceModel::mesa);
  const Engine engine = Engine::open();
  EXPECT_FALSE(engine.allocate_pinned(kMiB).is_pinned());
  EXPECT_EQ(strict::counters().allocations, 0U);
  const Bytes source = Dice(6).bytes(kLargeBytes);
  for (int trip = 0; trip < 4; ++trip) EXPECT_TRUE(same_bytes(round_trip(engine, source), source));
  EXPECT_EQ(engine.statistics().bytes.staged, 0U);
}

}  // namespace
}  // namespace clferry::hostile
