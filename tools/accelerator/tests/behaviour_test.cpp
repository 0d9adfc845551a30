// What a program can observe of a copy that is taken over.

#include "fixture.hpp"

#include <algorithm>
#include <chrono>
#include <future>
#include <thread>
#include <utility>

namespace clferry::accelerator::test {
namespace {

using namespace std::chrono_literals;

constexpr const char* kLeftToNvidia =
    "while a user event is unset, NVIDIA's driver gets the copies";

cl_ulong time_of(const Owned<cl_event>& event, cl_profiling_info name) {
  cl_ulong time = 0;
  check(clGetEventProfilingInfo(event.get(), name, sizeof time, &time, nullptr), "profiling");
  return time;
}

/// One command takes the buffer's first byte, and one from its middle.
Owned<cl_event> read_two_ends(cl_command_queue queue, cl_mem buffer,
                              std::array<std::uint8_t, 2>& ends) {
  const std::array<std::size_t, 3> origin = {};
  const std::array<std::size_t, 3> region = {1, 2, 1};
  cl_event read = nullptr;
  check(clEnqueueReadBufferRect(queue, buffer, CL_FALSE, origin.data(), origin.data(),
                                region.data(), kLarge / 2, 0, 0, 0, ends.data(), 0, nullptr, &read),
        "clEnqueueReadBufferRect");
  return Owned<cl_event>(read);
}

TEST_F(Accelerated, BlockingCopyIsCompleteOnReturn) {
  Bytes bytes(kLarge, 7);
  const Owned<cl_event> done = copy(clEnqueueWriteBuffer, bytes, CL_TRUE);
  std::fill(bytes.begin(), bytes.end(), 0);

  EXPECT_EQ(status_of(done.get()), CL_COMPLETE);
  EXPECT_EQ(event_info<cl_command_type>(done.get(), CL_EVENT_COMMAND_TYPE),
            CL_COMMAND_WRITE_BUFFER);
  EXPECT_EQ(event_info<cl_command_queue>(done.get(), CL_EVENT_COMMAND_QUEUE), queue_.get());
  EXPECT_TRUE(buffer_is_all(7));
  EXPECT_EQ(copies(Decision::taken_over), 2);
}

TEST_F(Accelerated, EventKeepsItsTypeUntilTheLastRelease) {
  Bytes bytes(kLarge);
  const Owned<cl_event> done = copy(clEnqueueReadBuffer, bytes, CL_TRUE);
  clRetainEvent(done.get());
  clReleaseEvent(done.get());

  EXPECT_EQ(event_info<cl_command_type>(done.get(), CL_EVENT_COMMAND_TYPE), CL_COMMAND_READ_BUFFER);
  EXPECT_EQ(copies(Decision::taken_over), 1);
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
  EXPECT_EQ(copies(Decision::taken_over), 1);
}

TEST_F(Accelerated, QueueWithoutProfilingGivesNoTimes) {
  queue_ = session_.queue();
  Bytes bytes(kLarge);
  const Owned<cl_event> done = copy(clEnqueueWriteBuffer, bytes, CL_TRUE);

  cl_ulong time = 0;
  EXPECT_EQ(
      clGetEventProfilingInfo(done.get(), CL_PROFILING_COMMAND_START, sizeof time, &time, nullptr),
      CL_PROFILING_INFO_NOT_AVAILABLE);
  EXPECT_EQ(copies(Decision::taken_over), 1);
}

TEST_F(Accelerated, UnsetUserEventHoldsTheCopyAndTheQueueBehindIt) {
  if (is_nvidia()) GTEST_SKIP() << kLeftToNvidia;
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
  EXPECT_EQ(copies(Decision::taken_over), 2);
}

TEST_F(Accelerated, InvalidRectangleBehindACopyFailsInItsCall) {
  const Owned<cl_command_queue> other_queue = session_.queue();
  Bytes bytes(kLarge, 1);
  const Owned<cl_event> written = copy(clEnqueueWriteBuffer, bytes, CL_FALSE);
  EXPECT_EQ(read_invalid_rectangle(queue_.get()), CL_INVALID_VALUE);
  EXPECT_EQ(read_invalid_rectangle(other_queue.get(), written.get()), CL_INVALID_VALUE);

  EXPECT_TRUE(buffer_is_all(1));
  EXPECT_EQ(copies(Decision::taken_over), 2);
}

TEST_F(Accelerated, CopyOnNvidiaEndsWithinItsCallOnceAllUserEventsAreSet) {
  if (!is_nvidia()) GTEST_SKIP() << "the device is not NVIDIA's";
  const Owned<cl_event> gate = session_.user_event();
  Bytes bytes(kLarge, 2);
  const Owned<cl_event> held = copy(clEnqueueWriteBuffer, bytes, CL_FALSE, gate.get());
  clSetUserEventStatus(gate.get(), CL_COMPLETE);
  EXPECT_EQ(wait(held), CL_SUCCESS);
  EXPECT_EQ(copies(Decision::taken_over), 0);

  const Owned<cl_event> written = copy(clEnqueueWriteBuffer, bytes, CL_FALSE);
  EXPECT_EQ(status_of(written.get()), CL_COMPLETE);
  std::fill(bytes.begin(), bytes.end(), 0);

  EXPECT_TRUE(buffer_is_all(2));
  EXPECT_EQ(copies(Decision::taken_over), 2);
}

TEST_F(Accelerated, ContextMayBeReleasedTheMomentThatACopyEnds) {
  Bytes bytes(kLarge);
  EXPECT_EQ(wait(copy(clEnqueueWriteBuffer, bytes, CL_FALSE)), CL_SUCCESS);
  buffer_.reset();
  queue_.reset();
  session_.context.reset();
  EXPECT_EQ(copies(Decision::taken_over), 1);
}

TEST_F(Accelerated, OutOfOrderQueueKeepsToTheWaitLists) {
  queue_ = session_.queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  Bytes bytes(kLarge, 0);
  const Owned<cl_event> filled = fill(4);
  EXPECT_EQ(wait(copy(clEnqueueReadBuffer, bytes, CL_FALSE, filled.get())), CL_SUCCESS);
  EXPECT_TRUE(is_all(bytes, 4));
  EXPECT_EQ(copies(Decision::taken_over), 1);
}

TEST_F(Accelerated, OutOfOrderQueueLetsALaterCopyPassAHeldOne) {
  if (is_nvidia()) GTEST_SKIP() << kLeftToNvidia;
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
  EXPECT_EQ(copies(Decision::taken_over), 3);
}

TEST_F(Accelerated, FailedUserEventFailsTheCopyAndMovesNothing) {
  if (is_nvidia()) GTEST_SKIP() << kLeftToNvidia;
  ASSERT_EQ(wait(fill(5)), CL_SUCCESS);
  Bytes bytes(kLarge, 6);
  const Owned<cl_event> gate = session_.user_event();
  const Owned<cl_event> done = copy(clEnqueueWriteBuffer, bytes, CL_FALSE, gate.get());
  clSetUserEventStatus(gate.get(), -1);

  EXPECT_EQ(wait(done), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_EQ(copies(Decision::taken_over), 1);
  queue_ = session_.queue();
  EXPECT_TRUE(buffer_is_all(5));
  SKIP_ON_DRIVER(session_.device, clferry::test::kIntelCpuRuntime,
                 "gives any failed command the status CL_COMPLETE");
  EXPECT_LT(status_of(done.get()), 0);
}

TEST_F(Accelerated, CallbackSeesTheBytesAndTheEventThatWasReleased) {
  if (is_nvidia()) GTEST_SKIP() << kLeftToNvidia;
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
  EXPECT_EQ(copies(Decision::taken_over), 1);
}

TEST_F(Accelerated, CallbackMayEnqueueACopyAndReleaseEverything) {
  struct Chain {
    Session session;
    Owned<cl_command_queue> queue;
    Owned<cl_mem> buffer;
    Bytes& bytes;
    std::promise<Owned<cl_event>> read = {};
  };
  const bool callback_copies_too = !is_nvidia();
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
  EXPECT_EQ(copies(Decision::taken_over), callback_copies_too ? 2 : 1);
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

  int torn = 0;
  while (writer.wait_for(0s) != std::future_status::ready) {
    std::array<std::uint8_t, 2> ends = {};
    wait(read_two_ends(queue_.get(), buffer_.get(), ends));
    torn += ends[0] != ends[1] ? 1 : 0;
  }
  writer.get();
  EXPECT_EQ(torn, 0);
  EXPECT_GE(copies(Decision::taken_over), kWrites / 2);
}

TEST_F(Accelerated, CallbackGetsItsCommandInBetweenAnotherThreadsCopies) {
  struct Look {
    cl_command_queue queue;
    cl_mem buffer;
    std::array<std::uint8_t, 2> ends = {1, 0};
    std::promise<Owned<cl_event>> read = {};
  };
  fill(0);
  const auto look = std::make_shared<Look>(Look{queue_.get(), buffer_.get()});
  std::future<Owned<cl_event>> read = look->read.get_future();
  const Owned<cl_command_queue> other_queue = session_.queue();
  const auto notify = [](cl_event, cl_int, void* data) {
    const std::unique_ptr<std::shared_ptr<Look>> shared(static_cast<std::shared_ptr<Look>*>(data));
    Look& self = **shared;
    self.read.set_value(read_two_ends(self.queue, self.buffer, self.ends));
  };

  std::array<Bytes, 2> sources = {Bytes(kLarge, 1), Bytes(kLarge, 2)};
  std::size_t writes = 0;
  for (; read.wait_for(0s) != std::future_status::ready; ++writes) {
    copy(clEnqueueWriteBuffer, sources.at(writes % 2), CL_TRUE);
    if (writes != 0) continue;
    cl_event marker = nullptr;
    check(clEnqueueMarkerWithWaitList(other_queue.get(), 0, nullptr, &marker), "a marker");
    const Owned<cl_event> owned(marker);
    check(clSetEventCallback(marker, CL_COMPLETE, notify, new auto(look)), "clSetEventCallback");
    check(clFlush(other_queue.get()), "clFlush");
  }
  EXPECT_EQ(wait(read.get()), CL_SUCCESS);
  EXPECT_EQ(look->ends[0], look->ends[1]);
  EXPECT_GE(copies(Decision::taken_over), 1);
}

TEST_F(Accelerated, SmallCopiesAndMappedMemoryGoToTheDriver) {
  Bytes few(1000);
  copy(clEnqueueWriteBuffer, few, CL_TRUE);
  const support::MappedHostBuffer pinned(session_.context.get(), queue_.get(), kLarge + 100);
  std::fill(pinned.bytes().begin(), pinned.bytes().end(), std::byte{8});
  check(clEnqueueWriteBuffer(queue_.get(), buffer_.get(), CL_TRUE, 0, kLarge,
                             pinned.bytes().data() + 100, 0, nullptr, nullptr),
        "clEnqueueWriteBuffer");

  EXPECT_EQ(copies(Decision::too_small), 1);
  EXPECT_EQ(copies(Decision::pinned), 1);
  EXPECT_EQ(copies(Decision::taken_over), 0);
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
  EXPECT_EQ(copies(Decision::pinned), 1);
}

TEST_F(Accelerated, CopyOutlivesTheProgramsLastReferences) {
  SKIP_ON_DRIVER(session_.device, clferry::test::kIntelCpuRuntime,
                 "forgets a released context that its queues still use");
  Bytes bytes(kLarge, 0);
  session_.context.reset();
  fill(1);
  const Owned<cl_event> done = copy(clEnqueueReadBuffer, bytes, CL_FALSE);
  buffer_.reset();
  queue_.reset();

  EXPECT_EQ(wait(done), CL_SUCCESS);
  EXPECT_TRUE(is_all(bytes, 1));
  EXPECT_EQ(copies(Decision::taken_over), 1);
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
  EXPECT_EQ(copies(Decision::taken_over), 1);
}

}  // namespace
}  // namespace clferry::accelerator::test
