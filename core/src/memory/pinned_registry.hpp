#pragma once

// The process's pinned memory, by address, whichever engine it came from.

#include "memory/driver_memory.hpp"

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

}  // namespace clferry::detail
