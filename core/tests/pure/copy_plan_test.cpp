#include "plan/copy_plan.hpp"
#include "../expectations.hpp"

namespace clferry::test {
namespace {

using detail::choose_route;

TEST(CopyRoute, FollowsTheKindOfMemoryAndTheSize) {
  EXPECT_EQ(choose_route({.bytes = 0}).path, Path::none);
  EXPECT_EQ(choose_route({.bytes = 4 * kKiB}).path, Path::driver);
  EXPECT_EQ(choose_route({.bytes = 64 * kMiB}).path, Path::staged);
  EXPECT_EQ(choose_route({.bytes = 64 * kMiB, .host_is_pinned = true}).path, Path::pinned);
  EXPECT_EQ(choose_route({.bytes = 64 * kMiB, .memory_is_shared = true}).path, Path::driver);
  EXPECT_EQ(choose_route({.direction = detail::Direction::on_device, .bytes = 1}).path,
            Path::on_device);
}

TEST(CopyRoute, GivesTheDriverALoneCopyOfAMebibyteOrTwo) {
  const auto lone = [](detail::Direction direction, std::size_t bytes) {
    return choose_route({.direction = direction, .bytes = bytes, .is_lone = true}).path;
  };
  EXPECT_EQ(choose_route({.bytes = kMiB}).path, Path::staged);
  EXPECT_EQ(lone(detail::Direction::upload, kMiB), Path::driver);
  EXPECT_EQ(lone(detail::Direction::upload, 2 * kMiB), Path::staged);
  EXPECT_EQ(lone(detail::Direction::download, 2 * kMiB), Path::driver);
  EXPECT_EQ(lone(detail::Direction::download, 2 * kMiB + 1), Path::staged);
}

TEST(StagedPieces, GrowAwayFromTheRampAndShrinkUnderATightCap) {
  const auto piece = [](std::size_t from_ramp_bytes, std::size_t limit_bytes) {
    return detail::staged_piece_bytes({4 * kMiB, 16 * kMiB}, from_ramp_bytes, limit_bytes);
  };
  EXPECT_LT(piece(0, SIZE_MAX), kMiB);
  EXPECT_EQ(piece(1024 * kMiB, SIZE_MAX), 4 * kMiB);
  EXPECT_EQ(piece(1024 * kMiB, kMiB), 256 * kKiB);
}

TEST(CopyLoops, DemoteUnlessLaterPiecesPushTheSlotOutOfTheCache) {
  using detail::choose_loop;
  using detail::CopyLoop;
  using detail::Direction;
  const auto loop = [](Direction direction, std::size_t bytes, std::size_t margin_bytes) {
    return choose_loop({direction, bytes, bytes}, margin_bytes);
  };
  EXPECT_EQ(loop(Direction::upload, 1024 * kMiB, 0), CopyLoop::fill_and_demote);
  EXPECT_EQ(loop(Direction::upload, 1024 * kMiB, 500 * kMiB), CopyLoop::fill);
  // The ring of a shorter upload is too small for that.
  EXPECT_EQ(loop(Direction::upload, 256 * kMiB, 100 * kMiB), CopyLoop::fill_and_demote);
  EXPECT_EQ(loop(Direction::upload, 16 * kMiB, 0), CopyLoop::fill_both_ways);
  EXPECT_EQ(loop(Direction::download, 1024 * kMiB, 500 * kMiB), CopyLoop::drain_and_demote);
  EXPECT_EQ(loop(Direction::on_host, kMiB, 0), CopyLoop::drain);
  EXPECT_EQ(choose_loop({Direction::download, kMiB, kMiB, true}, 500 * kMiB), CopyLoop::drain);
  EXPECT_EQ(choose_loop({Direction::download, kMiB, kMiB, true}, 0), CopyLoop::drain_and_demote);
}

TEST(CopyLoops, SpareUploadedRowsTheDemoting) {
  using detail::choose_loop;
  using detail::CopyLoop;
  using detail::Direction;
  EXPECT_EQ(choose_loop({Direction::upload, kMiB, 100}, 0), CopyLoop::cached);
  EXPECT_EQ(choose_loop({Direction::upload, kMiB, kKiB}, 0), CopyLoop::drain);
  EXPECT_EQ(choose_loop({Direction::download, kMiB, kKiB}, 0), CopyLoop::drain_and_demote);
}

TEST(Rings, AreSmallestForADownloadOfShortRows) {
  const auto window = [](std::size_t row_bytes) {
    return detail::choose_ring({detail::Direction::download, 64 * kMiB, row_bytes}).window_bytes;
  };
  EXPECT_LT(window(kKiB), window(16 * kKiB));
}

TEST(SizeClasses, AreWholePagesAndWasteAnEighthAtMost) {
  for (std::size_t bytes = 1; bytes < 64UL * 1024 * kMiB; bytes += bytes / 3 + 1) {
    const std::size_t capacity = detail::size_class(bytes);
    ASSERT_GE(capacity, bytes);
    ASSERT_EQ(capacity % 4096, 0U);
    ASSERT_LE(capacity - bytes, std::max<std::size_t>(bytes / 8, 4095));
    ASSERT_EQ(detail::size_class(capacity), capacity);
  }
  EXPECT_EQ(detail::size_class(SIZE_MAX), SIZE_MAX);
}

}  // namespace
}  // namespace clferry::test
