#include "boxes.hpp"

namespace clferry::test {
namespace {

class Mirrors : public EngineTest {
 protected:
  /// How often the data has changed side.
  [[nodiscard]] std::size_t copies() const {
    const Statistics::Bytes bytes = engine.statistics().bytes;
    return static_cast<std::size_t>(bytes.driver + bytes.staged + bytes.pinned) / host.size();
  }

  /// Stands for a kernel that writes `value` everywhere.
  Event fill(cl_mem buffer, std::uint8_t value, const WaitList& after = {}) {
    return engine.enqueue(
        [=, bytes = host.size()](cl_command_queue queue, cl_event* last) {
          return clEnqueueFillBuffer(queue, buffer, &value, 1, 0, bytes, 0, nullptr, last);
        },
        after);
  }

  Bytes host = noise(kMiB + 1, 1);
  MirroredBuffer mirror{engine, host};
  PlainQueue plain{engine};
};

TEST_F(Mirrors, CopiesOnlyWhenTheDataChangesSide) {
  EXPECT_TRUE(mirror.is_dirty(Side::host));
  EXPECT_EQ(static_cast<void*>(mirror.on_host(MapAccess::read).data()), host.data());
  EXPECT_EQ(mirror.native(), nullptr);

  cl_mem device = mirror.on_device(MapAccess::read).native();
  EXPECT_TRUE(same_bytes(plain.read(device, host.size()), host));
  mirror.on_device(MapAccess::read);
  mirror.on_host(MapAccess::read);
  EXPECT_FALSE(mirror.is_dirty(Side::host) || mirror.is_dirty(Side::device));
  EXPECT_EQ(copies(), 1);

  const Event written = fill(mirror.on_device(MapAccess::read_write).native(), 7);
  EXPECT_TRUE(mirror.is_dirty(Side::device));
  mirror.on_host(MapAccess::read_write, {written});
  EXPECT_TRUE(same_bytes(host, Bytes(host.size(), 7)));
  EXPECT_TRUE(mirror.is_dirty(Side::host) && !mirror.is_dirty(Side::device));
  EXPECT_EQ(copies(), 2);

  host.back() = 8;
  EXPECT_EQ(mirror.on_device(MapAccess::read).native(), device);
  EXPECT_TRUE(same_bytes(plain.read(device, host.size()), host));
  EXPECT_EQ(copies(), 3);
}

TEST_F(Mirrors, OverwritingFetchesNothingButStillWaits) {
  const Event written = fill(mirror.on_device(MapAccess::overwrite).native(), 7);
  mirror.on_host(MapAccess::overwrite, {written});
  EXPECT_TRUE(written.ready());
  EXPECT_TRUE(mirror.is_dirty(Side::host));
  EXPECT_TRUE(same_bytes(host, noise(host.size(), 1)));
  EXPECT_EQ(copies(), 0);
}

TEST_F(Mirrors, AFailedCopyLosesNothing) {
  fill(mirror.on_device(MapAccess::overwrite).native(), 7).wait();
  Gate gate(engine);
  gate.open(CL_OUT_OF_RESOURCES);
  EXPECT_THROW(mirror.on_host(MapAccess::read_write, {gate.event()}), Error);
  EXPECT_THROW(mirror.detach({gate.event()}), Error);
  EXPECT_TRUE(mirror.is_dirty(Side::device));
  mirror.on_host(MapAccess::read);
  EXPECT_TRUE(same_bytes(host, Bytes(host.size(), 7)));
}

TEST_F(Mirrors, AForeignBufferIsWrappedReturnedAndDetachedButNeverFreed) {
  const Bytes theirs = noise(host.size() + 100, 2);
  const ForeignBuffer foreign(engine, theirs);
  mirror.wrap(foreign.get(), Side::device);
  EXPECT_EQ(mirror.native(), foreign.get());
  EXPECT_EQ(mirror.detach().native(), foreign.get());
  EXPECT_EQ(mirror.native(), nullptr);
  EXPECT_TRUE(same_bytes(host, Bytes(theirs.begin(), theirs.end() - 100)));
  EXPECT_EQ(mirror.detach().native(), nullptr);

  Bytes expected = theirs;
  expected[5] = ++host[5];
  mirror.wrap(foreign.get(), Side::host);
  mirror.on_device(MapAccess::read);
  mirror = MirroredBuffer(engine, host);
  EXPECT_TRUE(same_bytes(plain.read(foreign.get(), theirs.size()), expected));
}

TEST_F(Mirrors, WhatCannotWorkIsRefusedWithTheReason) {
  const ForeignBuffer small(engine, Bytes(100));
  EXPECT_TRUE(rejects("has 100 bytes but the host memory has 1048577",
                      [&] { mirror.wrap(small.get(), Side::device); }));
  EXPECT_TRUE(rejects("null", [&] { mirror.wrap(nullptr, Side::device); }));
  EXPECT_TRUE(mirror.is_dirty(Side::host));
  mirror.on_device(MapAccess::read);
  EXPECT_TRUE(rejects("detach it first", [&] { mirror.wrap(small.get(), Side::device); }));
}

}  // namespace
}  // namespace clferry::test
