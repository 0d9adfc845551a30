// Flips of rows when the driver fails.

#include "flips.hpp"

#include <strict/control.hpp>

namespace clferry::test {
namespace {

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
