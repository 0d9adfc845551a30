#include "boxes.hpp"

#include <atomic>
#include <mutex>
#include <thread>

namespace clferry::test {
namespace {

/// A host program with a queue that it guards with a lock.
class HostQueues : public EngineTest {
 protected:
  [[nodiscard]] Engine guest(QueueMode queues = QueueMode::automatic) {
    return engine_with({.queues = queues,
                        .threads = 2,
                        .compute_queue = {plain.get(),
                                          [this] {
                                            mutex.lock();
                                            holder = std::this_thread::get_id();
                                          },
                                          [this] {
                                            holder = std::thread::id();
                                            mutex.unlock();
                                          }}});
  }

  void expect_lent(cl_command_queue queue) const {
    EXPECT_EQ(queue == plain.get(), !single_queue());
    EXPECT_EQ(holder.load() == std::this_thread::get_id(), !single_queue());
  }

  /// The engine then keeps to its own queue, or two would be busy.
  [[nodiscard]] bool single_queue() const { return engine.info().queues == QueueMode::single; }

  static std::function<cl_int(cl_command_queue, cl_event*)> copier(const Buffer& to,
                                                                   const Buffer& from) {
    return [=](cl_command_queue queue, cl_event* last) {
      return clEnqueueCopyBuffer(queue, from.native(), to.native(), 0, 0, to.size(), 0, nullptr,
                                 last);
    };
  }

  PlainQueue plain{engine};
  std::mutex mutex;
  std::atomic<std::thread::id> holder;
};

TEST_F(HostQueues, KernelsGoToTheHostsQueueBetweenAcquireAndRelease) {
  const Engine inside = guest();
  const Words in = pattern(50'000);
  Words out(in.size());
  inside
      .stream({.inputs = {in}, .outputs = {out}, .max_chunk_elements = 8192},
              [&](const Chunk& chunk) {
                expect_lent(chunk.queue);
                return launch_triple(chunk);
              })
      .wait();
  EXPECT_TRUE(out == tripled(in));

  const FrameShape shape{PixelFormat::nv12, 2, 2};
  Bytes frame(shape.packed_bytes());
  FramePipeline pipeline(inside, {shape}, [&](const FrameStep& step) {
    expect_lent(step.queue);
    return CL_SUCCESS;
  });
  pipeline.submit(packed_frame(shape, frame), packed_frame(shape, frame)).wait();
  EXPECT_EQ(holder.load(), std::thread::id());
}

TEST_F(HostQueues, TheQueueIsReleasedWhenACallbackThrows) {
  const Event failed = guest().enqueue([&](cl_command_queue queue, cl_event*) -> cl_int {
    expect_lent(queue);
    throw std::logic_error("thrown");
  });
  EXPECT_THROW(failed.wait(), std::logic_error);
  EXPECT_EQ(holder.load(), std::thread::id());
}

TEST_F(HostQueues, TheHostMaySubmitAndCopyWhileItHoldsItsLock) {
  const Engine inside = guest();
  const Bytes data = noise(kMiB, 1);
  const Buffer first = inside.allocate(kMiB);
  const Buffer second = inside.allocate(kMiB);
  std::unique_lock lock(mutex);
  inside.upload(first, data).wait();
  const Event copied = inside.enqueue(copier(second, first));
  if (!single_queue()) {
    EXPECT_FALSE(copied.wait_for(std::chrono::milliseconds(20)));
  }
  lock.unlock();
  copied.wait();
  EXPECT_TRUE(same_bytes(plain.read(second.native(), kMiB), data));
}

// The host's queue is stuck behind the event, so the work must not need that queue.
TEST_F(HostQueues, TheHostsQueueMayWaitForTheNativeEventOfWorkThatHasKernelsLeft) {
  SKIP_ON_DRIVER(engine.device(), kRusticl22,
                 "holds back the commands ahead of a wait for a user event");
  for (const QueueMode queues : {QueueMode::automatic, QueueMode::single}) {
    const Engine inside = guest(queues);
    const Buffer first = inside.allocate(kMiB);
    const Buffer second = inside.allocate(kMiB);
    for (std::size_t round = 0; round < 12; ++round) {
      const Bytes data = noise(kMiB, round);
      std::unique_lock lock(mutex, std::defer_lock);
      if (round % 2 == 0) lock.lock();
      const Event sent = inside.upload(first, data);
      const Event copied = inside.enqueue(copier(second, first), {sent});
      std::this_thread::sleep_for(std::chrono::microseconds(150 * round));
      if (!lock) lock.lock();
      cl_event native = copied.native();
      ASSERT_EQ(clEnqueueBarrierWithWaitList(plain.get(), 1, &native, nullptr), CL_SUCCESS);
      lock.unlock();
      EXPECT_TRUE(same_bytes(plain.read(second.native(), kMiB), data));
      copied.wait();
    }
  }
}

TEST_F(HostQueues, TheHostsQueueMayWaitForAStreamThatIsUnderWay) {
  SKIP_ON_DRIVER(engine.device(), kRusticl22,
                 "holds back the commands ahead of a wait for a user event");
  const Engine inside = guest();
  const Words in = pattern(50'000);
  Words out(in.size());
  std::atomic<bool> begun = false;
  const Event streamed = inside.stream(
      {.inputs = {in}, .outputs = {out}, .max_chunk_elements = 1024}, [&](const Chunk& chunk) {
        begun = true;
        return launch_triple(chunk);
      });
  while (!begun && !streamed.ready()) std::this_thread::yield();
  {
    const std::lock_guard lock(mutex);
    cl_event native = streamed.native();
    ASSERT_EQ(clEnqueueBarrierWithWaitList(plain.get(), 1, &native, nullptr), CL_SUCCESS);
  }
  EXPECT_EQ(clFinish(plain.get()), CL_SUCCESS);
  streamed.wait();
  EXPECT_TRUE(out == tripled(in));
}

TEST_F(HostQueues, AQueueThatCannotServeIsRefusedWithTheReason) {
  const PlainQueue elsewhere(Engine::open());
  EXPECT_TRUE(rejects("another context",
                      [&] { return engine_with({.compute_queue = {elsewhere.get()}}); }));
  const PlainQueue unordered(engine, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  if (unordered.get() == nullptr) GTEST_SKIP() << "the device has no out-of-order queues";
  EXPECT_TRUE(
      rejects("out-of-order", [&] { return engine_with({.compute_queue = {unordered.get()}}); }));
}

}  // namespace
}  // namespace clferry::test
