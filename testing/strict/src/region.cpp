#include "region.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <new>

#include "strict/control.hpp"

namespace clferry::strict {
namespace {

// Only this much at each end of a long row is poisoned, so that huge buffers stay cheap.
constexpr std::size_t kPoisonedEndBytes = std::size_t{1} << 20;
// Page faults would otherwise be most of the cost of a test with large buffers.
constexpr std::size_t kHugePagesFromBytes = std::size_t{32} << 20;

std::byte* nth_row(const Region& region, const Extent& extent, std::size_t n) {
  return region.at({0, n % extent.rows, n / extent.rows}).start;
}

}  // namespace

Region packed(const void* start, const Extent& extent) {
  return {static_cast<std::byte*>(const_cast<void*>(start)), extent.row_bytes,
          extent.row_bytes * extent.rows};
}

void copy_box(const Region& destination, const Region& source, const Extent& extent) {
  if (destination.start == source.start) return;
  for (std::size_t n = 0; n < extent.rows * extent.slices; ++n) {
    std::memmove(nth_row(destination, extent, n), nth_row(source, extent, n), extent.row_bytes);
  }
}

void poison_box(const Region& region, const Extent& extent) {
  const std::size_t head_bytes = std::min(extent.row_bytes, kPoisonedEndBytes);
  const std::size_t tail_bytes = std::min(extent.row_bytes - head_bytes, kPoisonedEndBytes);
  for (std::size_t n = 0; n < extent.rows * extent.slices; ++n) {
    std::byte* row = nth_row(region, extent, n);
    std::memset(row, std::to_integer<int>(kPoison), head_bytes);
    std::memset(row + extent.row_bytes - tail_bytes, std::to_integer<int>(kPoison), tail_bytes);
  }
}

bool boxes_overlap(const Region& first, const Extent& first_extent, const Region& second,
                   const Extent& second_extent) {
  // Rows rise in address, so the two lists can be merged.
  std::size_t i = 0;
  std::size_t j = 0;
  while (i < first_extent.rows * first_extent.slices &&
         j < second_extent.rows * second_extent.slices) {
    const std::byte* first_row = nth_row(first, first_extent, i);
    const std::byte* second_row = nth_row(second, second_extent, j);
    if (first_row + first_extent.row_bytes <= second_row) {
      ++i;
    } else if (second_row + second_extent.row_bytes <= first_row) {
      ++j;
    } else {
      return true;
    }
  }
  return false;
}

Block allocate_block(std::size_t bytes) {
  void* start = nullptr;
  if (posix_memalign(&start, kPageBytes, bytes) != 0) throw std::bad_alloc();
  if (bytes >= kHugePagesFromBytes) madvise(start, bytes, MADV_HUGEPAGE);
  poison_box(packed(start, {bytes}), {bytes});
  return Block(static_cast<std::byte*>(start));
}

}  // namespace clferry::strict
