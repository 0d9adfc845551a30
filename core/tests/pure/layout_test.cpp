#include "plan/layout.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace clferry::detail {
namespace {

/// The addresses of a box, in the order in which it is copied.
std::vector<std::uintptr_t> addresses_in(const RowSet& box) {
  std::vector<std::uintptr_t> all;
  for (std::size_t z = 0; z < box.extent.slices; ++z) {
    for (std::size_t y = 0; y < box.extent.rows; ++y) {
      for (std::size_t x = 0; x < box.extent.row_bytes; ++x) {
        all.push_back(box.first_row + offset_of({x, y, z, {}}, box.pitches));
      }
    }
  }
  return all;
}

class Layout : public ::testing::Test {
 protected:
  std::size_t below(std::size_t limit) { return random_() % limit; }
  Extent any_extent() { return {1 + below(5), 1 + below(4), 1 + below(3)}; }

  RowSet any_place(const Extent& extent) {
    const auto any_sign = [&](std::size_t pitch) {
      return static_cast<std::ptrdiff_t>(pitch) * (below(4) == 0 ? -1 : 1);
    };
    const std::size_t row = extent.row_bytes + below(2) * below(12);
    const std::size_t slice = row * extent.rows + below(2) * below(30);
    return {extent, 1000 + below(80), validated(extent, {any_sign(row), any_sign(slice)}, "box")};
  }

  /// The addresses of `parts` of a box, one part after another.
  static std::vector<std::uintptr_t> addresses_of(const std::vector<Box>& parts,
                                                  const RowSet& whole) {
    std::vector<std::uintptr_t> all;
    for (const Box& part : parts) {
      const auto some = addresses_in(
          {part.extent, whole.first_row + offset_of(part, whole.pitches), whole.pitches});
      all.insert(all.end(), some.begin(), some.end());
    }
    return all;
  }

 private:
  std::mt19937 random_{3};
};

TEST_F(Layout, BoxesOverlapExactlyWhenTheyShareAnAddress) {
  int overlapping = 0;
  for (int round = 0; round < 2000; ++round) {
    const RowSet a = any_place(any_extent());
    const RowSet b = any_place(any_extent());
    const auto in_a = addresses_in(a);
    const auto in_b = addresses_in(b);
    const bool share =
        std::find_first_of(in_a.begin(), in_a.end(), in_b.begin(), in_b.end()) != in_a.end();
    ASSERT_EQ(overlap(a, b), share) << "round " << round;
    overlapping += share ? 1 : 0;
  }
  EXPECT_GT(overlapping, 200);
  EXPECT_LT(overlapping, 1800);
}

TEST_F(Layout, CollapsingKeepsEveryByteInItsPlace) {
  for (int round = 0; round < 1000; ++round) {
    Extent extent = any_extent();
    const RowSet a = any_place(extent);
    const RowSet b = any_place(extent);
    Pitches of_a = a.pitches;
    Pitches of_b = b.pitches;
    collapse(extent, of_a, of_b);
    ASSERT_EQ(addresses_in({extent, a.first_row, of_a}), addresses_in(a)) << "round " << round;
    ASSERT_EQ(addresses_in({extent, b.first_row, of_b}), addresses_in(b)) << "round " << round;
  }
}

TEST_F(Layout, AContiguousBoxCollapsesToOneRow) {
  Extent extent{7, 5, 3};
  Pitches a{7, 35};
  Pitches b = a;
  collapse(extent, a, b);
  EXPECT_EQ(extent.row_bytes, 105);
  EXPECT_EQ(extent.rows * extent.slices, 1);
}

TEST_F(Layout, PartsCoverTheirBoxOnceAndInOrder) {
  for (int round = 0; round < 1000; ++round) {
    const RowSet whole = any_place(any_extent());
    ASSERT_EQ(addresses_of(with_last_row_apart(whole.extent), whole), addresses_in(whole));

    std::vector<Box> pieces;
    for (BoxCutter cutter(whole.extent, 1); cutter.left_bytes() > 0; cutter.take(pieces.back())) {
      const std::size_t most_bytes = 1 + below(45);
      pieces.push_back(cutter.peek(most_bytes, static_cast<int>(1 + below(3))));
      ASSERT_LE(volume(pieces.back().extent), most_bytes);
    }
    ASSERT_EQ(addresses_of(pieces, whole), addresses_in(whole)) << "round " << round;
  }
}

}  // namespace
}  // namespace clferry::detail
