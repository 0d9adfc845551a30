#include "memory/pinned_pool.hpp"

#include <clferry/size.hpp>

#include "plan/copy_plan.hpp"
#include "plan/tuning.hpp"

#include <algorithm>
#include <iterator>
#include <vector>

namespace clferry::detail {
namespace {

/// What any copy may use of the budget; the rest is for first blocks.
constexpr std::size_t kCommonStagingBytes = tuning::kStagingBudgetBytes / 4 * 3;

}  // namespace

PinnedPool::PinnedPool(const DriverMemory& driver, std::size_t limit_bytes, Logger logger)
    : driver_(driver), limit_bytes_(limit_bytes), logger_(logger) {
  counts_.limit_bytes = limit_bytes;
}

PinnedPool::Lease PinnedPool::allocate(std::size_t bytes) {
  return allocate_for(Purpose::caller, bytes);
}

PinnedPool::Lease PinnedPool::allocate_stream_slot(std::size_t bytes) {
  return allocate_for(Purpose::stream_slot, bytes);
}

PinnedPool::Lease PinnedPool::allocate_for(Purpose purpose, std::size_t bytes) {
  try {
    Block block = reuse({.bytes = bytes});
    if (!block && purpose == Purpose::stream_slot) make_room_for_staging(bytes);
    return lend(block ? std::move(block) : grow(bytes, nullptr), purpose);
  } catch (const Error& error) {
    auto block = std::make_unique<PinnedBlock>();
    block->pages = allocate_pages(bytes);
    block->bytes = {block->pages.get(), bytes};
    block->is_pinned = false;
    count_fallback(bytes, error);
    return lend(std::move(block), purpose);
  }
}

PinnedPool::Lease PinnedPool::pin(std::span<std::byte> host, bool is_const) {
  if (Lease existing = find(host)) return existing;
  try {
    if (is_const) driver_.require_pinnable(host);
    return lend(grow(host.size(), host.data()), Purpose::in_place);
  } catch (const Error& error) {
    count_fallback(host.size(), error);
    return nullptr;
  }
}

[[gnu::hot]] PinnedPool::Lease PinnedPool::find(std::span<const std::byte> host) const {
  const std::lock_guard lock(mutex_);
  auto entry = known_.upper_bound(host.data());
  if (entry == known_.begin()) return nullptr;
  --entry;
  const std::size_t skipped = reinterpret_cast<std::uintptr_t>(host.data()) -
                              reinterpret_cast<std::uintptr_t>(entry->first);
  return skipped + host.size() <= entry->second.bytes ? entry->second.lease.lock() : nullptr;
}

PinnedPool::Staging PinnedPool::try_staging(const StagingRequest& request) {
  bool may_grow = request.may_grow;
  {
    const std::lock_guard lock(mutex_);
    const std::size_t budget = request.is_first ? tuning::kStagingBudgetBytes : kCommonStagingBytes;
    if (staging_bytes_ + request.bytes > budget) return {};
    may_grow = may_grow && !staging_is_capped_;
  }
  const auto stage_in = [&](Block block) {
    block->was_drained = request.is_download;
    return lend(std::move(block), Purpose::staging);
  };
  if (Block block = reuse(request)) {
    const bool holds_wanted = request.wanted && block->holds == request.wanted;
    return {.lease = stage_in(std::move(block)), .holds_wanted = holds_wanted};
  }
  if (!may_grow) return {};
  make_room_for_staging(request.bytes);
  try {
    return {.lease = stage_in(grow(request.bytes, nullptr)), .grew = true};
  } catch (const Error& error) {
    if (const std::lock_guard lock(mutex_); staging_bytes_ > 0) {
      staging_is_capped_ = true;
      return {};
    }
    count_fallback(request.bytes, error);
    return {.refused = true};
  }
}

bool PinnedPool::is_short_of_staging() const {
  const std::lock_guard lock(mutex_);
  return staging_is_capped_ || staging_bytes_ > kCommonStagingBytes;
}

PinnedPool::Block PinnedPool::reuse(const StagingRequest& request) {
  const std::size_t bytes = request.bytes;
  if (bytes > limit_bytes_) return nullptr;
  const std::lock_guard lock(mutex_);
  // The block returned last is the likeliest to be in the cache still.
  const std::reverse_iterator newest(idle_.upper_bound(size_class(bytes)));
  const std::reverse_iterator none(idle_.lower_bound(bytes));
  if (newest == none) return nullptr;
  auto best = none;
  const auto settle_for = [&](auto suits) {
    if (best == none)
      best = std::find_if(newest, none, [&](const auto& entry) { return suits(*entry.second); });
  };
  if (request.wanted)
    settle_for([&](const PinnedBlock& block) { return block.holds == request.wanted; });
  if (request.alternates) {
    settle_for([&](const PinnedBlock& block) {
      return !block.holds && block.was_drained != request.is_download;
    });
  }
  settle_for([](const PinnedBlock& block) { return !block.holds; });
  if (best == none) best = newest;
  ++counts_.reuses;
  return std::move(idle_.extract(std::prev(best.base())).mapped());
}

void PinnedPool::make_room_for_staging(std::size_t bytes) {
  std::vector<Block> evicted;  // Freed after the lock is released.
  const std::lock_guard lock(mutex_);
  std::size_t kept = staging_bytes_ + stream_slot_bytes_ + bytes;
  for (auto entry = idle_.begin(); entry != idle_.end();) {
    const auto next = std::next(entry);
    if (entry->second->is_staging) kept += entry->first;
    if (entry->second->is_staging && kept > tuning::kStagingKeptBytes) {
      counts_.held_bytes -= entry->first;
      evicted.push_back(std::move(idle_.extract(entry).mapped()));
    }
    entry = next;
  }
}

std::size_t PinnedPool::reserve(std::size_t least_bytes, std::size_t wanted_bytes) {
  std::vector<Block> evicted;  // Freed after the lock is released.
  const std::lock_guard lock(mutex_);
  std::size_t needed = counts_.held_bytes;
  for (const auto& [bytes, block] : idle_) needed -= bytes;
  if (least_bytes > limit_bytes_ - needed) {
    throw Error(ErrorCode::out_of_memory,
                fmt::format("{} is in use under a limit of {}, which CLFERRY_PINNED_LIMIT sets",
                            format_size(needed), format_size(limit_bytes_)));
  }
  const std::size_t granted =
      std::clamp(limit_bytes_ - needed, least_bytes, std::max(least_bytes, wanted_bytes));
  while (granted > limit_bytes_ - counts_.held_bytes) {
    auto largest = idle_.extract(std::prev(idle_.end()));
    counts_.held_bytes -= largest.key();
    evicted.push_back(std::move(largest.mapped()));
  }
  counts_.held_bytes += granted;
  return granted;
}

PinnedPool::Block PinnedPool::grow(std::size_t bytes, std::byte* in_place) {
  const std::size_t granted = reserve(bytes, in_place != nullptr ? bytes : size_class(bytes));
  const auto ask_driver = [&] {
    return in_place != nullptr ? driver_.pin({in_place, bytes}) : driver_.allocate_pinned(granted);
  };
  try {
    Block block;
    try {
      block = ask_driver();
    } catch (const Error& error) {
      // What the driver lacks may be lying idle here.
      if (error.status() == CL_SUCCESS || !trim()) throw;
      block = ask_driver();
    }
    const std::lock_guard lock(mutex_);
    ++counts_.allocations;
    counts_.peak_held_bytes = std::max(counts_.peak_held_bytes, counts_.held_bytes);
    return block;
  } catch (...) {
    const std::lock_guard lock(mutex_);
    counts_.held_bytes -= granted;
    throw;
  }
}

PinnedPool::Lease PinnedPool::lend(Block block, Purpose purpose) {
  const std::span<std::byte> memory = block->bytes;
  block->holds.reset();
  block->is_staging = purpose == Purpose::staging || purpose == Purpose::stream_slot;
  if (block->is_pinned) {
    const std::lock_guard lock(mutex_);
    counts_.used_bytes += memory.size();
    if (purpose == Purpose::staging) staging_bytes_ += memory.size();
    if (purpose == Purpose::stream_slot) stream_slot_bytes_ += memory.size();
    counts_.peak_staging_bytes =
        std::max(counts_.peak_staging_bytes, staging_bytes_ + stream_slot_bytes_);
  }
  Lease lease(block.release(),
              [this, purpose](PinnedBlock* used) { take_back(Block(used), purpose); });
  if (purpose != Purpose::staging) {
    const std::lock_guard lock(mutex_);
    known_.insert_or_assign(memory.data(), Known{memory.size(), lease});
  }
  return lease;
}

void PinnedPool::take_back(Block block, Purpose purpose) noexcept {
  const std::size_t bytes = block->bytes.size();
  std::unique_lock lock(mutex_);
  if (purpose == Purpose::staging) {
    staging_bytes_ -= bytes;
    if (staging_bytes_ == 0) staging_is_capped_ = false;
  } else if (const auto entry = known_.find(block->bytes.data());
             entry != known_.end() && entry->second.lease.expired()) {
    known_.erase(entry);
  }
  if (!block->is_pinned) return;
  counts_.used_bytes -= bytes;
  if (purpose == Purpose::stream_slot) stream_slot_bytes_ -= bytes;
  if (purpose == Purpose::in_place) {
    counts_.held_bytes -= bytes;
    lock.unlock();
    block.reset();
  } else {
    idle_.emplace(bytes, std::move(block));
  }
}

bool PinnedPool::trim() {
  decltype(idle_) evicted;  // Freed after the lock is released.
  const std::lock_guard lock(mutex_);
  evicted.swap(idle_);
  for (const auto& [bytes, block] : evicted) counts_.held_bytes -= bytes;
  return !evicted.empty();
}

Statistics::Pool PinnedPool::statistics() const {
  const std::lock_guard lock(mutex_);
  return counts_;
}

void PinnedPool::count_fallback(std::size_t bytes, const Error& cause) {
  logger_.write(fallbacks_++ == 0 ? LogLevel::warn : LogLevel::debug,
                fmt::format("could not pin {} ({}); using ordinary memory, which is slower",
                            format_size(bytes), cause.what()));
}

}  // namespace clferry::detail
