#include "plan/batch_plan.hpp"
#include "../expectations.hpp"
#include "plan/tuning.hpp"

namespace clferry::test {
namespace {

using detail::BatchPiece;

std::vector<BatchPiece> equal_pieces(std::size_t count, std::size_t bytes,
                                     std::size_t buffers = 1) {
  static std::vector<std::byte> host(kMiB);
  std::vector<BatchPiece> pieces;
  for (std::size_t i = 0; i < count; ++i)
    pieces.push_back({host.data(), i % buffers, i * (bytes + 1), bytes});
  return pieces;
}

std::vector<detail::Pack> packs_of(const detail::BatchPlan& plan) {
  std::vector<detail::Pack> packs;
  for (std::span<const BatchPiece> rest = plan.packed; !rest.empty();)
    packs.push_back(detail::take_pack(rest));
  return packs;
}

TEST(BatchPlans, PackOnlyManySmallPiecesThatAKernelMayTouch) {
  const auto packed = [](std::vector<BatchPiece> pieces, const detail::BatchFacts& facts) {
    const std::size_t count = pieces.size();
    const detail::BatchPlan plan = plan_batch(std::move(pieces), facts);
    EXPECT_EQ(plan.packed.size() + plan.separate.size(), count);
    return plan.packed.size();
  };
  EXPECT_EQ(packed(equal_pieces(100, 256), {{true}}), 100U);
  EXPECT_EQ(packed(equal_pieces(3, 256), {{true}}), 0U);
  EXPECT_EQ(packed(equal_pieces(100, kMiB), {{true}}), 0U);
  EXPECT_EQ(packed(equal_pieces(100, 256, 2), {{true, false}}), 50U);
  EXPECT_EQ(packed(equal_pieces(100, 256), {{true}, PathMode::driver}), 0U);
}

TEST(BatchPlans, BoundEachPackAndKeepItsPiecesAlignment) {
  for (const std::size_t bytes : {1, 4095, 256 * 1024}) {
    const std::size_t count = bytes == 1 ? 600'000 : 20 * kMiB / bytes;
    std::size_t packed_bytes = 0;
    bool is_aligned = true;
    const auto packs = packs_of(plan_batch(equal_pieces(count, bytes), {{true}}));
    EXPECT_GT(packs.size(), 1U);
    for (const detail::Pack& pack : packs) {
      EXPECT_LE(pack.bytes(), detail::tuning::kScratchPieceBytes);
      for (const detail::Segment& segment : pack.table) {
        is_aligned &= segment.pack_offset % 16 == segment.buffer_offset % 16;
        packed_bytes += segment.bytes;
      }
    }
    EXPECT_TRUE(is_aligned);
    EXPECT_EQ(packed_bytes, count * bytes);
  }
}

TEST(BatchPlans, KeepThePiecesOfInterleavedBuffersInFewPacks) {
  EXPECT_EQ(packs_of(plan_batch(equal_pieces(6400, 8, 64), {std::vector(64, true)})).size(), 2U);
}

TEST(BatchPlans, FindAnOverlapInAnyOrder) {
  std::vector<detail::WrittenRange> ranges;
  for (std::size_t i = 0; i < 5000; ++i) {
    const std::uint64_t begin = (std::uint64_t{1} << 46) + i * 2663 % 5000 * 10;
    ranges.push_back({begin, begin + 10, i});
  }
  EXPECT_EQ(find_overlap(ranges), std::nullopt);
  ranges.push_back({ranges[77].begin + 9, ranges[77].end, 5000});
  EXPECT_EQ(find_overlap(ranges), (std::pair<std::size_t, std::size_t>(77, 5000)));
}

}  // namespace
}  // namespace clferry::test
