#include "memory/pinned_budget.hpp"

#include <clferry/size.hpp>

#include "device/settings.hpp"
#include "memory/pinned_pool.hpp"

#include <algorithm>

namespace clferry::detail {

PinnedBudget& PinnedBudget::of_process() {
  // Never destroyed: static objects may hold pinned memory.
  static auto* const instance = new PinnedBudget(default_pinned_limit_bytes());
  return *instance;
}

void PinnedBudget::add(std::weak_ptr<PinnedPool> pool) {
  const std::lock_guard lock(mutex_);
  std::erase_if(pools_, [](const auto& other) { return other.expired(); });
  pools_.push_back(std::move(pool));
}

bool PinnedBudget::try_take(std::size_t bytes, std::size_t limit_bytes) noexcept {
  std::size_t held = held_bytes_;
  do {
    if (bytes > limit_bytes - std::min(held, limit_bytes)) return false;
  } while (!held_bytes_.compare_exchange_weak(held, held + bytes));
  return true;
}

void PinnedBudget::take(std::size_t bytes, std::size_t own_limit_bytes) {
  const std::size_t limit_bytes = std::max(limit_bytes_, own_limit_bytes);
  if (try_take(bytes, limit_bytes)) return;
  std::unique_lock lock(mutex_);
  const std::vector<std::weak_ptr<PinnedPool>> pools = pools_;
  lock.unlock();
  for (const auto& weak : pools) {
    if (const auto pool = weak.lock()) pool->trim();
  }
  if (try_take(bytes, limit_bytes)) return;
  throw Error(ErrorCode::out_of_memory,
              fmt::format("the process's engines together use {} under a limit of {}, which a "
                          "larger CLFERRY_PINNED_LIMIT raises",
                          format_size(held_bytes_), format_size(limit_bytes)));
}

}  // namespace clferry::detail
