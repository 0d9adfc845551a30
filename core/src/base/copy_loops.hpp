#pragma once

// The inner loops of staging.
//
// DMA runs at less than half its speed on lines that are still in a core's private cache. A long
// pipeline pushes a slot out of there by itself before the device comes to it. Elsewhere the copy
// has to demote the slot's lines to the shared cache, which costs about a fifth more CPU time.

#include "plan/copy_plan.hpp"

#include <cstddef>
#include <string_view>
#include <vector>

namespace clferry::detail {

/// Copies between ranges that do not overlap.
using CopyFunction = void (*)(std::byte* destination, const std::byte* source, std::size_t bytes);

/// Plain `memcpy`.
void cached_copy(std::byte* destination, const std::byte* source, std::size_t bytes);

/// The copies for one instruction set. Where the processor cannot demote, those that would don't.
struct CopyKernels {
  std::string_view name;
  /// Into a slot with ordinary stores, the fastest way, since DMA then reads the cache.
  CopyFunction fill = cached_copy;
  CopyFunction fill_and_demote = cached_copy;
  /// Half like that, and half like `drain`, which is faster when other machines crowd the cache.
  CopyFunction fill_both_ways = cached_copy;
  /// Out of a slot, or rows into one, with non-temporal stores, which neither read the
  /// destination nor evict the cache.
  CopyFunction drain = cached_copy;
  CopyFunction drain_and_demote = cached_copy;
  /// Fetches the slot's lines to be written, so that a fill right after it finds them its own.
  CopyFunction drain_to_refill = cached_copy;

  [[nodiscard]] CopyFunction operator[](CopyLoop loop) const noexcept;
};

/// Those that this processor runs, best first. The last is portable.
[[nodiscard]] std::vector<CopyKernels> copy_kernels();

/// Starts to fetch the line at `place` into the second-level cache, which can wait for more misses
/// at once than the first.
inline void prefetch_for_reading(const std::byte* place) { __builtin_prefetch(place, 0, 2); }

/// Starts to fetch the cache line at `place`, to be written.
inline void prefetch_for_writing(const std::byte* place) {
#if defined(__x86_64__)
  // Without a target flag, the builtin would fetch it to be read, which is worse than nothing.
  asm volatile("prefetchw %0" : : "m"(*place));
#else
  __builtin_prefetch(place, 1);
#endif
}

/// Non-temporal stores are not ordered by atomics: call this before telling anyone of them.
void publish_stores();

}  // namespace clferry::detail
