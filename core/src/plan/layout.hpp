#pragma once

// The arithmetic of pitched boxes. Pure functions.

#include <clferry/surface.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace clferry::detail {

/// In bytes.
struct Pitches {
  std::ptrdiff_t row = 0;
  std::ptrdiff_t slice = 0;

  bool operator==(const Pitches&) const = default;
};

/// A part of a larger box; `x` is in bytes.
struct Box {
  std::size_t x = 0;
  std::size_t y = 0;
  std::size_t z = 0;
  Extent extent;
};

/// The bytes from a box's lowest address to its highest, measured from its first row.
struct Footprint {
  std::ptrdiff_t lowest = 0;
  std::size_t bytes = 0;
};

[[nodiscard]] inline std::size_t volume(const Extent& extent) {
  return extent.row_bytes * extent.rows * extent.slices;
}

[[nodiscard]] inline std::ptrdiff_t offset_of(const Box& box, Pitches pitches) {
  return static_cast<std::ptrdiff_t>(box.x) + static_cast<std::ptrdiff_t>(box.y) * pitches.row +
         static_cast<std::ptrdiff_t>(box.z) * pitches.slice;
}

[[nodiscard]] inline bool is_multiple(std::ptrdiff_t pitch, std::size_t multiple) {
  return pitch % static_cast<std::ptrdiff_t>(multiple) == 0;
}

[[nodiscard]] Pitches packed(const Extent& extent);
[[nodiscard]] bool is_packed(const Extent& extent, Pitches pitches);

/// Checks a caller's pitches for a box that is not empty, and fills in those that do not matter.
/// Throws, naming `side`, if rows or slices would overlap or the arithmetic overflows.
[[nodiscard]] Pitches validated(const Extent& extent, Pitches pitches, std::string_view side);

[[nodiscard]] Footprint footprint(const Extent& extent, Pitches pitches);

/// Merges the dimensions that are contiguous on both sides.
void collapse(Extent& extent, Pitches& a, Pitches& b);

/// A box at an address.
struct RowSet {
  Extent extent;
  std::uintptr_t first_row = 0;
  Pitches pitches;
};

/// Whether two boxes of one address space share a byte. Interleaved rows do not.
[[nodiscard]] bool overlap(const RowSet& a, const RowSet& b);
[[nodiscard]] bool overlap(const Extent& extent, std::uintptr_t first_a, Pitches a,
                           std::uintptr_t first_b, Pitches b);

/// How many dimensions (1 to 3) one of OpenCL's rectangle commands can cover at these pitches.
[[nodiscard]] int rect_dimensions(Pitches pitches);

/// A box in up to three parts, of which only the last row lacks a whole pitch after it.
[[nodiscard]] std::vector<Box> with_last_row_apart(const Extent& extent);

/// Cuts a box into consecutive boxes.
class BoxCutter {
 public:
  /// Rows are cut only at multiples of `unit_bytes`.
  BoxCutter(const Extent& whole, std::size_t unit_bytes) : whole_(whole), unit_(unit_bytes) {}

  [[nodiscard]] std::size_t cut_bytes() const { return cut_; }
  [[nodiscard]] std::size_t left_bytes() const { return volume(whole_) - cut_; }

  /// The largest next box of up to `max_bytes` (but at least one unit) and `dimensions`.
  [[nodiscard]] Box peek(std::size_t max_bytes, int dimensions) const;
  void take(const Box& next) { cut_ += volume(next.extent); }

 private:
  Extent whole_;
  std::size_t unit_;
  std::size_t cut_ = 0;
};

}  // namespace clferry::detail
