#include "fixture.hpp"

#include <algorithm>
#include <thread>

namespace clferry::test {
namespace {

using Copies = EngineTest;

template <class Range>
concept Uploadable = requires(Engine engine, Buffer buffer, Range&& range) {
  engine.upload(buffer, std::forward<Range>(range));
};
template <class Range>
concept Downloadable = requires(Engine engine, Buffer buffer, Range&& range) {
  engine.download(std::forward<Range>(range), buffer);
};
static_assert(Uploadable<const Words&> && Uploadable<std::span<const float>> &&
              Uploadable<int (&)[4]>);
static_assert(!Uploadable<Words> && !Uploadable<const Words> &&
              !Uploadable<std::vector<std::string>&>);
static_assert(Downloadable<Words&> && !Downloadable<const Words&> && !Downloadable<Words>);
static_assert(!std::is_constructible_v<StreamInput, Words> &&
              !std::is_constructible_v<StreamOutput, const Words&>);

TEST_F(Copies, MoveExactlyTheirBytesAtOddSizesAndOffsets) {
  for (const std::size_t bytes :
       {std::size_t{1}, 4 * kKiB + 1, 256 * kKiB, 256 * kKiB + 1, kMiB - 1, 9 * kMiB + 13}) {
    Bytes expected(bytes + 20, 0xAA);
    const Buffer buffer = filled(expected);
    const auto source = pattern<Bytes>(bytes + 3);
    engine.upload(buffer.slice(7, bytes + 5), std::span(source).subspan(3)).wait();
    std::memcpy(&expected[7], &source[3], bytes);
    ASSERT_TRUE(contents<Bytes>(buffer) == expected) << bytes;

    Bytes back(bytes + 20, 0xAA);
    engine.download(std::span(back).subspan(7), buffer.slice(2, bytes + 9).slice(5, bytes)).wait();
    ASSERT_TRUE(back == expected) << bytes;
  }
}

TEST_F(Copies, SayWhichPathTheyTookAndCountIt) {
  const Words large = pattern(kMiB);
  const Buffer buffer = engine.allocate(4 * kMiB);
  const Event small = engine.upload(buffer, std::span(large).first(16));
  const Event sent = engine.upload(buffer, large, {small});
  sent.wait();
  EXPECT_EQ(small.route().path, Path::driver);
  EXPECT_EQ(sent.route().path, stages() ? Path::staged : Path::driver);
  EXPECT_NE(sent.route().reason, "");
  const Statistics::Bytes bytes = engine.statistics().bytes;
  EXPECT_EQ(bytes.staged, stages() ? 4 * kMiB : 0);
  EXPECT_EQ(bytes.staged + bytes.driver, 4 * kMiB + 64);
}

TEST_F(Copies, ThatAreSmallGoTheSameWayAsARectangleOfOneRow) {
  SKIP_WITHOUT_PINNED_MEMORY();
  constexpr std::size_t kBytes = 4 * kKiB;
  const Buffer buffer = engine.allocate(kBytes);
  const PinnedMemory pinned = engine.allocate_pinned(kBytes);
  std::vector<std::byte> ordinary(kBytes);
  for (const std::span<std::byte> host : {pinned.bytes(), std::span(ordinary)}) {
    const Route route = engine.upload_rect(BufferSurface{buffer}, {host.data()}, {kBytes}).route();
    for (const Event& copied : {engine.upload(buffer, host), engine.download(host, buffer)}) {
      EXPECT_EQ(copied.route().path, route.path);
      EXPECT_EQ(copied.route().reason, route.reason);
    }
  }
  EXPECT_EQ(engine.statistics().bytes.pinned, 3 * kBytes);
  EXPECT_EQ(engine.statistics().bytes.driver, 3 * kBytes);
}

TEST_F(Copies, ThatEndedInTheirCallHaveEventsThatOutliveEachOtherAndTheEngine) {
  const Words words = pattern(16);
  Event last;
  {
    const Engine own = Engine::open();
    const Buffer buffer = own.allocate(64);
    EXPECT_NE(own.upload(buffer, words).native(), nullptr);
    last = own.upload(buffer, words);
  }
  cl_event native = last.native();
  EXPECT_EQ(clWaitForEvents(1, &native), CL_SUCCESS);
  EXPECT_EQ(last.route().path, Path::driver);
}

TEST_F(Copies, WorkWithinTheDeviceAndWithinOneBuffer) {
  Words words = pattern(1000);
  const Buffer first = filled(words);
  const Buffer second = engine.allocate(4000);
  const Event copied = engine.copy(second, first);
  engine.copy(second.slice(0, 400), second.slice(400, 400), {copied}).wait();
  std::copy_n(&words[100], 100, words.begin());
  EXPECT_EQ(contents(second), words);
  EXPECT_EQ(engine.statistics().bytes.on_device, 4400U);
}

TEST_F(Copies, FillPagesThatWereNeverTouched) {
  const Words words = pattern(3 * kMiB);
  const std::size_t bytes = words.size() * 4;
  const std::shared_ptr<void> pages = untouched_pages(bytes + 200);
  ASSERT_TRUE(pages);
  const std::span fresh(static_cast<std::uint8_t*>(pages.get()), bytes + 200);
  fresh[99] = 7;
  engine.download(fresh.subspan(100), filled(words)).wait();
  EXPECT_EQ(std::memcmp(&fresh[100], words.data(), bytes), 0);
  EXPECT_EQ(fresh[99], 7);
  EXPECT_EQ(fresh[100 + bytes], 0);
}

TEST_F(Copies, OfNothingSucceedButKeepTheirPlaceInTheOrder) {
  Words none;
  const Buffer empty = engine.allocate(0);
  engine.upload(empty, none).wait();
  engine.download(none, empty).wait();
  engine.copy(engine.allocate(4), Buffer()).wait();
  Gate gate(engine);
  const Event held = engine.upload(empty, none, {gate.event()});
  EXPECT_FALSE(held.wait_for(std::chrono::milliseconds(5)));
  gate.open();
  held.wait();
  EXPECT_EQ(held.route().path, Path::none);
}

TEST_F(Copies, ThatAreWrongThrowBeforeAnyByteChanges) {
  const Words before = pattern(10);
  const Buffer buffer = filled(before);
  Words longer = pattern(11, 2);
  Words shorter(9, 5);
  EXPECT_TRUE(rejects("44 bytes but the destination has 40",
                      [&] { return engine.upload(buffer, longer); }));
  EXPECT_TRUE(rejects("40 bytes but the destination has 36",
                      [&] { return engine.download(shorter, buffer); }));
  EXPECT_TRUE(rejects("the destination has 0", [&] { return engine.upload(Buffer(), shorter); }));
  EXPECT_TRUE(
      rejects("overlap", [&] { return engine.copy(buffer.slice(4, 20), buffer.slice(0, 20)); }));
  EXPECT_TRUE(rejects("do not fit", [&] { return buffer.slice(8, SIZE_MAX - 4); }));
  EXPECT_TRUE(
      rejects("null cl_event", [&] { return engine.upload(buffer, shorter, {cl_event{}}); }));
  EXPECT_TRUE(rejects("another context", [&] { return Engine::open().upload(buffer, shorter); }));
  EXPECT_EQ(contents(buffer), before);
  EXPECT_EQ(shorter, Words(9, 5));
}

TEST_F(Copies, OfAMebibyteDoNotWakeTheThreadsOnNvidia) {
  cl_uint vendor = 0;
  clGetDeviceInfo(shared().device(), CL_DEVICE_VENDOR_ID, sizeof vendor, &vendor, nullptr);
  if (vendor != 0x10DE) GTEST_SKIP() << "other drivers' paths are timed instead";
  engine = engine_with({.path = PathMode::automatic, .threads = 3});
  const auto sent = pattern<Bytes>(kMiB);
  const Buffer buffer = filled(sent);
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  const Event upload = engine.upload(buffer, sent);
  EXPECT_TRUE(upload.wait_for(std::chrono::seconds(0)));
  EXPECT_THAT(std::string(upload.route().reason), testing::HasSubstr("sleeping copy threads"));
  EXPECT_EQ(contents<Bytes>(buffer), sent);
}

}  // namespace
}  // namespace clferry::test
