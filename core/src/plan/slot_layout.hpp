#pragma once

#include "plan/copy_plan.hpp"
#include "plan/layout.hpp"

#include <cstddef>

namespace clferry::detail {

/// How the rows of a staged copy lie in its slots.
///
/// They are packed, which makes one linear DMA wherever the device's rows are packed too. Rows that
/// have to be downloaded one by one each start a cache line instead, since the host pays for every
/// line that a DMA writes in part.
class SlotLayout {
 public:
  /// `device_row_pitch` is zero for an image, whose rows stay packed.
  SlotLayout(Direction direction, const Extent& whole, std::ptrdiff_t device_row_pitch);

  [[nodiscard]] Pitches pitches(const Extent& piece) const;

  /// What `piece` takes of a slot, with a whole pitch for each row.
  [[nodiscard]] std::size_t slot_bytes(const Extent& piece) const;

  /// The largest volume of a piece that fits `slot_bytes`, which must be whole cache lines.
  [[nodiscard]] std::size_t capacity_bytes(std::size_t slot_bytes) const;

 private:
  [[nodiscard]] Extent padded(Extent extent) const;

  std::size_t row_bytes_;
  std::size_t row_multiple_;
};

}  // namespace clferry::detail
