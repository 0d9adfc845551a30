#pragma once

// The cache lines that a DMA into pitched rows writes only in part. The host must read each from
// memory before it can merge the write, which stalls the DMA unless the line is cached already.

#include "base/copy_loops.hpp"
#include "plan/layout.hpp"
#include "plan/tuning.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace clferry::detail {

/// Walks those lines in the order of the DMA, starting a little way in so as to be ahead of it.
class RowEnds {
 public:
  RowEnds() = default;

  RowEnds(const std::byte* first_row, const Extent& extent, Pitches pitches)
      : first_row_(first_row), extent_(extent), pitches_(pitches) {
    const bool all_whole = starts_line(first_row) && extent.row_bytes % kLine == 0 &&
                           pitches.row % kLine == 0 && pitches.slice % kLine == 0;
    // In shorter rows, the ends are most of the data.
    if (all_whole || extent.rows == 1 || extent.row_bytes < tuning::kShortestVectorRowBytes) return;
    rows_ = extent.rows * extent.slices;
    next_ = rows_ / tuning::kRowEndsLeadDivisor;
  }

  [[nodiscard]] bool done() const noexcept { return next_ == rows_; }

  /// Gives `visit` a byte of the box in each such line of the next `rows` rows.
  template <class Visit>
  void advance(std::size_t rows, Visit visit) {
    for (const std::size_t end = std::min(next_ + rows, rows_); next_ < end; ++next_) {
      const Box row{0, next_ % extent_.rows, next_ / extent_.rows, {}};
      const std::byte* const first = first_row_ + offset_of(row, pitches_);
      const std::byte* const last = first + extent_.row_bytes - 1;
      if (!starts_line(first) && line_of(first) != last_line_) visit(first);
      if (!starts_line(last + 1)) visit(last);
      last_line_ = line_of(last);
    }
  }

 private:
  static constexpr std::ptrdiff_t kLine = kCacheLineBytes;

  static std::uintptr_t line_of(const std::byte* place) {
    return reinterpret_cast<std::uintptr_t>(place) / kLine;
  }
  static bool starts_line(const std::byte* place) {
    return reinterpret_cast<std::uintptr_t>(place) % kLine == 0;
  }

  const std::byte* first_row_ = nullptr;
  Extent extent_;
  Pitches pitches_;
  std::size_t rows_ = 0;
  std::size_t next_ = 0;
  std::uintptr_t last_line_ = 0;
};

}  // namespace clferry::detail
