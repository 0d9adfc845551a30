#include "plan/slot_layout.hpp"

#include <gtest/gtest.h>

namespace clferry::detail {
namespace {

TEST(SlotLayouts, StartEachRowOfAPitchedDownloadOnACacheLine) {
  const SlotLayout layout(Direction::download, {1025, 900, 4}, 1031);
  EXPECT_EQ(layout.pitches({1025, 10, 2}), (Pitches{1088, 10'880}));
  EXPECT_EQ(layout.slot_bytes({1025, 10, 2}), 21'760);
}

TEST(SlotLayouts, PackAllOtherRows) {
  const auto pitch = [](Direction direction, const Extent& extent, std::ptrdiff_t on_device) {
    return SlotLayout(direction, extent, on_device).pitches(extent).row;
  };
  EXPECT_EQ(pitch(Direction::upload, {1025, 900}, 1031), 1025);
  EXPECT_EQ(pitch(Direction::download, {1025, 900}, 1025), 1025) << "one linear DMA";
  EXPECT_EQ(pitch(Direction::download, {1025, 900}, 0), 1025) << "an image";
  EXPECT_EQ(pitch(Direction::download, {65, 900}, 128), 65) << "half would be padding";
}

TEST(SlotLayouts, CutPiecesThatFitTheirSlotAndUseMostOfIt) {
  constexpr std::size_t kSlotBytes = 64 * tuning::kKiB;
  for (const std::size_t row_bytes : {513, 1024, 1025, 16'385, 65'535, 65'536, 65'537, 200'001}) {
    for (const int dimensions : {1, 2, 3}) {
      const Extent whole{row_bytes, 7, 40};
      const SlotLayout layout(Direction::download, whole, 300'000);
      const std::size_t capacity = layout.capacity_bytes(kSlotBytes);
      EXPECT_GT(capacity, kSlotBytes / 2) << row_bytes;
      for (BoxCutter cutter(whole, 1); cutter.left_bytes() > 0;) {
        const Box piece = cutter.peek(capacity, dimensions);
        ASSERT_LE(layout.slot_bytes(piece.extent), kSlotBytes) << row_bytes << ", " << dimensions;
        cutter.take(piece);
      }
    }
  }
}

}  // namespace
}  // namespace clferry::detail
