#pragma once

#include "base/copy_loops.hpp"

#include <atomic>
#include <thread>

namespace clferry::detail {

inline constexpr unsigned kSpinsPerYield = 64;

/// Held for a few instructions by threads that come back every few microseconds; a mutex would put
/// them to sleep.
class SpinLock {
 public:
  void lock() noexcept {
    for (unsigned spins = 1;
         held_.load(std::memory_order_relaxed) || held_.exchange(true, std::memory_order_acquire);
         ++spins) {
      spins % kSpinsPerYield == 0 ? std::this_thread::yield() : relax_cpu();
    }
  }
  void unlock() noexcept { held_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> held_ = false;
};

}  // namespace clferry::detail
