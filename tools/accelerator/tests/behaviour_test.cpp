// What a program can observe of a copy that is taken over. Runs under `clferry run --accelerate`,
// and every test checks the ledger, so that it cannot pass on the driver's own work.

#include "../ledger.hpp"
#include "session.hpp"

#include <gtest/gtest.h>
#include <strict/control.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <future>
#include <thread>
#include <utility>

namespace clferry::accelerator::test {
namespace {

using namespace std::chrono_literals;
using Bytes = std::vector<std::uint8_t>;

constexpr std::size_t kLarge = std::size_t{8} << 20;

bool is_all(const Bytes& bytes, std::uint8_t value) { return bytes == Bytes(bytes.size(), value); }

cl_ulong time_of(const Owned<cl_event>& event, cl_profiling_info name) {
  cl_ulong time = 0;
  check(clGetEventProfilingInfo(event.get(), name, sizeof time, &time, nullptr), "profiling");
  return time;
}

cl_int wait(const Owned<cl_event>& event) {
  cl_event handle = event.get();
  return clWaitForEvents(1, &handle);
}

class Accelerated : public ::testing::Test {
 protected:
  void SetUp() override {
    ASSERT_NE(std::getenv(Ledger::kVariable), nullptr) << "run this under clferry run --accelerate";
  }

  /// The copies with this verdict since the test began.
  [[nodiscard]] std::uint64_t copies(Verdict verdict) const {
    return ledger().copies(verdict) - before_.at(static_cast<std::size_t>(verdict));
  }

  /// Enqueues a read or a write of all of `bytes`.
  template <class Enqueue>
  Owned<cl_event> copy(Enqueue enqueue, Bytes& bytes, cl_bool blocking, cl_event after = nullptr) {
    cl_event done = nullptr;
    check(enqueue(queue_.get(), buffer_.get(), blocking, 0, bytes.size(), bytes.data(),
                  after != nullptr ? 1 : 0, after != nullptr ? &after : nullptr, &done),
          "a copy");
    return Owned<cl_event>(done);
  }

  Owned<cl_event> fill(std::uint8_t value) {
    cl_event done = nullptr;
    check(clEnqueueFillBuffer(queue_.get(), buffer_.get(), &value, 1, 0, kLarge, 0, nullptr, &done),
          "clEnqueueFillBuffer");
    return Owned<cl_event>(done);
  }

  [[nodiscard]] bool buffer_is_all(std::uint8_t value) {
    Bytes bytes(kLarge, ~value);
    copy(clEnqueueReadBuffer, bytes, CL_TRUE);
    return is_all(bytes, value);
  }

  /// The status of a non-blocking read whose host pitch is below its width.
  [[nodiscard]] cl_int read_invalid_rectangle(cl_command_queue queue, cl_event after = nullptr) {
    static std::array<char, 1000> host;
    const std::array<std::size_t, 3> origin = {};
    const std::array<std::size_t, 3> region = {100, 10, 1};
    return clEnqueueReadBufferRect(queue, buffer_.get(), CL_FALSE, origin.data(), origin.data(),
                                   region.data(), 0, 0, region[0] - 1, 0, host.data(),
                                   after != nullptr ? 1 : 0, after != nullptr ? &after : nullptr,
                                   nullptr);
  }

  [[nodiscard]] bool is_nvidia() const {
    cl_uint vendor = 0;
    clGetDeviceInfo(session_.device, CL_DEVICE_VENDOR_ID, sizeof vendor, &vendor, nullptr);
    return vendor == 0x10DE;
  }

  Session session_;
  Owned<cl_command_queue> queue_ = session_.queue(CL_QUEUE_PROFILING_ENABLE);
  Owned<cl_mem> buffer_ = session_.buffer(kLarge);

 private:
  const std::array<std::uint64_t, 3> before_ = {ledger().copies(Verdict::taken_over),
                                                ledger().copies(Verdict::small),
                                                ledger().copies(Verdict::pinned)};
};

TEST_F(Accelerated, BlockingCopyIsCompleteOnReturn) {
  Bytes bytes(kLarge, 7);
  const Owned<cl_event> done = copy(clEnqueueWriteBuffer, bytes, CL_TRUE);
  std::fill(bytes.begin(), bytes.end(), 0);

  EXPECT_EQ(status_of(done.get()), CL_COMPLETE);
  EXPECT_EQ(event_info<cl_command_type>(done.get(), CL_EVENT_COMMAND_TYPE),
            CL_COMMAND_WRITE_BUFFER);
  EXPECT_EQ(event_info<cl_command_queue>(done.get(), CL_EVENT_COMMAND_QUEUE), queue_.get());
  EXPECT_TRUE(buffer_is_all(7));
  EXPECT_EQ(copies(Verdict::taken_over), 2);
}

TEST_F(Accelerated, EventKeepsItsTypeUntilTheLastRelease) {
  Bytes bytes(kLarge);
  const Owned<cl_event> done = copy(clEnqueueReadBuffer, bytes, CL_TRUE);
  clRetainEvent(done.get());
  clReleaseEvent(done.get());

  EXPECT_EQ(event_info<cl_command_type>(done.get(), CL_EVENT_COMMAND_TYPE), CL_COMMAND_READ_BUFFER);
  EXPECT_EQ(copies(Verdict::taken_over), 1);
}

TEST_F(Accelerated, ProfilingTimesSpanTheWholeCopy) {
  Bytes bytes(kLarge, 1);
  const Owned<cl_event> before = fill(2);
  const Owned<cl_event> done = copy(clEnqueueWriteBuffer, bytes, CL_FALSE);
  const Owned<cl_event> after = fill(3);
  ASSERT_EQ(wait(after), CL_SUCCESS);

  const cl_ulong start = time_of(done, CL_PROFILING_COMMAND_START);
  const cl_ulong end = time_of(done, CL_PROFILING_COMMAND_END);
  EXPECT_LE(time_of(done, CL_PROFILING_COMMAND_QUEUED), time_of(done, CL_PROFILING_COMMAND_SUBMIT));
  EXPECT_LE(time_of(done, CL_PROFILING_COMMAND_SUBMIT), start);
  EXPECT_LE(time_of(before, CL_PROFILING_COMMAND_END), start);
  EXPECT_LE(end, time_of(after, CL_PROFILING_COMMAND_START));
  constexpr std::size_t kImpossibleBytesPerNs = 200;
  EXPECT_GT(end, start + kLarge / kImpossibleBytesPerNs);
  EXPECT_EQ(copies(Verdict::taken_over), 1);
}

TEST_F(Accelerated, QueueWithoutProfilingGivesNoTimes) {
  queue_ = session_.queue();
  Bytes bytes(kLarge);
  const Owned<cl_event> done = copy(clEnqueueWriteBuffer, bytes, CL_TRUE);

  cl_ulong time = 0;
  EXPECT_EQ(
      clGetEventProfilingInfo(done.get(), CL_PROFILING_COMMAND_START, sizeof time, &time, nullptr),
      CL_PROFILING_INFO_NOT_AVAILABLE);
  EXPECT_EQ(copies(Verdict::taken_over), 1);
}

TEST_F(Accelerated, UnsetUserEventHoldsTheCopyAndTheQueueBehindIt) {
  Bytes source(kLarge, 1);
  Bytes destination(kLarge, 0);
  const Owned<cl_event> gate = session_.user_event();
  const Owned<cl_event> written = copy(clEnqueueWriteBuffer, source, CL_FALSE, gate.get());
  const Owned<cl_event> read = copy(clEnqueueReadBuffer, destination, CL_FALSE);
  std::this_thread::sleep_for(30ms);
  EXPECT_GT(status_of(written.get()), CL_COMPLETE);
  EXPECT_GT(status_of(read.get()), CL_COMPLETE);

  std::fill(source.begin(), source.end(), 2);
  clSetUserEventStatus(gate.get(), CL_COMPLETE);
  ASSERT_EQ(wait(read), CL_SUCCESS);
  EXPECT_TRUE(is_all(destination, 2));
  EXPECT_EQ(copies(Verdict::taken_over), 2);
}

TEST_F(Accelerated, InvalidRectangleBehindACopyFailsInItsCall) {
  const Owned<cl_command_queue> other_queue = session_.queue();
  Bytes bytes(kLarge, 1);
  const Owned<cl_event> written = copy(clEnqueueWriteBuffer, bytes, CL_FALSE);
  EXPECT_EQ(read_invalid_rectangle(queue_.get()), CL_INVALID_VALUE);
  EXPECT_EQ(read_invalid_rectangle(other_queue.get(), written.get()), CL_INVALID_VALUE);

  EXPECT_TRUE(buffer_is_all(1));
  EXPECT_EQ(copies(Verdict::taken_over), 2);
}

TEST_F(Accelerated, CopyOnNvidiaEndsWithinItsCallOnceAllUserEventsAreSet) {
  if (!is_nvidia()) GTEST_SKIP() << "the device is not NVIDIA's";
  const Owned<cl_event> gate = session_.user_event();
  clSetUserEventStatus(gate.get(), CL_COMPLETE);
  Bytes bytes(kLarge, 2);
  const Owned<cl_event> written = copy(clEnqueueWriteBuffer, bytes, CL_FALSE);
  EXPECT_EQ(status_of(written.get()), CL_COMPLETE);
  std::fill(bytes.begin(), bytes.end(), 0);

  EXPECT_TRUE(buffer_is_all(2));
  EXPECT_EQ(copies(Verdict::taken_over), 2);
}

TEST_F(Accelerated, ContextMayBeReleasedTheMomentThatACopyEnds) {
  Bytes bytes(kLarge);
  EXPECT_EQ(wait(copy(clEnqueueWriteBuffer, bytes, CL_FALSE)), CL_SUCCESS);
  buffer_.reset();
  queue_.reset();
  session_.context.reset();
  EXPECT_EQ(copies(Verdict::taken_over), 1);
}

TEST_F(Accelerated, OutOfOrderQueueOnNvidiaIsLeftToTheDriver) {
  if (!is_nvidia()) GTEST_SKIP() << "the device is not NVIDIA's";
  queue_ = session_.queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  Bytes bytes(kLarge, 4);
  EXPECT_EQ(wait(copy(clEnqueueWriteBuffer, bytes, CL_FALSE)), CL_SUCCESS);
  EXPECT_EQ(copies(Verdict::taken_over), 0);

  queue_ = session_.queue();
  EXPECT_TRUE(buffer_is_all(4));
  EXPECT_EQ(copies(Verdict::taken_over), 1);
}

TEST_F(Accelerated, OutOfOrderQueueLetsALaterCopyPassAHeldOne) {
  if (is_nvidia()) GTEST_SKIP() << "NVIDIA's out-of-order queues are left to the driver";
  queue_ = session_.queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  Bytes bytes(kLarge, 4);
  const Owned<cl_event> gate = session_.user_event();
  const Owned<cl_event> held = copy(clEnqueueWriteBuffer, bytes, CL_FALSE, gate.get());
  const Owned<cl_mem> first = std::exchange(buffer_, session_.buffer(kLarge));

  EXPECT_EQ(wait(copy(clEnqueueWriteBuffer, bytes, CL_FALSE)), CL_SUCCESS);
  EXPECT_TRUE(buffer_is_all(4));
  EXPECT_GT(status_of(held.get()), CL_COMPLETE);
  clSetUserEventStatus(gate.get(), CL_COMPLETE);
  EXPECT_EQ(wait(held), CL_SUCCESS);
  EXPECT_EQ(copies(Verdict::taken_over), 3);
}

TEST_F(Accelerated, FailedUserEventFailsTheCopyAndMovesNothing) {
  ASSERT_EQ(wait(fill(5)), CL_SUCCESS);
  Bytes bytes(kLarge, 6);
  const Owned<cl_event> gate = session_.user_event();
  const Owned<cl_event> done = copy(clEnqueueWriteBuffer, bytes, CL_FALSE, gate.get());
  clSetUserEventStatus(gate.get(), -1);

  EXPECT_EQ(wait(done), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_LT(status_of(done.get()), 0);
  EXPECT_EQ(copies(Verdict::taken_over), 1);
  queue_ = session_.queue();
  EXPECT_TRUE(buffer_is_all(5));
}

TEST_F(Accelerated, CallbackSeesTheBytesAndTheEventThatWasReleased) {
  struct Watch {
    Bytes bytes = Bytes(kLarge, 0);
    std::promise<bool> all_was_right;
  };
  const auto watch = std::make_shared<Watch>();
  std::future<bool> outcome = watch->all_was_right.get_future();
  fill(9);
  const Owned<cl_event> gate = session_.user_event();
  Owned<cl_event> done = copy(clEnqueueReadBuffer, watch->bytes, CL_FALSE, gate.get());
  const auto notify = [](cl_event event, cl_int status, void* data) {
    const std::unique_ptr<std::shared_ptr<Watch>> seen(static_cast<std::shared_ptr<Watch>*>(data));
    (*seen)->all_was_right.set_value(status == CL_COMPLETE && is_all((*seen)->bytes, 9) &&
                                     event_info<cl_command_type>(event, CL_EVENT_COMMAND_TYPE) ==
                                         CL_COMMAND_READ_BUFFER);
  };
  ASSERT_EQ(clSetEventCallback(done.get(), CL_COMPLETE, notify, new auto(watch)), CL_SUCCESS);
  done.reset();
  clSetUserEventStatus(gate.get(), CL_COMPLETE);
  clFlush(queue_.get());

  EXPECT_TRUE(outcome.get());
  EXPECT_EQ(copies(Verdict::taken_over), 1);
}

TEST_F(Accelerated, CallbackMayEnqueueACopyAndReleaseEverything) {
  struct Chain {
    Session session;
    Owned<cl_command_queue> queue;
    Owned<cl_mem> buffer;
    Bytes& bytes;
    std::promise<Owned<cl_event>> read = {};
  };
  Bytes source(kLarge, 3);
  Bytes destination(kLarge, 0);
  const Owned<cl_event> written = copy(clEnqueueWriteBuffer, source, CL_FALSE);
  auto* const chain =
      new Chain{std::move(session_), std::move(queue_), std::move(buffer_), destination};
  std::future<Owned<cl_event>> read = chain->read.get_future();
  const auto notify = [](cl_event, cl_int, void* data) {
    std::unique_ptr<Chain> last(static_cast<Chain*>(data));
    cl_event done = nullptr;
    clEnqueueReadBuffer(last->queue.get(), last->buffer.get(), CL_FALSE, 0, kLarge,
                        last->bytes.data(), 0, nullptr, &done);
    std::promise<Owned<cl_event>> result = std::move(last->read);
    last.reset();
    result.set_value(Owned<cl_event>(done));
  };
  ASSERT_EQ(clSetEventCallback(written.get(), CL_COMPLETE, notify, chain), CL_SUCCESS);

  EXPECT_EQ(wait(read.get()), CL_SUCCESS);
  EXPECT_TRUE(is_all(destination, 3));
  EXPECT_EQ(copies(Verdict::taken_over), 2);
}

TEST_F(Accelerated, AnotherThreadsCommandNeverRunsDuringACopy) {
  constexpr std::uint8_t kWrites = 40;
  fill(0);
  std::future<void> writer = std::async(std::launch::async, [&] {
    for (std::uint8_t value = 1; value <= kWrites; ++value) {
      Bytes bytes(kLarge, value);
      wait(copy(clEnqueueWriteBuffer, bytes, value % 2));
    }
  });

  // One command takes the buffer's first byte, and one from its middle.
  const std::array<std::size_t, 3> origin = {};
  const std::array<std::size_t, 3> region = {1, 2, 1};
  int torn = 0;
  while (writer.wait_for(0s) != std::future_status::ready) {
    std::array<std::uint8_t, 2> ends = {};
    cl_event read = nullptr;
    check(
        clEnqueueReadBufferRect(queue_.get(), buffer_.get(), CL_FALSE, origin.data(), origin.data(),
                                region.data(), kLarge / 2, 0, 0, 0, ends.data(), 0, nullptr, &read),
        "clEnqueueReadBufferRect");
    wait(Owned<cl_event>(read));
    torn += ends[0] != ends[1] ? 1 : 0;
  }
  writer.get();
  EXPECT_EQ(torn, 0);
  EXPECT_GE(copies(Verdict::taken_over), kWrites / 2);
}

TEST_F(Accelerated, SmallCopiesAndMappedMemoryGoToTheDriver) {
  Bytes few(1000);
  copy(clEnqueueWriteBuffer, few, CL_TRUE);
  const support::MappedHostBuffer pinned(session_.context.get(), queue_.get(), kLarge + 100);
  std::fill(pinned.bytes().begin(), pinned.bytes().end(), std::byte{8});
  check(clEnqueueWriteBuffer(queue_.get(), buffer_.get(), CL_TRUE, 0, kLarge,
                             pinned.bytes().data() + 100, 0, nullptr, nullptr),
        "clEnqueueWriteBuffer");

  EXPECT_EQ(copies(Verdict::small), 1);
  EXPECT_EQ(copies(Verdict::pinned), 1);
  EXPECT_EQ(copies(Verdict::taken_over), 0);
  EXPECT_TRUE(buffer_is_all(8));
}

TEST_F(Accelerated, ReadingABufferIntoItsOwnHostMemoryGoesToTheDriver) {
  Bytes bytes(kLarge, 0);
  buffer_.reset(
      clCreateBuffer(session_.context.get(), CL_MEM_USE_HOST_PTR, kLarge, bytes.data(), nullptr));
  fill(3);
  copy(clEnqueueReadBuffer, bytes, CL_TRUE);
  buffer_.reset();

  EXPECT_TRUE(is_all(bytes, 3));
  EXPECT_EQ(copies(Verdict::pinned), 1);
}

TEST_F(Accelerated, CopyOutlivesTheProgramsLastReferences) {
  Bytes bytes(kLarge, 0);
  session_.context.reset();
  fill(1);
  const Owned<cl_event> done = copy(clEnqueueReadBuffer, bytes, CL_FALSE);
  buffer_.reset();
  queue_.reset();

  EXPECT_EQ(wait(done), CL_SUCCESS);
  EXPECT_TRUE(is_all(bytes, 1));
  EXPECT_EQ(copies(Verdict::taken_over), 1);
}

TEST_F(Accelerated, ReleasingTheContextFreesWhatWasHeldForIt) {
  // A small buffer keeps the context there to be asked.
  const auto references_left = [](Session& session) {
    const Owned<cl_mem> witness = session.buffer(1);
    cl_context context = session.context.get();
    session.context.reset();
    cl_uint count = 0;
    clGetContextInfo(context, CL_CONTEXT_REFERENCE_COUNT, sizeof count, &count, nullptr);
    return count;
  };
  Bytes bytes(kLarge);
  copy(clEnqueueWriteBuffer, bytes, CL_TRUE);
  clFinish(queue_.get());
  buffer_.reset();
  queue_.reset();

  Session untouched;
  EXPECT_EQ(references_left(session_), references_left(untouched));
  EXPECT_EQ(copies(Verdict::taken_over), 1);
}

/// With a driver that breaks on request.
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

TEST_F(AcceleratedFault, BehindItsOwnUserEventTheProgramMeetsTheDriversLateness) {
  const Owned<cl_event> gate = session_.user_event();
  EXPECT_EQ(read_invalid_rectangle(queue_.get(), gate.get()),
            is_nvidia() ? CL_SUCCESS : CL_INVALID_VALUE);
  clSetUserEventStatus(gate.get(), CL_COMPLETE);
}

TEST_F(AcceleratedFault, NonBlockingCopyReturnsWhileTheDeviceStandsStill) {
  Bytes bytes(kLarge, 3);
  strict::stop_device();
  const Owned<cl_event> done = copy(clEnqueueWriteBuffer, bytes, CL_FALSE);
  EXPECT_GT(status_of(done.get()), CL_COMPLETE);
  strict::start_device();

  EXPECT_TRUE(buffer_is_all(3));
  EXPECT_EQ(copies(Verdict::taken_over), 2);
}

TEST_F(AcceleratedFault, FailedTransferIsTheCallsErrorOrTheEvents) {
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
  EXPECT_EQ(copies(Verdict::taken_over), 2);
}

TEST_F(AcceleratedFault, CopyWhosePlaceCannotBeHeldGoesToTheDriver) {
  queue_ = session_.queue();
  std::uint8_t value = 0;
  for (const char* call : {"clEnqueueMigrateMemObjects", "clCreateUserEvent", "clEnqueueMarker"}) {
    for (const cl_bool blocking : {CL_TRUE, CL_FALSE}) {
      Bytes bytes(kLarge, ++value);
      strict::inject({.call = 1, .only = call});
      EXPECT_EQ(wait(copy(clEnqueueWriteBuffer, bytes, blocking)), CL_SUCCESS) << call;
      EXPECT_NE(strict::injected(), "") << call;
      EXPECT_TRUE(buffer_is_all(value)) << call;
    }
  }
  EXPECT_EQ(copies(Verdict::taken_over), 6) << "the reads, and none of the writes";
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
  EXPECT_EQ(copies(Verdict::taken_over), 1);
}

}  // namespace
}  // namespace clferry::accelerator::test
