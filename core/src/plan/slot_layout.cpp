#include "plan/slot_layout.hpp"

#include "plan/tuning.hpp"

#include <boost/align/align_up.hpp>

namespace clferry::detail {
namespace {

bool wants_padding(Direction direction, const Extent& whole, std::ptrdiff_t device_row_pitch) {
  return direction == Direction::download && whole.rows > 1 &&
         whole.row_bytes >= tuning::kShortestPaddedRowBytes &&
         device_row_pitch > static_cast<std::ptrdiff_t>(whole.row_bytes);
}

}  // namespace

SlotLayout::SlotLayout(Direction direction, const Extent& whole, std::ptrdiff_t device_row_pitch)
    : row_bytes_(whole.row_bytes),
      row_multiple_(wants_padding(direction, whole, device_row_pitch) ? tuning::kCacheLineBytes
                                                                      : 1) {}

Extent SlotLayout::padded(Extent extent) const {
  extent.row_bytes = boost::alignment::align_up(extent.row_bytes, row_multiple_);
  return extent;
}

Pitches SlotLayout::pitches(const Extent& piece) const { return packed(padded(piece)); }

std::size_t SlotLayout::slot_bytes(const Extent& piece) const { return volume(padded(piece)); }

std::size_t SlotLayout::capacity_bytes(std::size_t slot_bytes) const {
  const std::size_t pitch = padded({row_bytes_}).row_bytes;
  return pitch == row_bytes_ || pitch > slot_bytes ? slot_bytes : slot_bytes / pitch * row_bytes_;
}

}  // namespace clferry::detail
