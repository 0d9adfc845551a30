#include "boxes.hpp"

#include <random>

namespace clferry::test {
namespace {

/// Each check compares all of the destination, so its padding is a canary.
class Rect : public BoxTest {
 protected:
  void check_with_host(const Extent& extent, const Placing& on_host, const Placing& on_device,
                       bool pinned) {
    check_crossing(engine.allocate(on_device.bytes(extent)), extent, on_host, on_device,
                   {.pinned = pinned});
  }

  void check_on_device(const Extent& extent, const Placing& to, const Placing& from) {
    const Bytes before = noise(to.bytes(extent), 3);
    const Bytes source = noise(from.bytes(extent), 4);
    const Buffer destination = filled(before);
    engine.copy_rect(to.in(destination), from.in(filled(source)), extent).wait();
    EXPECT_TRUE(
        same_bytes(contents<Bytes>(destination), with_box(before, to, source, from, extent)));
  }

  void check_on_host(const Extent& extent, const Placing& to, const Placing& from) {
    Bytes destination = noise(to.bytes(extent), 5);
    Bytes source = noise(from.bytes(extent), 6);
    const Bytes expected = with_box(destination, to, source, from, extent);
    engine.copy_host_rect(to.in(destination.data(), extent), from.in(source.data(), extent), extent)
        .wait();
    EXPECT_TRUE(same_bytes(destination, expected));
  }

  void check_every_way(const Extent& extent, const Placing& on_host, const Placing& on_device) {
    SCOPED_TRACE(::testing::Message() << extent.row_bytes << " x " << extent.rows << " x "
                                      << extent.slices << ", " << on_host << ", " << on_device);
    EXPECT_NO_THROW(check_with_host(extent, on_host, on_device, /*pinned=*/false));
    EXPECT_NO_THROW(check_with_host(extent, on_host, on_device, /*pinned=*/true));
    EXPECT_NO_THROW(check_on_host(extent, on_host, on_device));
    const Placing upwards{on_host.before, std::abs(on_host.row), std::abs(on_host.slice),
                          on_host.after};
    EXPECT_NO_THROW(check_on_device(extent, upwards, on_device));
  }
};

TEST_F(Rect, OddWidthsEndOnTheLastByteAndLeaveThePadding) {
  for (const std::ptrdiff_t width : {1, 1042, 1530}) {
    for (const std::size_t rows : {1, 2, 37, 700}) {
      const Extent extent{static_cast<std::size_t>(width), rows};
      check_every_way(extent, {0, width + 1}, {0, width + 7});
      check_every_way(extent, {5, width}, {3, 2048});
      check_every_way(extent, {0, 2048, 0, 9}, {1, width});
    }
  }
}

TEST_F(Rect, RowsMayStraddleTheBuffersOwnMultiplesOfThePitch) {
  check_every_way({100, 50}, {0, 128}, {100, 128, 0, 1000});
  check_every_way({100, 5, 4}, {0, 128, 1024}, {1000, 128, 640, 1000});
}

TEST_F(Rect, BottomUpFramesAreFlipped) {
  check_every_way({1530, 3}, {0, -1532}, {0, 1530});
  check_every_way({1920, 1080}, {16, -1920}, {0, 2048});
  check_every_way({64, 9, 5}, {0, -64, -64 * 9}, {0, 64, 64 * 9});
}

TEST_F(Rect, BoxesHaveSlicePitchesOfAnySize) {
  check_every_way({33, 7, 5}, {0, 40, 40 * 8}, {0, 48, 48 * 7});
  check_every_way({33, 7, 5}, {0, 40, 40 * 7 + 1}, {2, 48, 48 * 6 + 33});
  check_every_way({33, 1, 9}, {0, 0, 35}, {0, 0, 41});
  check_every_way({1042, 300, 5}, {0, 1043, 1043 * 301}, {0, 1088, 1088 * 300});
}

TEST_F(Rect, LargeCopiesAreCutBetweenAndWithinRows) {
  check_every_way({4099, 6500}, {0, 4101}, {0, 4103});
  check_every_way({9 * kMiB + 1, 2}, {0, 9 * kMiB + 3}, {1, 9 * kMiB + 2});
}

TEST_F(Rect, RandomBoxesMatchTheModel) {
  std::mt19937 random(7);
  const auto below = [&](std::size_t limit) { return random() % limit; };
  const auto padding = [&](std::size_t limit) { return below(2) * below(limit); };
  for (int round = 0; round < 120 && !HasFailure(); ++round) {
    const Extent extent{1 + below(round % 8 == 0 ? 3000 : 70), 1 + below(40), 1 + padding(6)};
    const auto place = [&](bool may_descend) {
      const std::size_t row = extent.row_bytes + padding(20);
      const std::size_t slice = row * (extent.rows + padding(3)) + padding(2) * below(50);
      const auto sign = [&] { return may_descend && below(4) == 0 ? -1 : 1; };
      return Placing{padding(300), sign() * static_cast<std::ptrdiff_t>(row),
                     sign() * static_cast<std::ptrdiff_t>(slice), padding(300)};
    };
    const Placing on_host = place(true);
    check_every_way(extent, on_host, place(false));
  }
}

TEST_F(Rect, OneBufferMayHoldBothEndsIfTheyShareNoByte) {
  const Extent extent{100, 20, 2};
  const Bytes before = noise(40'000, 1);
  for (const auto& [to, from] : {std::pair<Placing, Placing>{{100, 200, 4000}, {0, 200, 4000}},
                                 {{150, 250, 5000}, {0, 500, 10'000}},
                                 {{20'001, 131, 3000}, {3, 107, 2500}},
                                 {{2050, 100, 5000}, {0, 100, 5000}},
                                 {{32'100, 200, 4000}, {32'000, 200, 4000}}}) {
    const Buffer buffer = filled(before);
    engine.copy_rect(to.in(buffer), from.in(buffer), extent).wait();
    EXPECT_TRUE(same_bytes(contents<Bytes>(buffer), with_box(before, to, before, from, extent)))
        << to << " from " << from;
  }
}

TEST_F(Rect, OverlapIsRefused) {
  const Buffer buffer = engine.allocate(10'000);
  EXPECT_TRUE(rejects("overlap", [&] {
    return engine.copy_rect(Placing{99, 200}.in(buffer), Placing{0, 200}.in(buffer), {100, 40});
  }));
  Bytes host(10'000);
  EXPECT_TRUE(rejects("overlap", [&] {
    return engine.copy_host_rect({&host[1000], -100}, {host.data(), 100}, {100, 11});
  }));
}

TEST_F(Rect, PinnedRowsGoStraightToDmaAndAFewBottomUpOnesAreRepacked) {
  SKIP_WITHOUT_PINNED_MEMORY();
  const PinnedMemory block = engine.allocate_pinned(kMiB);
  const Buffer buffer = engine.allocate(kMiB);
  const auto path_of = [&](const ConstHostSurface& source) {
    const Event sent = engine.upload_rect(BufferSurface{buffer, 1024}, source, {1000, 500});
    sent.wait();
    return sent.route().path;
  };
  EXPECT_EQ(path_of({block.bytes().data(), 2048}), Path::pinned);
  EXPECT_EQ(path_of({&block.bytes()[499 * 2048], -2048}), Path::staged);
}

TEST_F(Rect, ACopyWaitsForItsListAndCanBeCancelled) {
  const Extent extent{1042, 600};
  const Placing placing{0, 1043};
  const Bytes before = noise(placing.bytes(extent), 1);
  Bytes source(before.size());
  const Buffer buffer = filled(before);
  Gate gate(engine);
  const auto send = [&] {
    return engine.upload_rect(placing.in(buffer), placing.in(source.data(), extent), extent,
                              {gate.event()});
  };
  const Event cancelled = send();
  cancelled.cancel();
  EXPECT_TRUE(throws(ErrorCode::cancelled, "cancelled", [&] { cancelled.wait(); }));
  EXPECT_TRUE(same_bytes(contents<Bytes>(buffer), before));

  const Event sent = send();
  const Bytes late = noise(source.size(), 2);
  std::copy(late.begin(), late.end(), source.begin());
  gate.open();
  sent.wait();
  EXPECT_TRUE(
      same_bytes(contents<Bytes>(buffer), with_box(before, placing, late, placing, extent)));
}

TEST_F(Rect, WhatCannotWorkIsRefusedWithTheReason) {
  const Buffer buffer = engine.allocate(1000);
  Bytes host(4000);
  const auto refuses = [&](const char* text, const BufferSurface& to, const ConstHostSurface& from,
                           const Extent& extent) {
    return rejects(text, [&] { return engine.upload_rect(to, from, extent); });
  };
  EXPECT_TRUE(refuses("source's row pitch is 25 bytes but its rows are 100; pitches are in bytes",
                      {buffer, 100}, {host.data(), 25}, {100, 10}));
  EXPECT_TRUE(refuses("destination's row pitch is 0", {buffer}, {host.data(), 100}, {100, 10}));
  EXPECT_TRUE(refuses("slice pitch is 150 bytes but each slice spans 200", {buffer, 100, 150},
                      {host.data(), 100, 200}, {100, 2, 2}));
  EXPECT_TRUE(refuses("spans 1009 bytes but the destination has 1000", {buffer, 101},
                      {host.data(), 100}, {100, 10}));
  EXPECT_TRUE(
      refuses("negative", {buffer, static_cast<std::size_t>(-100)}, {host.data(), 100}, {100, 10}));
  EXPECT_TRUE(refuses("null pointer", {buffer, 100}, {nullptr, 100}, {100, 10}));
  EXPECT_TRUE(refuses("overflow", {buffer, 100}, {host.data(), 100}, {100, SIZE_MAX}));
  EXPECT_TRUE(refuses("destination has 0", {}, {host.data()}, {100}));
}

TEST_F(Rect, AnEmptyBoxMovesNothing) {
  const Event event = engine.upload_rect(BufferSurface{}, {}, {100, 0});
  event.wait();
  EXPECT_EQ(event.route().path, Path::none);
}

}  // namespace
}  // namespace clferry::test
