// What a driver may legally do late, or not at all.

#include <thread>

#include "hostile_test.hpp"

namespace clferry::hostile {
namespace {

using namespace std::chrono_literals;

// An engine, and a queue of the program's own beside it.
class Ordering : public HostileTest {
 protected:
  using OwnQueue = std::unique_ptr<_cl_command_queue, decltype(&clReleaseCommandQueue)>;

  static OwnQueue own_queue(const Engine& engine) {
    return {clCreateCommandQueue(engine.context(), engine.device(), 0, nullptr),
            clReleaseCommandQueue};
  }
};

TEST_F(Ordering, TheEngineFlushesTheQueueOfAnEventThatItIsGiven) {
  const Engine engine = Engine::open();
  const OwnQueue queue = own_queue(engine);
  const Bytes source = Dice(1).bytes(kLargeBytes);
  const Buffer first = engine.allocate(source.size());
  const Buffer second = engine.allocate(source.size());

  const Event sent = engine.upload(first, source);
  cl_event arrived = sent.native();
  cl_event copied = nullptr;
  ASSERT_EQ(clEnqueueCopyBuffer(queue.get(), first.native(), second.native(), 0, 0, source.size(),
                                1, &arrived, &copied),
            CL_SUCCESS);
  Bytes result(source.size());
  const Event fetched = engine.download(result, second, {copied});
  clReleaseEvent(copied);
  fetched.wait();
  EXPECT_TRUE(same_bytes(result, source));
}

TEST_F(Ordering, ALargeCopyReturnsWhileTheDeviceStandsStill) {
  const Engine engine = Engine::open();
  const Bytes source = Dice(2).bytes(kLargeBytes);
  const Buffer buffer = engine.allocate(source.size());
  Bytes result(source.size());
  strict::stop_device();
  const Event sent = engine.upload(buffer, source);
  const Event fetched = engine.download(result, buffer, {sent});
  EXPECT_FALSE(fetched.wait_for(5ms));
  strict::start_device();
  fetched.wait();
  EXPECT_TRUE(same_bytes(result, source));
}

TEST_F(Ordering, TheSourceMayBeFreedOnceItsEventIsDropped) {
  set(&Settings::delay, 2ms);
  const Engine engine = Engine::open();
  for (const std::size_t bytes : {std::size_t{100}, 200 * kKiB, kLargeBytes}) {
    const Bytes expected = Dice(bytes).bytes(bytes);
    const Buffer buffer = engine.allocate(bytes);
    {
      Bytes source = expected;
      static_cast<void>(engine.upload(buffer, source));
      Dice(0).fill(source);
    }
    strict::wait_until_idle();
    EXPECT_TRUE(same_bytes(contents_of(engine, buffer), expected));
  }
}

TEST_F(Ordering, ACompleteUploadIsSeenByEveryQueue) {
  const Engine engine = Engine::open();
  const OwnQueue queue = own_queue(engine);
  for (const std::size_t bytes : {std::size_t{1}, 4 * kKiB, 256 * kKiB, kLargeBytes}) {
    const Bytes source = Dice(bytes).bytes(bytes);
    const Buffer buffer = engine.allocate(bytes);
    engine.upload(buffer, source).wait();
    Bytes seen(bytes);
    ASSERT_EQ(clEnqueueReadBuffer(queue.get(), buffer.native(), CL_TRUE, 0, bytes, seen.data(), 0,
                                  nullptr, nullptr),
              CL_SUCCESS);
    EXPECT_TRUE(same_bytes(seen, source));
  }
}

TEST_F(Ordering, WorkEndsAndSlotsAreReusedWithNoCallbackEverDelivered) {
  set(&Settings::withhold_callbacks, true);
  const Engine engine = Engine::open();
  const Mixer mixer(engine);
  EightChunks stream;
  StreamSpec spec = stream.spec();
  spec.max_chunk_elements /= 16;
  strict::reset_counters();
  engine.stream(spec, [&](const Chunk& chunk) { return EightChunks::compute(mixer, chunk); })
      .wait();
  EXPECT_TRUE(stream.is_right());
  EXPECT_EQ(strict::counters().kernels, 128U);
  EXPECT_LT(strict::counters().allocations, 64U);
}

TEST_F(Ordering, ASmallCopyThatFailsInItsCallSaysSoAtTheWait) {
  const Engine engine = Engine::open();
  const Buffer buffer = engine.allocate(4 * kKiB);
  const Bytes source = Dice(3).bytes(buffer.size());
  Bytes result(source.size());
  const auto expect_failure = [](const Event& event, const std::string& message) {
    const auto error = error_of([&] { event.wait(); });
    ASSERT_TRUE(error);
    EXPECT_THAT(error->what(), HasSubstr(message));
  };
  for (strict::Fault fault : {strict::Fault{.call = 1}, {.command = 1}}) {
    fault.only = "clEnqueueWriteBuffer";
    strict::inject(fault);
    expect_failure(engine.upload(buffer, source), "upload of 4 KiB: writing to the device failed");
    fault.only = "clEnqueueReadBuffer";
    strict::inject(fault);
    expect_failure(engine.download(result, buffer),
                   "download of 4 KiB: reading from the device failed");
  }
  EXPECT_EQ(engine.statistics().bytes.driver, 0U);

  engine.upload(buffer, source).wait();
  engine.download(result, buffer).wait();
  EXPECT_TRUE(same_bytes(result, source));
}

TEST_F(Ordering, AFailedChunkFailsItsStreamAndWhatWaitsForIt) {
  const Engine engine = Engine::open();
  const Mixer mixer(engine);
  const Buffer buffer = engine.allocate(kKiB);
  EightChunks stream;
  StreamSpec spec = stream.spec();
  std::size_t reported_good = 0;
  spec.progress = [&](const Progress& progress) { reported_good = progress.done_elements; };

  strict::inject({.command = 3, .only = "clEnqueueNDRangeKernel"});
  const Event streamed =
      engine.stream(spec, [&](const Chunk& chunk) { return EightChunks::compute(mixer, chunk); });
  Bytes later(kKiB);
  const Event dependant = engine.download(later, buffer, {streamed});
  for (const Event& event : {dependant, streamed}) {
    const auto error = error_of([&] { event.wait(); });
    ASSERT_TRUE(error);
    EXPECT_EQ(error->status(), CL_OUT_OF_RESOURCES) << error->what();
  }
  EXPECT_LE(reported_good, 2 * EightChunks::kChunkElements);
  EXPECT_TRUE(same_bytes(later, Bytes(kKiB)));

  stream.start(engine, mixer).wait();
  EXPECT_TRUE(stream.is_right()) << "the engine works on";
}

TEST_F(Ordering, TheFreezingApuGetsOneQueueAndFinishesAStream) {
  set(&Settings::model, DeviceModel::freezing_apu);
  for (const PathMode path : {PathMode::automatic, PathMode::staged}) {
    const Engine engine = Engine::open({}, {.path = path});
    EXPECT_EQ(engine.info().queues, QueueMode::single);
    const Mixer mixer(engine);
    EightChunks stream;
    stream.start(engine, mixer).wait();
    EXPECT_TRUE(stream.is_right());
  }
}

TEST_F(Ordering, AChainThroughNativeEventsIsPolledInLinearTime) {
  constexpr std::size_t kLinks = 2000;
  const Engine engine = Engine::open();
  cl_event gate = clCreateUserEvent(engine.context(), nullptr);
  std::vector<Event> chain = {engine.copy({}, {}, {gate})};
  while (chain.size() < kLinks) chain.push_back(engine.copy({}, {}, {chain.back().native()}));
  strict::reset_counters();
  clSetUserEventStatus(gate, CL_COMPLETE);
  chain.back().wait();
  clReleaseEvent(gate);
  EXPECT_LT(strict::counters().polls, 100 * kLinks);
}

TEST_F(Ordering, AThousandWaitingCopiesEarnOneWarning) {
  const Engine engine = Engine::open();
  cl_event gate = clCreateUserEvent(engine.context(), nullptr);
  ::testing::internal::CaptureStderr();
  std::vector<Event> waiting;
  while (waiting.size() < 1000) waiting.push_back(engine.copy({}, {}, {gate}));
  while (lseek(STDERR_FILENO, 0, SEEK_CUR) == 0) std::this_thread::sleep_for(10ms);
  std::this_thread::sleep_for(200ms);
  clSetUserEventStatus(gate, CL_COMPLETE);
  for (const Event& event : waiting) event.wait();
  clReleaseEvent(gate);
  const std::string log = ::testing::internal::GetCapturedStderr();
  EXPECT_EQ(std::ranges::count(log, '\n'), 1) << log.substr(0, 1000);
  EXPECT_THAT(log, HasSubstr("a user event that is never set"));
}

TEST_F(Ordering, AStalledWaitSaysWhatItWaitsForAndNamesTheSetting) {
  set(&Settings::model, DeviceModel::freezing_apu);
  const Engine engine = Engine::open({}, {.path = PathMode::staged, .queues = QueueMode::separate});
  const PinnedMemory pinned = engine.allocate_pinned(2 * kMiB);
  const Buffer first = engine.allocate(kMiB);
  const Buffer second = engine.allocate(kMiB);

  set(&Settings::timeout, 1h);
  ::testing::internal::CaptureStderr();
  strict::stop_device();
  const Event sent = engine.upload(first, pinned.bytes().first(kMiB));
  const Event fetched = engine.download(pinned.bytes().last(kMiB), second);
  while (broken_rules() != std::vector{strict::Rule::two_busy_queues}) {
    std::this_thread::sleep_for(1ms);
  }
  strict::start_device();
  const auto logged_bytes = [] { return lseek(STDERR_FILENO, 0, SEEK_CUR); };
  for (const auto before = logged_bytes(); logged_bytes() == before;) {
    if (sent.wait_for(50ms)) break;
  }
  strict::configure(strict::settings());
  sent.wait();
  const std::string log = ::testing::internal::GetCapturedStderr();
  EXPECT_THAT(log, ::testing::ContainsRegex("(up|down)load of 1 MiB has waited"));
  EXPECT_THAT(log, HasSubstr("CLFERRY_QUEUES"));
}

}  // namespace
}  // namespace clferry::hostile
