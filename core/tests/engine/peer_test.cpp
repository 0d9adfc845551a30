#include "fixture.hpp"

namespace clferry::test {
namespace {

class Peer : public EngineTest {
 protected:
  void SetUp() override {
    if (engine.info().queues == QueueMode::single) GTEST_SKIP() << "two engines have two queues";
  }
};

TEST_F(Peer, CopiesEitherWayInBoundedMemory) {
  const Engine other = Engine::open();
  const auto data = pattern<Bytes>(12 * kMiB + 3);
  const Buffer here = engine.allocate(data.size() + 8);
  const Buffer there = other.allocate(data.size() + 1);
  const Buffer again = other.allocate(data.size());
  other.upload(there.slice(1, data.size()), data).wait();
  const Event came = engine.copy_peer(here.slice(5, data.size() + 3), there.slice(1, data.size()));
  engine.copy_peer(again, here.slice(5, data.size()), {came}).wait();
  EXPECT_EQ(came.route().path, Path::staged);
  EXPECT_LE(engine.statistics().pool.peak_held_bytes, 7 * kMiB);

  Bytes back(data.size());
  other.download(back, again).wait();
  EXPECT_TRUE(back == data);
}

TEST_F(Peer, WaitsForItsListAndCanBeCancelled) {
  const Engine other = Engine::open();
  const Buffer here = filled(Words(100, 1));
  const Buffer there = other.allocate(400);
  Gate gate(other);
  const Event written = other.fill(there, 2U, {gate.event()});
  const Event cancelled = engine.copy_peer(here, there, {written});
  cancelled.cancel();
  EXPECT_TRUE(throws(ErrorCode::cancelled, "between two engines", [&] { cancelled.wait(); }));
  const Event copied = engine.copy_peer(here, there, {written});
  EXPECT_EQ(contents(here), Words(100, 1));
  gate.open();
  copied.wait();
  EXPECT_EQ(contents(here), Words(100, 2));
}

TEST_F(Peer, StaysOnTheDeviceWithinOneContext) {
  const Buffer destination = shared().allocate(400);
  const Event copied = engine.copy_peer(destination, filled(Words(100, 3)));
  copied.wait();
  EXPECT_EQ(copied.route().path, Path::on_device);
  EXPECT_EQ(contents(destination), Words(100, 3));
}

TEST_F(Peer, NamesItsMistakes) {
  const Engine other = Engine::open();
  const Buffer there = other.allocate(8);
  EXPECT_TRUE(rejects("has 8 bytes but the destination has 4",
                      [&] { return engine.copy_peer(engine.allocate(4), there); }));
  EXPECT_TRUE(
      rejects("neither buffer", [&] { return engine.copy_peer(other.allocate(8), there); }));
  const Mapping mapping = there.map();
  EXPECT_TRUE(rejects("mapped", [&] { return engine.copy_peer(engine.allocate(8), there); }));
}

}  // namespace
}  // namespace clferry::test
