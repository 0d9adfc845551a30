#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <vector>

namespace clferry::detail {

class PinnedPool;

/// The pinned memory that several pools may hold together. Thread-safe.
class PinnedBudget {
 public:
  /// The one that all engines of the process share.
  [[nodiscard]] static PinnedBudget& of_process();

  explicit PinnedBudget(std::size_t limit_bytes) : limit_bytes_(limit_bytes) {}

  /// The pool's idle blocks are freed whenever another pool finds the budget spent.
  void add(std::weak_ptr<PinnedPool> pool);

  /// Throws `ErrorCode::out_of_memory` if `bytes` more do not fit. A pool whose own limit is above
  /// the budget's raises the budget to that.
  void take(std::size_t bytes, std::size_t own_limit_bytes);
  void give_back(std::size_t bytes) noexcept { held_bytes_ -= bytes; }

 private:
  [[nodiscard]] bool try_take(std::size_t bytes, std::size_t limit_bytes) noexcept;

  const std::size_t limit_bytes_;
  std::atomic<std::size_t> held_bytes_ = 0;
  std::mutex mutex_;
  std::vector<std::weak_ptr<PinnedPool>> pools_;
};

}  // namespace clferry::detail
