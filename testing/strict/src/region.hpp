#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>

namespace clferry::strict {

/// The size of a box of bytes. A plain range is a box of one row.
struct Extent {
  std::size_t row_bytes = 0;
  std::size_t rows = 1;
  std::size_t slices = 1;

  std::size_t bytes() const { return row_bytes * rows * slices; }
  bool operator==(const Extent&) const = default;
};

/// A position in a box.
struct Origin {
  std::size_t byte = 0;
  std::size_t row = 0;
  std::size_t slice = 0;
};

/// Where a box lies in memory.
struct Region {
  std::byte* start = nullptr;
  std::size_t row_pitch_bytes = 0;
  std::size_t slice_pitch_bytes = 0;

  std::size_t offset_of(const Origin& origin) const {
    return origin.slice * slice_pitch_bytes + origin.row * row_pitch_bytes + origin.byte;
  }
  Region at(const Origin& origin) const {
    return {start + offset_of(origin), row_pitch_bytes, slice_pitch_bytes};
  }
  /// From the first byte of the box to its last.
  std::size_t span_bytes(const Extent& extent) const {
    return offset_of({extent.row_bytes, extent.rows - 1, extent.slices - 1});
  }
};

/// Rows and slices with no gaps. Takes OpenCL's host pointers, whether for reading or writing.
Region packed(const void* start, const Extent& extent);

void copy_box(const Region& destination, const Region& source, const Extent& extent);
void poison_box(const Region& region, const Extent& extent);
bool boxes_overlap(const Region& first, const Extent& first_extent, const Region& second,
                   const Extent& second_extent);

struct FreeBlock {
  void operator()(std::byte* block) const { std::free(block); }
};
using Block = std::unique_ptr<std::byte, FreeBlock>;

inline constexpr std::size_t kPageBytes = 4096;

/// Page-aligned, poisoned memory.
Block allocate_block(std::size_t bytes);

}  // namespace clferry::strict
