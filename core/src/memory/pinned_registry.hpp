#pragma once

// The process's pinned memory, by address, whichever engine it came from.

#include "memory/driver_memory.hpp"

#include <cstdint>
#include <span>

namespace clferry::detail {

/// Makes `find_pinned` return this lease for as long as it lives.
void register_pinned(const PinnedLease& lease);

/// Call when the lease of the block that starts at `address` has ended.
void unregister_pinned(const std::byte* address) noexcept;

/// The block that holds all of `host`, if any.
[[nodiscard]] PinnedLease find_pinned(std::span<const std::byte> host);

/// Whether any byte of `host` is in a block that a driver has mapped.
[[nodiscard]] bool overlaps_mapped_block(std::span<const std::byte> host);

/// A stretch of addresses that is all in one block, or all outside any.
struct PinnedRegion {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
  PinnedLease block = {};

  [[nodiscard]] bool contains(const std::byte* address) const noexcept {
    return reinterpret_cast<std::uintptr_t>(address) - begin < end - begin;
  }
};

/// For a caller with many addresses to ask about, which then need not ask for each.
[[nodiscard]] PinnedRegion pinned_region_at(const std::byte* address);

}  // namespace clferry::detail
