// Exit, fork, exceptions, and objects that outlive their engine.

#include <sys/wait.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "hostile_test.hpp"

namespace clferry::hostile {
namespace {

using ::testing::ExitedWithCode;
using Lifetime = HostileTest;

// Work in flight, with all that it needs.
struct InFlight {
  // PoCL compiles at the first launch, which can take longer than the engine waits at exit.
  Event start_warm_stream() {
    stream.start(engine, mixer).wait();
    std::fill(stream.output.begin(), stream.output.end(), std::byte{});
    return stream.start(engine, mixer);
  }

  Engine engine = Engine::open();
  Mixer mixer{engine};
  Bytes source = Bytes(16 * kMiB);
  Bytes result = Bytes(source.size());
  EightChunks stream{};
  Buffer buffer = engine.allocate(source.size());
  PinnedMemory pinned = engine.allocate_pinned(kMiB);
  Event streamed = start_warm_stream();
  Event sent = engine.upload(buffer, source);
  Event fetched = engine.download(result, buffer, {sent});
};

// Constructed before the driver is loaded, and so destroyed after it has shut down.
std::optional<InFlight> global_work;

// Once exit has begun the engine leaks on purpose, rather than call a driver that may be gone.
template <class Start>
void exit_after(const Start& start) {
  Settings slow = strict::settings();
  slow.delay = std::chrono::milliseconds(2);
  slow.allow_leaks = true;
  strict::configure(slow);
  start();
  std::exit(0);
}

TEST_F(Lifetime, ExitWithWorkInFlightInAGlobal) {
  EXPECT_EXIT(exit_after([] { global_work.emplace(); }), ExitedWithCode(0), "");
}

TEST_F(Lifetime, ExitWithWorkInFlightInALocalStatic) {
  EXPECT_EXIT(exit_after([] { static const InFlight work; }), ExitedWithCode(0), "");
}

TEST_F(Lifetime, ExitWithWorkInFlightThatIsNeverDestroyed) {
  [[maybe_unused]] static const InFlight* volatile work = nullptr;
  EXPECT_EXIT(exit_after([] { work = new InFlight; }), ExitedWithCode(0), "");
}

// Counts the calls that do not give the right error, then drops everything.
int misbehaviours_in_forked_child(std::optional<InFlight>& work) {
  const auto misbehaves = [](const auto& call) {
    const auto error = error_of(call);
    return error && error->code() == ErrorCode::forked && std::strstr(error->what(), "fork") ? 0
                                                                                             : 1;
  };
  const int count =
      misbehaves([] { return Engine::open(); }) + misbehaves([] { return list_devices(); }) +
      misbehaves([&] { return work->engine.allocate(1); }) +
      misbehaves([&] { return work->engine.allocate_pinned(1); }) +
      misbehaves([&] { return work->engine.upload(work->buffer, work->source); }) +
      misbehaves([&] { return work->stream.start(work->engine, work->mixer); }) +
      misbehaves([&] { return Mixer(work->engine); }) +
      misbehaves([&] { return work->buffer.map(); }) + misbehaves([&] { work->fetched.wait(); });
  work.reset();
  return count;
}

TEST_F(Lifetime, AForkedChildGetsAClearErrorAndTheParentGoesOn) {
  set(&Settings::delay, std::chrono::milliseconds(5));
  std::optional<InFlight> work(std::in_place);
  strict::stop_device();
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(misbehaviours_in_forked_child(work));
  }
  int status = 0;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  strict::start_device();
  EXPECT_EQ(status, 0) << "exit status " << WEXITSTATUS(status);
  work->streamed.wait();
  EXPECT_TRUE(work->stream.is_right());
}

TEST_F(Lifetime, WaitThrowsWhatAnyCallbackThrew) {
  struct Thrown {};
  for (const DeviceModel model : {DeviceModel::discrete, DeviceModel::aligned_apu}) {
    set(&Settings::model, model);
    const Engine engine = Engine::open();
    const Mixer mixer(engine);
    EightChunks stream;
    for (const std::string_view thrower : {"compute", "progress", "producer", "consumer"}) {
      SCOPED_TRACE(thrower);
      int calls = 0;
      const auto third_throws = [&](std::string_view caller) {
        if (caller == thrower && ++calls == 3) throw Thrown{};
      };
      StreamSpec spec = stream.spec();
      spec.progress = [&](const Progress&) { third_throws("progress"); };
      if (thrower == "producer") {
        spec.inputs = {producer<std::uint64_t>(
            [&](std::span<std::uint64_t> room) { return third_throws("producer"), room.size(); })};
      } else if (thrower == "consumer") {
        spec.outputs = {consumer<std::uint64_t>([&](auto) { third_throws("consumer"); })};
      }
      const Event streamed = engine.stream(spec, [&](const Chunk& chunk) {
        const cl_int status = EightChunks::compute(mixer, chunk);
        third_throws("compute");
        return status;
      });
      EXPECT_THROW(streamed.wait(), Thrown);
      EXPECT_EQ(calls, 3);
    }
    stream.start(engine, mixer).wait();
    EXPECT_TRUE(stream.is_right()) << "the engine works on";
  }
}

TEST_F(Lifetime, BuffersAndEventsOutliveTheirEngine) {
  set(&Settings::delay, std::chrono::milliseconds(1));
  std::optional<Engine> engine = Engine::open();
  const Bytes source = Dice(1).bytes(kLargeBytes);
  const Buffer buffer = engine->allocate(source.size());
  const PinnedMemory pinned = engine->allocate_pinned(source.size());
  const Mixer mixer(*engine);
  EightChunks stream;
  const Event sent = engine->upload(buffer, source);
  const Event fetched = engine->download(pinned.bytes(), buffer, {sent});
  const Event streamed = stream.start(*engine, mixer);
  engine.reset();

  fetched.wait();
  streamed.wait();
  EXPECT_TRUE(same_bytes(pinned.bytes(), source));
  EXPECT_TRUE(stream.is_right());
  EXPECT_TRUE(same_bytes(buffer.map(MapAccess::read).bytes(), source));
}

TEST_F(Lifetime, APinnedBlockDroppedInUseIsNotReusedEarly) {
  const Engine engine = Engine::open();
  const Bytes source = Dice(2).bytes(kMiB);
  const Buffer buffer = engine.allocate(kMiB);
  PinnedMemory block = engine.allocate_pinned(kMiB);
  std::memcpy(block.bytes().data(), source.data(), kMiB);

  set(&Settings::delay, std::chrono::milliseconds(50));
  const Event sent = engine.upload(buffer, block.bytes());
  set(&Settings::delay, std::chrono::milliseconds(0));
  block = PinnedMemory();
  Dice(3).fill(engine.allocate_pinned(kMiB).bytes());
  engine.trim();
  sent.wait();
  EXPECT_TRUE(same_bytes(contents_of(engine, buffer), source));
}

}  // namespace
}  // namespace clferry::hostile
