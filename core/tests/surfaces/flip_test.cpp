// Large bottom-up boxes in pinned memory, whose rows a kernel turns over.

#include "boxes.hpp"

#include <strict/control.hpp>

namespace clferry::test {
namespace {

class Flips : public BoxTest {
 protected:
  static constexpr Extent kFrame{7680, 1101};
  static constexpr Extent kTwoPieces{7680, 4400};
  static constexpr Placing kBottomUp{0, -7680};
  static constexpr Placing kTopDown{0, 7680};

  void SetUp() override {
    if (!stages()) GTEST_SKIP() << "a device that shares the host's memory does not flip rows";
    SKIP_WITHOUT_PINNED_MEMORY();
  }

  [[nodiscard]] Buffer buffer_with(cl_mem_flags flags) const {
    cl_mem memory =
        clCreateBuffer(engine.context(), flags, kTopDown.bytes(kFrame), nullptr, nullptr);
    Buffer buffer = engine.wrap(memory);
    clReleaseMemObject(memory);
    return buffer;
  }

  Paths check_both_ways(const Buffer& buffer, const Extent& extent = kFrame,
                        const Placing& on_host = kBottomUp, const Placing& on_device = kTopDown) {
    return check_crossing(buffer, extent, on_host, on_device,
                          {.pinned = true, .download_has_wait_list = true});
  }

  void expect_flipped(const Extent& extent, const Placing& on_host, const Placing& on_device) {
    SCOPED_TRACE(::testing::Message() << extent.row_bytes << " x " << extent.rows);
    const Paths paths =
        check_both_ways(engine.allocate(on_device.bytes(extent)), extent, on_host, on_device);
    EXPECT_EQ(paths.up, Path::pinned);
    EXPECT_EQ(paths.down, Path::pinned);
  }
};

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

class StrictFlips : public Flips {
 protected:
  void SetUp() override {
    if (!strict::loaded()) GTEST_SKIP() << "the strict driver is not in OPENCL_LAYERS";
    Flips::SetUp();
  }

  void TearDown() override { strict::inject({}); }
};

TEST_F(StrictFlips, WithoutACompilerTheRowsAreStaged) {
  strict::inject({.call = 1, .only = "clBuildProgram"});
  const Paths paths = check_both_ways(engine.allocate(kTopDown.bytes(kFrame)));
  EXPECT_EQ(strict::injected(), "clBuildProgram");
  EXPECT_EQ(paths.up, Path::staged);
  EXPECT_EQ(paths.down, Path::staged);
}

TEST_F(StrictFlips, OnAFullDeviceTheRowsAreStaged) {
  const Buffer buffer = engine.allocate(kTopDown.bytes(kFrame));
  const strict::Settings roomy = strict::settings();
  strict::Settings full = roomy;
  full.device_bytes = buffer.size();
  strict::configure(full);
  EXPECT_NO_THROW(EXPECT_EQ(check_both_ways(buffer).down, Path::staged));
  strict::configure(roomy);
}

TEST_F(StrictFlips, AFailedKernelFailsItsCopyAndNoLaterOne) {
  const PinnedMemory block = engine.allocate_pinned(kBottomUp.bytes(kTwoPieces));
  const HostSurface host = kBottomUp.in(block.bytes().data(), kTwoPieces);
  const Buffer buffer = engine.allocate(block.bytes().size());
  for (const strict::Fault& fault : {strict::Fault{.call = 3, .only = "clSetKernelArg"},
                                     {.call = 2, .only = "clEnqueueNDRangeKernel"},
                                     {.command = 2, .only = "clEnqueueNDRangeKernel"}}) {
    strict::inject(fault);
    EXPECT_TRUE(throws(ErrorCode::driver, "flipping rows",
                       [&] { engine.upload_rect(kTopDown.in(buffer), host, kTwoPieces).wait(); }));
    strict::inject(fault);
    EXPECT_TRUE(throws(ErrorCode::driver, "flipping rows", [&] {
      engine.download_rect(host, kTopDown.in(buffer), kTwoPieces).wait();
    }));
  }
  EXPECT_EQ(check_both_ways(buffer).up, Path::pinned);
}

}  // namespace
}  // namespace clferry::test
