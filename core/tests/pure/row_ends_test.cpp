#include "plan/row_ends.hpp"
#include "../expectations.hpp"

#include <clferry/aligned_allocator.hpp>

#include <vector>

namespace clferry::test {
namespace {

using Offsets = std::vector<std::ptrdiff_t>;

/// What is visited, two rows at a time, of a box that starts `skew` bytes into a cache line.
Offsets row_ends(std::size_t skew, const Extent& extent, detail::Pitches pitches) {
  const std::vector<std::byte, AlignedAllocator<std::byte>> memory(kMiB);
  Offsets visited;
  for (detail::RowEnds ends(&memory[skew], extent, pitches); !ends.done();)
    ends.advance(2, [&](const std::byte* place) { visited.push_back(place - memory.data()); });
  return visited;
}

TEST(RowEnds, AreThePartlyWrittenLinesOnceEach) {
  EXPECT_EQ(row_ends(0, {1025, 3}, {1027, 0}), (Offsets{1024, 2051, 3078}));
  EXPECT_EQ(row_ends(8, {1024, 2}, {2048, 0}), (Offsets{8, 1031, 2056, 3079}));
  EXPECT_EQ(row_ends(8, {1016, 2}, {2048, 0}), (Offsets{8, 2056}));
  EXPECT_EQ(row_ends(0, {1024, 2, 2}, {1024, 4100}), (Offsets{4100, 5123, 6147}));
}

TEST(RowEnds, AreNoneWherePrefetchingGainsNothing) {
  EXPECT_EQ(row_ends(0, {1024, 9}, {1280, 0}), Offsets{});
  EXPECT_EQ(row_ends(3, {100000}, {100000, 0}), Offsets{});
  EXPECT_EQ(row_ends(3, {100, 9}, {111, 0}), Offsets{});
}

TEST(RowEnds, StartAheadOfTheDma) {
  const Offsets visited = row_ends(0, {1000, 64}, {1024, 0});
  ASSERT_EQ(visited.size(), 60U);
  EXPECT_EQ(visited.front(), 4 * 1024 + 999);
  EXPECT_EQ(visited.back(), 63 * 1024 + 999);
}

}  // namespace
}  // namespace clferry::test
