#include "fixture.hpp"

#include <algorithm>
#include <random>

namespace clferry::test {
namespace {

class Batch : public EngineTest {
 protected:
  /// Sends pieces of these sizes, in random order and with gaps, up and down again.
  void expect_round_trip(const std::vector<std::size_t>& sizes, std::size_t buffer_count,
                         Placement placement = Placement::device) {
    struct Place {
      std::size_t buffer, offset, host, bytes;
    };
    std::vector<Place> places;
    std::vector<Bytes> expected(buffer_count);
    std::size_t host_bytes = 0;
    for (const std::size_t bytes : sizes) {
      const std::size_t buffer = places.size() % buffer_count;
      places.push_back({buffer, expected[buffer].size() + places.size() % 3, host_bytes, bytes});
      expected[buffer].resize(places.back().offset + bytes, 0xEE);
      host_bytes += bytes + 1;
    }
    std::shuffle(places.begin(), places.end(), std::minstd_rand());
    std::vector<Buffer> buffers;
    for (const Bytes& first : expected) {
      buffers.push_back(engine.allocate(first.size(), placement));
      engine.upload(buffers.back(), first).wait();
    }

    const auto source = pattern<Bytes>(host_bytes);
    Bytes back(host_bytes, 0xDD);
    Bytes expected_back = back;
    std::vector<Upload> up;
    std::vector<Download> down;
    for (const auto& [buffer, offset, host, bytes] : places) {
      const BufferView view = buffers[buffer].slice(offset, bytes);
      up.push_back({view, std::as_bytes(std::span(source).subspan(host, bytes))});
      down.push_back({std::as_writable_bytes(std::span(back).subspan(host, bytes)), view});
      std::copy_n(source.data() + host, bytes, expected[buffer].data() + offset);
      std::copy_n(source.data() + host, bytes, expected_back.data() + host);
    }
    const Event sent = engine.upload_batch(std::exchange(up, {}));
    engine.download_batch(std::exchange(down, {}), {sent}).wait();
    EXPECT_TRUE(back == expected_back);
    for (std::size_t i = 0; i < buffer_count; ++i)
      EXPECT_TRUE(contents<Bytes>(buffers[i]) == expected[i]) << "buffer " << i;
  }

  static std::vector<std::size_t> every_size_up_to(std::size_t most) {
    std::vector<std::size_t> sizes;
    for (std::size_t bytes = 0; bytes <= most; ++bytes) sizes.push_back(bytes);
    return sizes;
  }

  /// Consecutive pieces of 16 bytes.
  static std::vector<Upload> uploads(const Buffer& buffer, std::span<const std::byte> source) {
    std::vector<Upload> pieces;
    for (std::size_t at = 0; at < source.size(); at += 16)
      pieces.push_back({buffer.slice(at, 16), source.subspan(at, 16)});
    return pieces;
  }
};

TEST_F(Batch, MovesPiecesOfAnySizeAndAlignment) {
  std::vector<std::size_t> sizes = every_size_up_to(300);
  sizes.insert(sizes.end(), {16 * kKiB, 16 * kKiB + 1, 100'001, 256 * kKiB, 2 * kMiB + 3});
  expect_round_trip(sizes, 1);
  expect_round_trip({5, 0, 70}, 2);
}

TEST_F(Batch, ReachesMoreBuffersThanAKernelHasArguments) {
  expect_round_trip(every_size_up_to(500), 230);
}

TEST_F(Batch, SendsSeveralPacks) { expect_round_trip(std::vector<std::size_t>(1100, 16'001), 3); }

TEST_F(Batch, ReachesBuffersInHostMemory) {
  expect_round_trip(every_size_up_to(80), 2, Placement::host);
}

TEST_F(Batch, NeedsNoPinnedMemory) {
  engine = engine_with({.pinned_limit_bytes = 0, .log = LogLevel::error});
  expect_round_trip(every_size_up_to(600), 2);
}

TEST_F(Batch, CrossesTheLinkInFewCommands) {
  std::size_t commands = 0;
  engine = engine_with({.on_activity = [&](const Activity& activity) {
    commands += activity.kind == Activity::Kind::host_copy ? 0 : 1;
  }});
  const Words source = pattern(4 * 4096);
  const Buffer buffer = engine.allocate(4 * source.size());
  const Event sent = engine.upload_batch(uploads(buffer, std::as_bytes(std::span(source))));
  sent.wait();
  EXPECT_EQ(sent.route().path, Path::staged);
  EXPECT_THAT(commands, ::testing::AllOf(::testing::Ge(2U), ::testing::Le(4U)));
  EXPECT_EQ(contents(buffer), source);
}

TEST_F(Batch, KeepsItsPinnedBlocksAndReadsThemOnlyInItsTurn) {
  const Buffer buffer = engine.allocate(4096);
  Gate gate(engine);
  PinnedMemory block = engine.allocate_pinned(4096);
  const Event sent = engine.upload_batch(uploads(buffer, block.bytes()), {gate.event()});
  std::ranges::fill(block.bytes(), std::byte{7});
  block = {};
  const PinnedMemory next = engine.allocate_pinned(4096);
  std::ranges::fill(next.bytes(), std::byte{9});
  gate.open();
  sent.wait();
  EXPECT_EQ(contents<Bytes>(buffer), Bytes(4096, 7));
}

TEST_F(Batch, IsRefusedWholeAndNamesTheBadPiece) {
  const Words before = pattern(1024, 5);
  const Buffer buffer = filled(before);
  const std::vector<std::byte> source(1024);
  const auto with = [&](const Upload& last) {
    return [&, last] {
      std::vector<Upload> pieces = uploads(buffer, source);
      pieces.push_back(last);
      return engine.upload_batch(pieces);
    };
  };
  const auto two = std::span(source).first(2);
  EXPECT_TRUE(rejects("pieces 63 and 64 overlap", with({buffer.slice(1023, 2), two})));
  EXPECT_TRUE(rejects("piece 64 has 2 bytes but its destination has 1",
                      with({buffer.slice(2000, 1), two})));
  EXPECT_TRUE(rejects("piece 64 is a null pointer",
                      with({buffer.slice(2000, 2), {static_cast<const std::byte*>(nullptr), 2}})));
  EXPECT_TRUE(rejects("piece 64: the buffer belongs to another context",
                      with({Engine::open().allocate(2), two})));
  const Buffer mapped = engine.allocate(2);
  const Mapping mapping = mapped.map();
  EXPECT_TRUE(rejects("piece 64: the buffer is mapped", with({mapped, two})));
  EXPECT_TRUE(rejects("pieces 0 and 64 overlap", with({engine.wrap(buffer.native()), two})));
  EXPECT_EQ(contents(buffer), before);

  std::vector<std::byte> back(8);
  const std::vector<Download> down = {{std::span(back).first(5), buffer.slice(0, 5)},
                                      {{}, {}},
                                      {std::span(back).last(4), buffer.slice(100, 4)}};
  EXPECT_TRUE(rejects("pieces 0 and 2 overlap", [&] { return engine.download_batch(down); }));
}

TEST_F(Batch, MayReadTheSameBytesManyTimes) {
  const Buffer buffer = filled(Words{42});
  Words back(50);
  std::vector<Download> pieces;
  for (auto& word : back) pieces.push_back({std::as_writable_bytes(std::span(&word, 1)), buffer});
  engine.download_batch(pieces).wait();
  EXPECT_EQ(back, Words(50, 42));
  EXPECT_EQ(engine.download_batch({}).route().path, Path::none);
}

}  // namespace
}  // namespace clferry::test
