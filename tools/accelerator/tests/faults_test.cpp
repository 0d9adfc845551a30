// What a program sees when the driver beneath the accelerator fails, is late or stands still.

#include "fixture.hpp"

#include <strict/control.hpp>

namespace clferry::accelerator::test {
namespace {

class AcceleratedFault : public Accelerated {
 protected:
  void SetUp() override {
    Accelerated::SetUp();
    if (!strict::loaded()) GTEST_SKIP() << "needs the strict driver";
  }

  void TearDown() override {
    if (!strict::loaded()) return;
    strict::inject({});
    strict::configure(original_);
  }

  const strict::Settings original_ = strict::settings();
};

TEST_F(AcceleratedFault, OnlyNvidiaIsSparedTheUserEvent) {
  Bytes bytes(kLarge);
  strict::inject({.call = 1, .only = "clCreateUserEvent"});
  EXPECT_EQ(wait(copy(clEnqueueWriteBuffer, bytes, CL_FALSE)), CL_SUCCESS);
  EXPECT_EQ(strict::injected().empty(), is_nvidia());
  EXPECT_EQ(copies(Decision::taken_over), is_nvidia() ? 1 : 0);
}

TEST_F(AcceleratedFault, NonBlockingCopyReturnsWhileTheDeviceStandsStill) {
  Bytes bytes(kLarge);
  copy(clEnqueueReadBuffer, bytes, CL_TRUE);
  bytes.assign(kLarge, 3);
  strict::stop_device();
  const Owned<cl_event> done = copy(clEnqueueWriteBuffer, bytes, CL_FALSE);
  EXPECT_GT(status_of(done.get()), CL_COMPLETE);
  strict::start_device();

  EXPECT_TRUE(buffer_is_all(3));
  EXPECT_EQ(copies(Decision::taken_over), is_nvidia() ? 2 : 3);
}

TEST_F(AcceleratedFault, FailedTransferOnNvidiaIsMadeAgainByTheDriver) {
  if (!is_nvidia()) GTEST_SKIP() << "the device is not NVIDIA's";
  Bytes bytes(kLarge, 5);
  strict::inject({.command = 1, .only = "clEnqueueWriteBuffer"});
  EXPECT_EQ(clEnqueueWriteBuffer(queue_.get(), buffer_.get(), CL_TRUE, 0, kLarge, bytes.data(), 0,
                                 nullptr, nullptr),
            CL_SUCCESS);
  EXPECT_NE(strict::injected(), "");
  EXPECT_EQ(copies(Decision::taken_over), 0);
  EXPECT_TRUE(buffer_is_all(5));
}

TEST_F(AcceleratedFault, FailedTransferIsTheCallsErrorOrTheEvents) {
  if (is_nvidia()) GTEST_SKIP() << "NVIDIA's driver is given a copy that has failed";
  Bytes bytes(kLarge);
  strict::inject({.command = 1, .only = "clEnqueueWriteBuffer"});
  EXPECT_EQ(clEnqueueWriteBuffer(queue_.get(), buffer_.get(), CL_TRUE, 0, kLarge, bytes.data(), 0,
                                 nullptr, nullptr),
            CL_OUT_OF_RESOURCES);

  queue_ = session_.queue();
  strict::inject({.command = 1, .only = "clEnqueueReadBuffer"});
  const Owned<cl_event> done = copy(clEnqueueReadBuffer, bytes, CL_FALSE);
  EXPECT_EQ(wait(done), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_LT(status_of(done.get()), 0);
  EXPECT_EQ(copies(Decision::taken_over), 2);
}

TEST_F(AcceleratedFault, CopyWhoseMarkersAreRefusedGoesToTheDriver) {
  queue_ = session_.queue();
  std::uint8_t value = 0;
  const auto calls = is_nvidia() ? std::vector{"clFlush", "clEnqueueMarker"}
                                 : std::vector{"clEnqueueMigrateMemObjects", "clCreateUserEvent",
                                               "clEnqueueMarker"};
  for (const char* call : calls) {
    for (const cl_bool blocking : {CL_TRUE, CL_FALSE}) {
      Bytes bytes(kLarge, ++value);
      // The engine may be pinning its staging memory on another thread.
      strict::inject({.call = 1, .only = call, .thread = std::this_thread::get_id()});
      EXPECT_EQ(wait(copy(clEnqueueWriteBuffer, bytes, blocking)), CL_SUCCESS) << call;
      EXPECT_NE(strict::injected(), "") << call;
      EXPECT_TRUE(buffer_is_all(value)) << call;
    }
  }
  EXPECT_EQ(copies(Decision::taken_over), is_nvidia() ? 4 : 6)
      << "the reads, and none of the writes";
}

TEST_F(AcceleratedFault, LackOfDeviceMemoryShowsInTheCall) {
  Bytes bytes(kLarge);
  copy(clEnqueueWriteBuffer, bytes, CL_TRUE);
  strict::Settings full = original_;
  full.device_bytes = kLarge;
  strict::configure(full);

  const Owned<cl_mem> too_much = session_.buffer(kLarge);
  EXPECT_EQ(clEnqueueWriteBuffer(queue_.get(), too_much.get(), CL_FALSE, 0, kLarge, bytes.data(), 0,
                                 nullptr, nullptr),
            CL_MEM_OBJECT_ALLOCATION_FAILURE);
  EXPECT_EQ(copies(Decision::taken_over), 1);
}

TEST_F(AcceleratedFault, NewBufferThatDoesNotFitYetIsLeftToTheDriver) {
  Bytes bytes(kLarge, 4);
  copy(clEnqueueWriteBuffer, bytes, CL_TRUE);
  strict::Settings full = original_;
  full.device_bytes = kLarge;
  strict::configure(full);

  cl_int status = CL_INVALID_VALUE;
  Owned<cl_mem> created(
      clCreateBuffer(session_.context.get(), CL_MEM_COPY_HOST_PTR, kLarge, bytes.data(), &status));
  ASSERT_EQ(status, CL_SUCCESS);
  EXPECT_EQ(calls(Method::creation, Decision::taken_over), 0);
  strict::configure(original_);
  buffer_ = std::move(created);
  EXPECT_TRUE(buffer_is_all(4));
}

}  // namespace
}  // namespace clferry::accelerator::test
