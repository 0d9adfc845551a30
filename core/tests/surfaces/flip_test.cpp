// Large bottom-up boxes in pinned memory, whose rows a kernel turns over.

#include "flips.hpp"

namespace clferry::test {
namespace {

TEST_F(Flips, NoByteGoesThroughTheCpu) {
  const PinnedMemory block = engine.allocate_pinned(kBottomUp.bytes(kFrame));
  const Buffer buffer = engine.allocate(block.bytes().size());
  engine.upload_rect(kTopDown.in(buffer), kBottomUp.in(block.bytes().data(), kFrame), kFrame)
      .wait();
  EXPECT_EQ(engine.statistics().bytes.staged, 0);
  EXPECT_EQ(engine.statistics().bytes.pinned, block.bytes().size());
  EXPECT_EQ(engine.statistics().bytes.on_device, block.bytes().size());
}

TEST_F(Flips, OddRowsAndOffsetsLeaveThePadding) {
  expect_flipped({1025, 4201}, {3, -1025}, {1, 1031});
  expect_flipped({4100, 1100}, {5, -4160, 0, 9}, {7, 4103, 0, 5000});
}

TEST_F(Flips, EachRowGoesInAUnitThatSuitsIt) {
  expect_flipped({4096, 1030}, {0, -4096}, {0, 4097});
  expect_flipped({4100, 1030}, {0, -4100}, {0, 4112});
  expect_flipped({4098, 1030}, {0, -4098}, {0, 4112});
}

TEST_F(Flips, LargeBoxesReuseTheScratchMemoryAndAreCutWithinRows) {
  expect_flipped({7680, 13300}, kBottomUp, kTopDown);
  expect_flipped({32 * kMiB + 4, 2}, {0, -std::ptrdiff_t{32 * kMiB + 8}}, {1, 32 * kMiB + 5, 0, 1});
}

TEST_F(Flips, AVolumeThatDescendsThroughoutIsOneTallFrame) {
  expect_flipped({2048, 700, 3}, {0, -2048, -2048 * 700}, {0, 2048, 2048 * 700});
}

TEST_F(Flips, NoKernelBreaksABuffersAccessFlagsOrWorksInHostMemory) {
  const Paths read_only = check_both_ways(buffer_with(CL_MEM_READ_ONLY));
  EXPECT_EQ(read_only.up, Path::staged);
  EXPECT_EQ(read_only.down, Path::pinned);
  const Paths write_only = check_both_ways(buffer_with(CL_MEM_WRITE_ONLY));
  EXPECT_EQ(write_only.up, Path::pinned);
  EXPECT_EQ(write_only.down, Path::staged);
  EXPECT_EQ(check_both_ways(engine.allocate(kTopDown.bytes(kFrame), Placement::host)).up,
            Path::staged);
}

TEST_F(Flips, ABufferThatWasMappedMeanwhileIsRefused) {
  const PinnedMemory block = engine.allocate_pinned(kBottomUp.bytes(kFrame));
  const Buffer buffer = engine.allocate(block.bytes().size());
  Gate gate(engine);
  const Event sent = engine.upload_rect(
      kTopDown.in(buffer), kBottomUp.in(block.bytes().data(), kFrame), kFrame, {gate.event()});
  const Mapping mapping = buffer.map(MapAccess::overwrite);
  gate.open();
  EXPECT_TRUE(rejects("the buffer is mapped", [&] { sent.wait(); }));
}

}  // namespace
}  // namespace clferry::test
