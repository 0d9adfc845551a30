// The engine on the strict driver's models of ROCm, Mesa and Intel's driver.

#include "hostile_test.hpp"

namespace clferry::hostile {
namespace {

using Drivers = HostileTest;

TEST_F(Drivers, ARocmCardIsFoundByTheNameOnItsBoxOrByItsChip) {
  set(&Settings::model, DeviceModel::rocm);
  EXPECT_EQ(select_device("radeon").name, "AMD Radeon RX 6800 (gfx1030)");
  EXPECT_EQ(select_device("gfx1030").kind, DeviceKind::discrete_gpu);
}

TEST_F(Drivers, ARocmApuStreamsInPlaceThoughItDeniesSharingMemory) {
  set(&Settings::model, DeviceModel::rocm_apu);
  const Engine engine = Engine::open();
  EXPECT_EQ(engine.info().kind, DeviceKind::integrated_gpu);
  const Mixer mixer(engine);
  EightChunks work;
  work.start(engine, mixer).wait();
  EXPECT_TRUE(work.is_right());
  EXPECT_GT(strict::counters().zero_copy_bytes, work.input.size() / 2);
  EXPECT_EQ(strict::counters().hidden_copy_bytes, 0U);
}

TEST_F(Drivers, StreamsWorkWhereAnUnmapCannotBeQueuedBehindItsMap) {
  set(&Settings::model, DeviceModel::mesa);
  for (const PathMode path : {PathMode::automatic, PathMode::zero_copy}) {
    const Engine engine = Engine::open("", {.path = path});
    const Mixer mixer(engine);
    EightChunks work;
    work.start(engine, mixer).wait();
    EXPECT_TRUE(work.is_right());
  }
}

}  // namespace
}  // namespace clferry::hostile
