#include "memory/pinned_registry.hpp"

#include <cstdint>
#include <map>
#include <mutex>

namespace clferry::detail {
namespace {

struct PinnedRanges {
  struct Range {
    std::size_t bytes;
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
  ranges.by_start.insert_or_assign(lease->bytes.data(),
                                   PinnedRanges::Range{lease->bytes.size(), lease});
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

}  // namespace clferry::detail
