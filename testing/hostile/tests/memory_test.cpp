// Pinned, shared and scarce memory.

#include <array>
#include <cstring>

#include "hostile_test.hpp"

namespace clferry::hostile {
namespace {

using Memory = HostileTest;

TEST_F(Memory, PinnedMemoryComesFromAMapAndGoesStraightToTheDriver) {
  set(&Settings::junk_host_pointer, true);
  const Engine engine = Engine::open();
  const Bytes source = Dice(1).bytes(kLargeBytes);
  const PinnedMemory pinned = engine.allocate_pinned(kLargeBytes);
  std::memcpy(pinned.bytes().data(), source.data(), kLargeBytes);
  const Buffer buffer = engine.allocate(kLargeBytes);
  strict::reset_counters();
  engine.upload(buffer, pinned.bytes()).wait();
  EXPECT_EQ(strict::counters().pinned_transfer_bytes, kLargeBytes);
  EXPECT_EQ(strict::counters().allocations, 0U);
  EXPECT_TRUE(same_bytes(contents_of(engine, buffer), source));
}

TEST_F(Memory, OnNvidiaThePoolTakesNoDeviceMemory) {
  set(&Settings::model, DeviceModel::nvidia);
  const PinnedMemory pinned = Engine::open().allocate_pinned(kLargeBytes);
  EXPECT_TRUE(pinned.is_pinned());
  EXPECT_GE(strict::counters().peak_pinned_bytes, kLargeBytes);
  EXPECT_EQ(strict::counters().peak_device_bytes, 0U);
}

TEST_F(Memory, OnlyAmdGivesMappableDeviceMemory) {
  for (const DeviceModel model : {DeviceModel::amd, DeviceModel::nvidia}) {
    set(&Settings::model, model);
    strict::reset_counters();
    const Engine engine = Engine::open({}, {.log = LogLevel::error});
    const Buffer buffer = engine.allocate(kKiB, Placement::device_mappable);
    const bool amd = model == DeviceModel::amd;
    EXPECT_EQ(buffer.placement(), amd ? Placement::device_mappable : Placement::device);
    EXPECT_EQ(strict::counters().persistent_allocations, amd ? 1U : 0U);
    EXPECT_EQ(engine.statistics().fallbacks.placement, amd ? 0U : 1U);
  }
}

TEST_F(Memory, WithNoPinnedMemoryWorkSucceedsAndTheFallbackIsCounted) {
  set(&Settings::pinned_bytes, 0U);
  for (const auto commit : {strict::Commit::at_creation, strict::Commit::at_first_enqueue,
                            strict::Commit::at_first_execution}) {
    set(&Settings::commit, commit);
    const Engine engine = Engine::open({}, always_staging({.threads = 4, .log = LogLevel::error}));
    Bytes source = Dice(2).bytes(kLargeBytes);
    EXPECT_TRUE(same_bytes(round_trip(engine, source), source));
    EXPECT_GT(engine.statistics().fallbacks.pinning, 0U);
    EXPECT_FALSE(engine.allocate_pinned(kKiB).is_pinned());
    EXPECT_FALSE(engine.pin(source).is_pinned());
    const Mixer mixer(engine);
    EightChunks stream;
    stream.start(engine, mixer).wait();
    EXPECT_TRUE(stream.is_right());
  }
}

TEST_F(Memory, ASteadyStateAllocatesNextToNothing) {
  const Engine engine = Engine::open({}, always_staging({.threads = 2}));
  const Mixer mixer(engine);
  const Bytes source = Dice(3).bytes(kLargeBytes);
  const Buffer buffer = engine.allocate(kLargeBytes);
  EightChunks stream;
  // How many slots a round has in use at once depends on timing, so the pool may grow in any.
  int rounds_that_allocated = 0;
  for (int round = 0; round < 40; ++round) {
    strict::reset_counters();
    engine.upload(buffer, source).wait();
    stream.start(engine, mixer).wait();
    if (strict::counters().allocations != 0) ++rounds_that_allocated;
  }
  EXPECT_LE(rounds_that_allocated, 10);
}

TEST_F(Memory, RunningOutShowsInAllocateAndASmallerRequestThenWorks) {
  set(&Settings::device_bytes, 4 * kMiB);
  for (const auto commit : {strict::Commit::at_creation, strict::Commit::at_first_enqueue,
                            strict::Commit::at_first_execution}) {
    set(&Settings::commit, commit);
    const Engine engine = Engine::open();
    const auto error = error_of([&] { return engine.allocate(5 * kMiB); });
    ASSERT_TRUE(error);
    EXPECT_EQ(error->code(), ErrorCode::out_of_memory);
    EXPECT_THAT(error->what(), HasSubstr("5 MiB"));
    const Bytes source = Dice(4).bytes(kLargeBytes);
    EXPECT_TRUE(same_bytes(round_trip(engine, source), source));
  }
}

TEST_F(Memory, KeptStreamSlotsGiveWayToAnAllocation) {
  set(&Settings::device_bytes, 4 * kMiB);
  const Engine engine = Engine::open();
  const Mixer mixer(engine);
  EightChunks stream;
  stream.start(engine, mixer).wait();
  EXPECT_EQ(engine.allocate(4 * kMiB).size(), 4 * kMiB);
}

TEST_F(Memory, AStreamIsLargerThanTheLargestAllocation) {
  set(&Settings::max_allocation_bytes, 64 * kKiB);
  for (const DeviceModel model : {DeviceModel::discrete, DeviceModel::aligned_apu}) {
    set(&Settings::model, model);
    const Engine engine = Engine::open();
    const Mixer mixer(engine);
    EightChunks stream;
    StreamSpec spec = stream.spec();
    spec.max_chunk_elements = 0;
    engine.stream(spec, [&](const Chunk& chunk) { return EightChunks::compute(mixer, chunk); })
        .wait();
    EXPECT_TRUE(stream.is_right());
  }
}

TEST_F(Memory, ASizePastTheLimitIsRefusedWithBothNumbers) {
  set(&Settings::max_allocation_bytes, 8 * kMiB);
  const Engine engine = Engine::open();
  EXPECT_EQ(engine.allocate(8 * kMiB).size(), 8 * kMiB);
  const auto error = error_of([&] { return engine.allocate(8 * kMiB + 1); });
  ASSERT_TRUE(error);
  EXPECT_EQ(error->code(), ErrorCode::out_of_memory);
  EXPECT_THAT(error->what(), HasSubstr("8388609"));
  EXPECT_THAT(error->what(), ::testing::AnyOf(HasSubstr("8388608"), HasSubstr("8 MiB")));
}

TEST_F(Memory, WhatTheEngineCallsZeroCopyTheDriverDoesNotCopy) {
  set(&Settings::model, DeviceModel::aligned_apu);
  const Engine engine = Engine::open();
  const Mixer mixer(engine);
  constexpr std::size_t kBytes = 4 * kMiB;
  std::vector<std::byte, AlignedAllocator<std::byte>> input(kBytes + 64);
  std::vector<std::byte, AlignedAllocator<std::byte>> output(input.size());
  Dice(5).fill(input);
  for (const std::size_t offset : {0, 1, 64}) {
    SCOPED_TRACE(offset);
    const auto from = std::span(input).subspan(offset, kBytes);
    const auto to = std::span(output).subspan(offset, kBytes);
    strict::reset_counters();
    const std::uint64_t claimed_before = engine.statistics().bytes.zero_copy;
    const Event streamed =
        engine.stream({.inputs = {elements(from, 8)}, .outputs = {elements(to, 8)}},
                      [&](const Chunk& chunk) { return EightChunks::compute(mixer, chunk); });
    streamed.wait();
    EXPECT_TRUE(same_bytes(to, Mixer::on_host(EightChunks::kRecipe, from, from)));
    EXPECT_EQ(strict::counters().hidden_copy_bytes, 0U);
    EXPECT_GE(strict::counters().zero_copy_bytes,
              engine.statistics().bytes.zero_copy - claimed_before);
    // At offset 1 no element ever starts a page.
    EXPECT_EQ(streamed.route().path == Path::zero_copy, offset != 1);
  }
}

TEST_F(Memory, OddPitchesLeaveThePaddingAloneUpToTheLastByte) {
  const Engine engine = Engine::open();
  constexpr std::size_t kRows = 1100;
  for (const std::size_t width : {1, 1042, 1530}) {
    const std::size_t pitch = width + 3;
    const std::size_t bytes = (kRows - 1) * pitch + width;
    const Bytes source = Dice(width).bytes(width * kRows);
    Bytes expected = Dice(0).bytes(bytes);
    const Buffer buffer = engine.allocate(bytes);
    engine.upload(buffer, expected).wait();
    engine
        .upload_rect(BufferSurface{buffer, pitch},
                     {source.data(), static_cast<std::ptrdiff_t>(width)}, {width, kRows})
        .wait();
    for (std::size_t row = 0; row < kRows; ++row) {
      std::memcpy(&expected[row * pitch], &source[row * width], width);
    }
    EXPECT_TRUE(same_bytes(contents_of(engine, buffer), expected));
  }
}

TEST_F(Memory, ReadOnlyPagesAreASourceAndUntouchedPagesADestination) {
  constexpr std::size_t kBytes = 4 * kMiB;
  for (const DeviceModel model :
       {DeviceModel::discrete, DeviceModel::aligned_apu, DeviceModel::freezing_apu}) {
    set(&Settings::model, model);
    const Engine engine = Engine::open();
    const Mixer mixer(engine);
    const std::array pages{fresh_pages(kBytes), fresh_pages(kBytes), fresh_pages(kBytes)};
    const std::span<const std::byte> source = pages[0];
    Dice(6).fill(pages[0]);
    ASSERT_EQ(mprotect(pages[0].data(), kBytes, PROT_READ), 0);

    const Buffer buffer = engine.allocate(kBytes);
    engine.download(pages[1], buffer, {engine.upload(buffer, source)}).wait();
    EXPECT_TRUE(same_bytes(pages[1], source));
    engine
        .stream({.inputs = {elements(source, 8)}, .outputs = {elements(pages[2], 8)}},
                [&](const Chunk& chunk) { return EightChunks::compute(mixer, chunk); })
        .wait();
    EXPECT_TRUE(same_bytes(pages[2], Mixer::on_host(EightChunks::kRecipe, source, source)));
    for (const auto range : pages) munmap(range.data(), kBytes);
  }
}

}  // namespace
}  // namespace clferry::hostile
