// How the engine chooses between staging and the driver, and how it runs small copies in a row.

#include <thread>

#include "hostile_test.hpp"

namespace clferry::hostile {
namespace {

class Paths : public HostileTest {
 protected:
  static constexpr std::size_t kBytes = 2 * kMiB + 1;
  static constexpr std::chrono::milliseconds kSlow{250};

  /// The routes of the last of several uploads and downloads, each of which is checked.
  static std::array<Route, 2> routes_after_timing() {
    const Engine engine = Engine::open({}, {.path = PathMode::automatic});
    const Buffer buffer = engine.allocate(kBytes);
    std::array<Route, 2> routes;
    for (unsigned round = 0; round < 12; ++round) {
      const Bytes source = Dice(round).bytes(kBytes);
      Bytes result(kBytes);
      const Event sent = engine.upload(buffer, source);
      sent.wait();
      const Event fetched = engine.download(result, buffer);
      fetched.wait();
      EXPECT_TRUE(same_bytes(result, source));
      routes = {sent.route(), fetched.route()};
      if (std::ranges::all_of(routes, [](Route one) { return one.reason.ends_with("were timed"); }))
        break;
    }
    return routes;
  }

  /// Starts an upload for each word of `source`, and waits for none.
  static std::vector<Event> upload_words(const Engine& engine, const Buffer& buffer,
                                         std::span<const std::byte> source) {
    std::vector<Event> events;
    for (std::size_t at = 0; at < source.size(); at += 4)
      events.push_back(engine.upload(buffer.slice(at, 4), source.subspan(at, 4)));
    return events;
  }
};

TEST_F(Paths, StagingIsGivenUpWhereTheDriverIsFaster) {
  set(&Settings::pinned_time_per_mib, kSlow);
  for (const Route& route : routes_after_timing()) {
    EXPECT_EQ(route.path, Path::driver);
    EXPECT_EQ(route.reason, "the driver was faster than staging when both were timed");
  }
}

TEST_F(Paths, StagingIsKeptWhereTheDriverIsSlower) {
  set(&Settings::pageable_time_per_mib, kSlow);
  for (const Route& route : routes_after_timing()) {
    EXPECT_EQ(route.path, Path::staged);
    EXPECT_EQ(route.reason, "staging was faster than the driver when both were timed");
  }
}

TEST_F(Paths, AFirstCopyGoesToTheDriverAndTheRingIsPinnedAfterIt) {
  const Engine engine = Engine::open({}, {.path = PathMode::automatic});
  const Buffer buffer = engine.allocate(kBytes);
  const Bytes source = Dice(1).bytes(kBytes);
  strict::reset_counters();
  strict::stop_device();
  const Event sent = engine.upload(buffer, source);
  EXPECT_FALSE(sent.wait_for(std::chrono::milliseconds(20)));
  EXPECT_EQ(strict::counters().allocations, 0U);
  strict::start_device();
  sent.wait();
  EXPECT_EQ(sent.route().path, Path::driver);
  while (engine.statistics().pool.held_bytes < 16 * kMiB) std::this_thread::yield();
  EXPECT_TRUE(same_bytes(contents_of(engine, buffer), source));
}

TEST_F(Paths, TheDriverSettingPinsNothingAndStillStreams) {
  const Engine engine = Engine::open({}, {.path = PathMode::driver});
  const Bytes source = Dice(2).bytes(kLargeBytes);
  EXPECT_TRUE(same_bytes(round_trip(engine, source), source));
  const Mixer mixer(engine);
  EightChunks stream;
  stream.start(engine, mixer).wait();
  EXPECT_TRUE(stream.is_right());
  EXPECT_EQ(engine.statistics().bytes.staged, 0U);
  EXPECT_EQ(engine.statistics().pool.allocations, 0U);
}

TEST_F(Paths, SmallCopiesInARowDoNotWaitForTheDevice) {
  const Engine engine = Engine::open();
  const Bytes source = Dice(3).bytes(4 * 200);
  const Buffer buffer = engine.allocate(source.size());
  const std::vector<Event> first = upload_words(engine, buffer, std::span(source).first(4 * 10));
  strict::stop_device();
  const std::vector<Event> rest = upload_words(engine, buffer, source);
  strict::start_device();
  rest.front().cancel();  // Too late for this copy, and no concern of its neighbours.
  for (const Event& event : rest) event.wait();
  EXPECT_TRUE(same_bytes(contents_of(engine, buffer), source));
}

TEST_F(Paths, SmallCopiesStayInARowWhileOldEventsAreDropped) {
  const Engine engine = Engine::open();
  const Bytes source = Dice(3).bytes(4 * 20);
  const Buffer buffer = engine.allocate(source.size());
  std::vector<Event> events = upload_words(engine, buffer, source);
  for (const Event& event : events) event.wait();
  for (std::size_t word = 0; word < events.size(); ++word) {
    if (word == 10) strict::stop_device();
    events[word] = engine.upload(buffer.slice(4 * word, 4), std::span(source).subspan(4 * word, 4));
  }
  EXPECT_FALSE(events.back().ready());
  strict::start_device();
}

TEST_F(Paths, AFailureInTheMiddleOfARowOfSmallCopiesIsReported) {
  const Engine engine = Engine::open({}, {.log = LogLevel::error});
  const Bytes source = Dice(4).bytes(4 * 20);
  const Buffer buffer = engine.allocate(source.size());
  strict::inject({.command = 10, .only = "clEnqueueWriteBuffer"});
  const std::vector<Event> events = upload_words(engine, buffer, source);
  EXPECT_EQ(code_of([&] { events[0].wait(); }), std::nullopt);
  EXPECT_EQ(code_of([&] { events[9].wait(); }), ErrorCode::driver);
}

}  // namespace
}  // namespace clferry::hostile
