#include "memory/pinned_registry.hpp"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>

namespace clferry::detail {
namespace {

struct PinnedRanges {
  struct Range {
    std::size_t bytes;
    bool is_mapped;
    std::weak_ptr<const PinnedBlock> lease;
  };

  std::mutex mutex;
  std::map<const std::byte*, Range> by_start;
};

// Never destroyed: static objects may hold pinned memory.
PinnedRanges& pinned_ranges() {
  static auto* const instance = new PinnedRanges;
  return *instance;
}

}  // namespace

void register_pinned(const PinnedLease& lease) {
  PinnedRanges& ranges = pinned_ranges();
  const std::lock_guard lock(ranges.mutex);
  ranges.by_start.insert_or_assign(
      lease->bytes.data(),
      PinnedRanges::Range{lease->bytes.size(), lease->mapping != nullptr, lease});
}

void unregister_pinned(const std::byte* address) noexcept {
  PinnedRanges& ranges = pinned_ranges();
  const std::lock_guard lock(ranges.mutex);
  // A longer range may have been pinned at the same address since.
  const auto entry = ranges.by_start.find(address);
  if (entry != ranges.by_start.end() && entry->second.lease.expired()) ranges.by_start.erase(entry);
}

PinnedLease find_pinned(std::span<const std::byte> host) {
  PinnedRanges& ranges = pinned_ranges();
  const std::lock_guard lock(ranges.mutex);
  auto entry = ranges.by_start.upper_bound(host.data());
  if (entry == ranges.by_start.begin()) return nullptr;
  --entry;
  const std::size_t skipped = reinterpret_cast<std::uintptr_t>(host.data()) -
                              reinterpret_cast<std::uintptr_t>(entry->first);
  return skipped + host.size() <= entry->second.bytes ? entry->second.lease.lock() : nullptr;
}

bool overlaps_mapped_block(std::span<const std::byte> host) {
  PinnedRanges& ranges = pinned_ranges();
  const std::lock_guard lock(ranges.mutex);
  // Mapped blocks never overlap each other, so only the last that starts before the end can.
  const auto last = std::find_if(
      std::make_reverse_iterator(ranges.by_start.lower_bound(host.data() + host.size())),
      ranges.by_start.rend(), [](const auto& entry) { return entry.second.is_mapped; });
  return last != ranges.by_start.rend() &&
         std::less{}(host.data(), last->first + last->second.bytes);
}

PinnedRegion pinned_region_at(const std::byte* address) {
  const auto number = [](const std::byte* at) { return reinterpret_cast<std::uintptr_t>(at); };
  PinnedRanges& ranges = pinned_ranges();
  const std::lock_guard lock(ranges.mutex);
  auto entry = ranges.by_start.upper_bound(address);
  const std::uintptr_t next = entry == ranges.by_start.end() ? UINTPTR_MAX : number(entry->first);
  if (entry == ranges.by_start.begin()) return {0, next};
  --entry;
  const std::uintptr_t end = number(entry->first) + entry->second.bytes;
  if (number(address) >= end) return {end, next};
  return {number(entry->first), std::min(end, next), entry->second.lease.lock()};
}

}  // namespace clferry::detail
