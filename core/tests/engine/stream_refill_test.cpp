// Streams that stage both ways, where a download leaves a later chunk's input in its buffer.

#include "stencil.hpp"

#include <algorithm>
#include <stdexcept>

namespace clferry::test {
namespace {

class Refills : public StencilTest {
 protected:
  /// Just large enough to be staged.
  static constexpr std::size_t kChunk = 66 * kKiB;
  static constexpr std::size_t kChunkBytes = kChunk * sizeof(std::uint32_t);
  static constexpr std::size_t kRound = 8;  ///< The slots of a stream.
  static constexpr std::size_t kChunks = kRound + 3;
  static constexpr std::size_t kCount = kChunks * kChunk - 1001;

  void SetUp() override { open_with_limit(256 * kMiB); }

  void open_with_limit(std::size_t limit_bytes) {
    Options options{.path = PathMode::staged, .threads = 3, .pinned_limit_bytes = limit_bytes};
    options.on_activity = [this](const Activity& activity) {
      if (activity.kind == Activity::Kind::host_copy) host_copies.push_back(activity.bytes);
    };
    engine = engine_with(options);
  }

  /// The host copies that both drained and filled a slot.
  [[nodiscard]] std::ptrdiff_t refills() const {
    return std::ranges::count_if(host_copies,
                                 [](std::size_t bytes) { return bytes > kChunkBytes * 19 / 10; });
  }

  std::vector<std::size_t> host_copies;
};

TEST_F(Refills, StageEveryChunkAfterTheFirstRound) {
  const Words in = pattern(kCount);
  Words out(kCount + 1, 9);
  engine
      .stream(
          {.inputs = {in}, .outputs = {std::span(out).first(kCount)}, .max_chunk_elements = kChunk},
          launch_triple)
      .wait();
  EXPECT_EQ(out.back(), 9U);
  out.pop_back();
  EXPECT_TRUE(out == tripled(in));
  EXPECT_EQ(refills(), 3);
  EXPECT_EQ(host_copies.size(), 2 * kChunks - 3);
  EXPECT_EQ(engine.statistics().bytes.staged, 2 * std::span(in).size_bytes());
}

TEST_F(Refills, CarryTheHalosOfAStencilThatOverwritesThem) {
  constexpr std::size_t kHalo = 9001;
  Words words = pattern(kCount);
  const Words expected = stenciled(words, kHalo);
  engine
      .stream({.inputs = {words}, .outputs = {words}, .halo = kHalo, .max_chunk_elements = kChunk},
              stencil(kHalo))
      .wait();
  EXPECT_TRUE(words == expected);
  EXPECT_EQ(refills(), 2);
  EXPECT_EQ(host_copies.size(), 2 * kChunks - 2);
}

TEST_F(Refills, OfAFailedStreamNeverReachTheNextOne) {
  Words in = pattern(kCount);
  Words out(kCount);
  StreamSpec spec{.inputs = {in}, .outputs = {out}, .max_chunk_elements = kChunk};
  spec.progress = [](const Progress&) { throw std::runtime_error("after the first download"); };
  EXPECT_THROW(engine.stream(spec, launch_triple).wait(), std::runtime_error);
  ASSERT_GE(refills(), 1);

  std::ranges::copy(pattern(kCount, 2), in.begin());
  const auto rest = std::span(in).subspan(kRound * kChunk);
  out.resize(rest.size());
  engine.stream({.inputs = {rest}, .outputs = {out}, .max_chunk_elements = kChunk}, launch_triple)
      .wait();
  EXPECT_TRUE(out == tripled(rest));
}

TEST_F(Refills, LeavePinnedMemoryForACopyInACallback) {
  open_with_limit(kRound * kChunkBytes);
  Words words = pattern(2 * kRound * kChunk);
  const Words expected = tripled(words);
  const Words other = pattern(kChunk, 2);
  const auto copy_other = [&](const Progress&) { EXPECT_TRUE(contents(filled(other)) == other); };
  engine
      .stream({.inputs = {words},
               .outputs = {words},
               .max_chunk_elements = kChunk,
               .progress = copy_other},
              launch_triple)
      .wait();
  EXPECT_TRUE(words == expected);
  EXPECT_GE(refills(), 1);
  EXPECT_EQ(engine.statistics().fallbacks.pinning, 0U);
}

}  // namespace
}  // namespace clferry::test
