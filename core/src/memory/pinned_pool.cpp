#include "memory/pinned_pool.hpp"

#include <clferry/size.hpp>

#include "memory/pinned_registry.hpp"
#include "plan/copy_plan.hpp"

#include <algorithm>
#include <iterator>

namespace clferry::detail {

std::shared_ptr<PinnedPool> PinnedPool::create(const DriverMemory& driver, PinnedBudget& budget,
                                               std::size_t limit_bytes, Logger logger) {
  std::shared_ptr<PinnedPool> pool(new PinnedPool(driver, budget, limit_bytes, logger));
  budget.add(pool);
  return pool;
}

PinnedPool::PinnedPool(const DriverMemory& driver, PinnedBudget& budget, std::size_t limit_bytes,
                       Logger logger)
    : driver_(driver), budget_(budget), limit_bytes_(limit_bytes), logger_(logger) {
  counts_.limit_bytes = limit_bytes;
}

PinnedLease PinnedPool::allocate(std::size_t bytes, Purpose purpose) {
  Shelf& shelf = shelf_of(purpose);
  Block block = reuse(bytes, shelf);
  try {
    if (!block) block = grow(bytes, nullptr, &shelf);
  } catch (const Error& error) {
    block = ordinary_block(bytes);
    count_fallback(bytes, error);
  }
  PinnedLease lease = lend(std::move(block), bytes, &shelf);
  register_pinned(lease);
  return lease;
}

PinnedLease PinnedPool::pin(std::span<std::byte> host, bool is_const) {
  if (PinnedLease existing = find_pinned(host)) return existing;
  try {
    if (is_const) driver_.require_pinnable(host);
    PinnedLease lease = lend(grow(host.size(), host.data(), nullptr), host.size(), nullptr);
    register_pinned(lease);
    return lease;
  } catch (const Error& error) {
    count_fallback(host.size(), error);
    return nullptr;
  }
}

PinnedLease PinnedPool::reuse_staging(std::size_t bytes) {
  Shelf& shelf = shelf_of(Purpose::staging);
  Block block = reuse(bytes, shelf);
  return block ? lend(std::move(block), bytes, &shelf) : nullptr;
}

PinnedLease PinnedPool::pin_staging(std::size_t bytes) {
  Shelf& shelf = shelf_of(Purpose::staging);
  return lend(grow(bytes, nullptr, &shelf), bytes, &shelf);
}

PinnedPool::Block PinnedPool::reuse(std::size_t bytes, Shelf& shelf) {
  const std::lock_guard lock(mutex_);
  const auto found = shelf.idle.lower_bound(bytes);
  if (found == shelf.idle.end() || found->first > size_class(bytes)) return nullptr;
  ++counts_.reuses;
  shelf.idle_bytes -= found->first;
  return std::move(shelf.idle.extract(found).mapped());
}

void PinnedPool::evict_largest(Shelf& shelf, std::vector<Block>& evicted) {
  auto largest = shelf.idle.extract(std::prev(shelf.idle.end()));
  shelf.idle_bytes -= largest.key();
  counts_.held_bytes -= largest.key();
  evicted.push_back(std::move(largest.mapped()));
}

std::size_t PinnedPool::reserve(std::size_t least_bytes, std::size_t wanted_bytes, Shelf* shelf) {
  std::vector<Block> evicted;  // Freed after the lock is released.
  const std::lock_guard lock(mutex_);
  auto& [callers, staging] = shelves_;
  const std::size_t needed = counts_.held_bytes - callers.idle_bytes - staging.idle_bytes;
  if (least_bytes > limit_bytes_ - needed) {
    throw Error(ErrorCode::out_of_memory,
                fmt::format("{} is in use under a limit of {}, which CLFERRY_PINNED_LIMIT sets",
                            format_size(needed), format_size(limit_bytes_)));
  }
  const std::size_t granted = std::clamp(limit_bytes_ - needed, least_bytes, wanted_bytes);
  if (shelf != nullptr) {
    const std::size_t used = shelf->used_bytes + granted;
    const std::size_t most_asked =
        std::max(shelf->peak_asked_bytes, shelf->asked_bytes + least_bytes);
    const std::size_t bound = shelf == &staging ? tuning::kStagingKeptBytes : 2 * most_asked;
    while (!shelf->idle.empty() && used + shelf->idle_bytes > bound) evict_largest(*shelf, evicted);
  }
  while (granted > limit_bytes_ - counts_.held_bytes)
    evict_largest(callers.idle.empty() ? staging : callers, evicted);
  counts_.held_bytes += granted;
  return granted;
}

PinnedPool::Block PinnedPool::grow(std::size_t bytes, std::byte* in_place, Shelf* shelf) {
  const std::size_t granted = reserve(bytes, shelf == nullptr ? bytes : size_class(bytes), shelf);
  const auto ask_driver = [&] {
    return shelf == nullptr ? driver_.pin({in_place, bytes}) : driver_.allocate_pinned(granted);
  };
  std::size_t taken = 0;
  try {
    budget_.take(granted, limit_bytes_);
    taken = granted;
    std::unique_ptr<PinnedBlock> block;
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
    return {block.release(), [&budget = budget_, held = std::exchange(taken, 0)](PinnedBlock* old) {
              delete old;
              budget.give_back(held);
            }};
  } catch (...) {
    budget_.give_back(taken);
    const std::lock_guard lock(mutex_);
    counts_.held_bytes -= granted;
    throw;
  }
}

PinnedLease PinnedPool::lend(Block block, std::size_t asked_bytes, Shelf* shelf) {
  if (block->platform != nullptr) {
    const std::lock_guard lock(mutex_);
    counts_.used_bytes += block->bytes.size();
    if (shelf != nullptr) {
      shelf->used_bytes += block->bytes.size();
      shelf->asked_bytes += asked_bytes;
      shelf->peak_asked_bytes = std::max(shelf->peak_asked_bytes, shelf->asked_bytes);
    }
    counts_.peak_staging_bytes =
        std::max(counts_.peak_staging_bytes, shelf_of(Purpose::staging).used_bytes);
  }
  const PinnedBlock* const address = block.get();
  return {address, [weak = weak_from_this(), block = std::move(block), asked_bytes,
                    shelf](const PinnedBlock* /*block*/) mutable {
            unregister_pinned(block->bytes.data());
            if (const auto pool = weak.lock()) pool->take_back(block, asked_bytes, shelf);
            // A deleter lives on until the last weak pointer is gone, and the block must not.
            block.reset();
          }};
}

void PinnedPool::take_back(Block& block, std::size_t asked_bytes, Shelf* shelf) noexcept {
  if (block->platform == nullptr) return;
  const std::size_t bytes = block->bytes.size();
  const std::lock_guard lock(mutex_);
  counts_.used_bytes -= bytes;
  if (shelf == nullptr) {
    counts_.held_bytes -= bytes;
    return;
  }
  shelf->used_bytes -= bytes;
  shelf->asked_bytes -= asked_bytes;
  shelf->idle_bytes += bytes;
  shelf->idle.emplace(bytes, std::move(block));
}

bool PinnedPool::trim() {
  std::vector<Block> evicted;  // Freed after the lock is released.
  const std::lock_guard lock(mutex_);
  for (Shelf& shelf : shelves_) {
    while (!shelf.idle.empty()) evict_largest(shelf, evicted);
  }
  return !evicted.empty();
}

PinnedPool::StagingBytes PinnedPool::staging_bytes() const {
  const std::lock_guard lock(mutex_);
  const Shelf& shelf = shelves_[static_cast<std::size_t>(Purpose::staging)];
  return {shelf.used_bytes, shelf.used_bytes + shelf.idle_bytes};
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
