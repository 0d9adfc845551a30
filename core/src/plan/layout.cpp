#include "plan/layout.hpp"

#include "base/check.hpp"

#include <algorithm>
#include <limits>

namespace clferry::detail {
namespace {

std::size_t magnitude(std::ptrdiff_t pitch) {
  return pitch < 0 ? 0 - static_cast<std::size_t>(pitch) : static_cast<std::size_t>(pitch);
}

/// The address of the `index`th lowest row.
std::uintptr_t ascending_row(const Extent& extent, std::uintptr_t lowest, Pitches pitches,
                             std::size_t index) {
  return lowest + index / extent.rows * magnitude(pitches.slice) +
         index % extent.rows * magnitude(pitches.row);
}

}  // namespace

Pitches packed(const Extent& extent) {
  return {static_cast<std::ptrdiff_t>(extent.row_bytes),
          static_cast<std::ptrdiff_t>(extent.row_bytes * extent.rows)};
}

bool is_packed(const Extent& extent, Pitches pitches) {
  const Pitches tight = packed(extent);
  return (extent.rows == 1 || pitches.row == tight.row) &&
         (extent.slices == 1 || pitches.slice == tight.slice);
}

Pitches validated(const Extent& extent, Pitches pitches, std::string_view side) {
  const std::size_t row = extent.rows == 1 ? extent.row_bytes : magnitude(pitches.row);
  if (row == 0 && extent.row_bytes > 0) {
    reject("the {}'s row pitch is 0, which suits only a single row; for rows with no gaps it is {}",
           side, extent.row_bytes);
  }
  if (row < extent.row_bytes) {
    reject("the {}'s row pitch is {} bytes but its rows are {}; pitches are in bytes, not pixels",
           side, pitches.row, extent.row_bytes);
  }
  const std::size_t slice_span = checked_mad(extent.rows - 1, row, extent.row_bytes, "the box");
  const std::size_t slice =
      extent.slices == 1 ? checked_mad(extent.rows, row, 0, "the box") : magnitude(pitches.slice);
  if (slice == 0 && slice_span > 0) {
    reject(
        "the {}'s slice pitch is 0, which suits only a single slice; for slices with no gaps it is "
        "{}",
        side, extent.rows * row);
  }
  if (slice < slice_span) {
    reject("the {}'s slice pitch is {} bytes but each slice spans {}", side, pitches.slice,
           slice_span);
  }
  if (checked_mad(extent.slices, slice, 0, "the box") >
      static_cast<std::size_t>(std::numeric_limits<std::ptrdiff_t>::max())) {
    reject("the {} is larger than any memory; was a negative number passed as a size?", side);
  }
  return {extent.rows == 1 ? static_cast<std::ptrdiff_t>(row) : pitches.row,
          extent.slices == 1 ? static_cast<std::ptrdiff_t>(slice) : pitches.slice};
}

Footprint footprint(const Extent& extent, Pitches pitches) {
  const auto last_row = static_cast<std::ptrdiff_t>(extent.rows - 1) * pitches.row;
  const auto last_slice = static_cast<std::ptrdiff_t>(extent.slices - 1) * pitches.slice;
  return {std::min<std::ptrdiff_t>(last_row, 0) + std::min<std::ptrdiff_t>(last_slice, 0),
          magnitude(last_row) + magnitude(last_slice) + extent.row_bytes};
}

void collapse(Extent& extent, Pitches& a, Pitches& b) {
  if (extent.rows == 1 && extent.slices == 1) {
    a = b = packed(extent);
    return;
  }
  const auto rows = static_cast<std::ptrdiff_t>(extent.rows);
  if (extent.slices > 1 && a.slice == rows * a.row && b.slice == rows * b.row) {
    extent = {extent.row_bytes, extent.rows * extent.slices, 1};
  }
  const auto width = static_cast<std::ptrdiff_t>(extent.row_bytes);
  if (extent.rows == 1 || (a.row == width && b.row == width)) {
    extent = {extent.row_bytes * extent.rows, extent.slices, 1};
    a.row = a.slice;
    b.row = b.slice;
  }
  a = validated(extent, a, "destination");
  b = validated(extent, b, "source");
}

bool overlap(const RowSet& a, const RowSet& b) {
  const Footprint span_a = footprint(a.extent, a.pitches);
  const Footprint span_b = footprint(b.extent, b.pitches);
  const std::uintptr_t low_a = a.first_row + span_a.lowest;
  const std::uintptr_t low_b = b.first_row + span_b.lowest;
  if (low_a + span_a.bytes <= low_b || low_b + span_b.bytes <= low_a) return false;
  const std::size_t rows_a = a.extent.rows * a.extent.slices;
  const std::size_t rows_b = b.extent.rows * b.extent.slices;
  for (std::size_t i = 0, j = 0; i < rows_a && j < rows_b;) {
    const std::uintptr_t row_a = ascending_row(a.extent, low_a, a.pitches, i);
    const std::uintptr_t row_b = ascending_row(b.extent, low_b, b.pitches, j);
    if (row_a < row_b + b.extent.row_bytes && row_b < row_a + a.extent.row_bytes) return true;
    ++(row_a < row_b ? i : j);
  }
  return false;
}

bool overlap(const Extent& extent, std::uintptr_t first_a, Pitches a, std::uintptr_t first_b,
             Pitches b) {
  return overlap(RowSet{extent, first_a, a}, RowSet{extent, first_b, b});
}

int rect_dimensions(Pitches pitches) {
  constexpr std::ptrdiff_t kLimit = std::numeric_limits<std::int32_t>::max();
  if (pitches.row <= 0 || pitches.row > kLimit) return 1;
  if (pitches.slice <= 0 || pitches.slice > kLimit || pitches.slice % pitches.row != 0) return 2;
  return 3;
}

std::vector<Box> with_last_row_apart(const Extent& extent) {
  const std::size_t y = extent.rows - 1;
  const std::size_t z = extent.slices - 1;
  std::vector<Box> parts = {{0, 0, 0, {extent.row_bytes, extent.rows, z}},
                            {0, 0, z, {extent.row_bytes, y}},
                            {0, y, z, {extent.row_bytes}}};
  std::erase_if(parts, [](const Box& part) { return volume(part.extent) == 0; });
  return parts;
}

Box BoxCutter::peek(std::size_t max_bytes, int dimensions) const {
  const std::size_t row = cut_ / whole_.row_bytes;
  const std::size_t slice_bytes = whole_.row_bytes * whole_.rows;
  Box box{cut_ % whole_.row_bytes, row % whole_.rows, row / whole_.rows, whole_};
  if (dimensions >= 3 && box.x == 0 && box.y == 0 && slice_bytes <= max_bytes) {
    box.extent.slices = std::min(whole_.slices - box.z, max_bytes / slice_bytes);
  } else if (dimensions >= 2 && box.x == 0 && whole_.row_bytes <= max_bytes) {
    box.extent = {whole_.row_bytes, std::min(whole_.rows - box.y, max_bytes / whole_.row_bytes), 1};
  } else {
    box.extent = {std::min(whole_.row_bytes - box.x, std::max(unit_, max_bytes / unit_ * unit_))};
  }
  return box;
}

}  // namespace clferry::detail
