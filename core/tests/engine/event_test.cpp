#include "fixture.hpp"

#include <atomic>
#include <future>
#include <thread>

namespace clferry::test {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;

class Events : public EngineTest {
 protected:
  /// Triples `buffer` in place, as a step among the engine's work.
  Event enqueue_triple(const WaitList& after) {
    return engine.enqueue(
        [memory = buffer.native(), count = words.size()](cl_command_queue queue, cl_event* last) {
          const std::size_t one = 1;
          clSetKernelArg(triple().native(), 0, sizeof(cl_mem), &memory);
          clSetKernelArg(triple().native(), 1, sizeof(cl_mem), &memory);
          return clEnqueueNDRangeKernel(queue, triple().native(), 1, nullptr, &count, &one, 0,
                                        nullptr, last);
        },
        after);
  }

  Words words = pattern(100000);
  Words back = Words(words.size());
  Buffer buffer = filled(words);
  Gate gate{engine};
};

TEST_F(Events, HoldWorkBackWithoutReadingItsSourceOrDelayingOtherWork) {
  const Event held = engine.upload(buffer, back, {gate.event()});
  EXPECT_EQ(contents(buffer), words);
  EXPECT_FALSE(held.ready());
  EXPECT_FALSE(held.wait_for(2ms));
  std::fill(back.begin(), back.end(), 42U);
  gate.open();
  EXPECT_TRUE(held.wait_for(std::chrono::nanoseconds::max()));
  EXPECT_EQ(contents(buffer), back);
}

TEST_F(Events, TakeAnyDurationAsATimeout) {
  const Event held = engine.download(back, buffer, {gate.event()});
  EXPECT_FALSE(held.wait_for(0.002s));
  EXPECT_FALSE(held.wait_for(std::chrono::hours::min()));
  const std::jthread opener([&] {
    std::this_thread::sleep_for(20ms);
    gate.open();
  });
  EXPECT_TRUE(held.wait_for(std::chrono::seconds::max()));
}

TEST_F(Events, CompleteWithNobodyWaiting) {
  const Event fetched = engine.download(back, buffer, {gate.event()});
  cl_event native = fetched.native();
  gate.open();
  ASSERT_EQ(clWaitForEvents(1, &native), CL_SUCCESS);
  EXPECT_TRUE(fetched.ready());
  EXPECT_EQ(back, words);
  EXPECT_EQ(fetched.native(), native);
}

TEST_F(Events, OrderTheCallersCommandsAmongCopies) {
  const Event first = enqueue_triple({gate.event()});
  const Event second = enqueue_triple({first});
  gate.open();
  engine.download(back, buffer, {second}).wait();
  EXPECT_EQ(back, tripled(tripled(words)));

  const Event third = enqueue_triple({});
  const Event fourth = enqueue_triple({third});
  fourth.wait();
  EXPECT_TRUE(third.ready());
  EXPECT_EQ(contents(buffer), tripled(tripled(back)));
}

TEST_F(Events, OfAnotherEngineServeInAWaitList) {
  const Engine other = Engine::open();
  const Buffer far = other.allocate(buffer.size());
  const Event fetched = engine.download(back, buffer, {gate.event()});
  const Event sent = other.upload(far, back, std::vector{fetched});
  gate.open();
  Words arrived(words.size());
  other.download(arrived, far, {sent}).wait();
  EXPECT_EQ(arrived, words);
}

TEST_F(Events, PassAFailureDownTheChainAndMoveNothing) {
  const Event first = engine.upload(buffer, back, {gate.event()});
  const Event second = enqueue_triple({first});
  const Event third = engine.download(back, buffer, {second});
  cl_event native = third.native();
  gate.open(CL_OUT_OF_RESOURCES);
  for (int time = 0; time < 2; ++time) {
    EXPECT_TRUE(throws(ErrorCode::driver, "CL_OUT_OF_RESOURCES (-5)", [&] { third.wait(); }));
  }
  EXPECT_EQ(clWaitForEvents(1, &native), CL_SUCCESS);
  EXPECT_TRUE(throws(ErrorCode::driver, "waited for failed", [&] { return second.native(); }));
  EXPECT_EQ(back, Words(words.size()));
  EXPECT_EQ(contents(buffer), words);
}

TEST_F(Events, CancelWorkThatWaitsAndWorkThatWaitsForIt) {
  const Event first = engine.upload(buffer, back, {gate.event()});
  const Event second = engine.upload(buffer, back, {first});
  const Event third = engine.upload(buffer, back, {second});
  second.cancel();
  EXPECT_TRUE(throws(ErrorCode::cancelled, "was cancelled", [&] { third.wait(); }));
  EXPECT_FALSE(first.ready());
  first.cancel();
  EXPECT_TRUE(throws(ErrorCode::cancelled, "upload", [&] { first.wait(); }));
  EXPECT_EQ(contents(buffer), words);
}

TEST_F(Events, WaitInTheLastHandlesDestructor) {
  std::jthread opener;
  {
    const Event fetched = engine.download(back, buffer, {gate.event()});
    { const std::vector copies(2, fetched); }
    opener = std::jthread([this] {
      std::this_thread::sleep_for(5ms);
      gate.open();
    });
  }
  EXPECT_EQ(back, words);
}

TEST_F(Events, CancelDuringUnwindingInsteadOfWaitingForEver) {
  const auto give_up = [&] {
    const Event never = engine.upload(buffer, back, {gate.event()});
    throw std::logic_error("something else");
  };
  EXPECT_THROW(give_up(), std::logic_error);
  gate.open();
  EXPECT_EQ(contents(buffer), words);
}

TEST_F(Events, LogAnErrorOnlyIfNobodyWaited) {
  const auto log_of = [](bool wait) {
    ::testing::internal::CaptureStderr();
    {
      const Engine own = engine_with({.log = LogLevel::error});
      const Event failed =
          own.enqueue([](cl_command_queue, cl_event*) { return CL_INVALID_KERNEL; });
      EXPECT_TRUE(!wait || throws(ErrorCode::driver, "CL_INVALID_KERNEL", [&] { failed.wait(); }));
    }
    return ::testing::internal::GetCapturedStderr();
  };
  EXPECT_THAT(log_of(false), HasSubstr("CL_INVALID_KERNEL"));
  EXPECT_EQ(log_of(true), "");
}

TEST_F(Events, ReachTheQueueTogetherOnceTheFirstLaunchOfAChainHas) {
  Gate hold(engine);
  std::promise<void> last_was_called;
  const Event first = engine.enqueue(
      [held = hold.event()](cl_command_queue queue, cl_event* last) {
        return clEnqueueBarrierWithWaitList(queue, 1, &held, last);
      },
      {gate.event()});
  const Event second = enqueue_triple({first});
  const Event third = enqueue_triple({second});
  const Event fourth = engine.enqueue(
      [&](cl_command_queue, cl_event*) {
        last_was_called.set_value();
        return CL_SUCCESS;
      },
      {second, third});
  gate.open();
  EXPECT_EQ(last_was_called.get_future().wait_for(60s), std::future_status::ready);
  EXPECT_FALSE(first.ready());
  hold.open();
  fourth.wait();
  EXPECT_EQ(contents(buffer), tripled(tripled(words)));
}

TEST_F(Events, FormLongChains) {
  const Buffer other = engine.allocate(8);
  Event last = engine.copy(other, buffer.slice(0, 8), {gate.event()});
  for (std::size_t i = 1; i <= 2000; ++i) last = engine.copy(other, buffer.slice(4 * i, 8), {last});
  gate.open();
  last.wait();
  EXPECT_EQ(contents(other), (Words{words[2000], words[2001]}));
}

}  // namespace
}  // namespace clferry::test
