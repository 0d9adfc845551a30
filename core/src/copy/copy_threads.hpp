#pragma once

#include "copy/host_job.hpp"
#include "plan/tuning.hpp"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

namespace clferry::detail {

/// Persistent threads that run the grains of `HostJob`s, oldest job first. Only as many wake as
/// there are grains, and none is started before it is first needed.
class CopyThreads {
 public:
  /// `linger` is how long a thread that has run out of grains looks for more before it sleeps.
  CopyThreads(unsigned count, Clock::duration linger) : count_(count), linger_(linger) {}
  ~CopyThreads();

  [[nodiscard]] unsigned count() const noexcept { return count_; }
  [[nodiscard]] const CopyKernels& kernels() const noexcept { return kernels_; }

  /// `job` must stay alive until it is done.
  void post(HostJob& job);

  /// Wakes threads now for `grains` that will be posted shortly.
  void expect(std::size_t grains) noexcept;

  /// Whether all sleep, and would do so too if they had been given the work that bypassed them.
  [[nodiscard]] bool at_rest() const noexcept {
    return awake_ == 0 && Clock::now() - linger_ > bypassed_.load();
  }
  void note_bypassed() noexcept { bypassed_ = Clock::now(); }

  /// Runs one grain in the calling thread if the copy threads are too few or still asleep.
  bool help() noexcept;

 private:
  /// Held for a few instructions by threads that come back every few microseconds; a mutex would
  /// put them to sleep.
  class SpinLock {
   public:
    void lock() noexcept;
    void unlock() noexcept { held_.store(false, std::memory_order_release); }

   private:
    std::atomic<bool> held_ = false;
  };

  void serve();
  [[nodiscard]] bool run_one() noexcept;
  [[nodiscard]] bool linger() noexcept;
  void recruit(std::size_t most) noexcept;

  const unsigned count_;
  const Clock::duration linger_;
  const CopyKernels kernels_ = copy_kernels().front();

  alignas(tuning::kCacheLineBytes) std::atomic<std::size_t> unclaimed_ = 0;
  alignas(tuning::kCacheLineBytes) SpinLock jobs_lock_;
  std::deque<HostJob*> jobs_;
  std::size_t next_grain_ = 0;

  /// With those that have been told to wake.
  alignas(tuning::kCacheLineBytes) std::atomic<unsigned> awake_ = 0;
  std::atomic<unsigned> working_ = 0;  ///< Without them.
  std::atomic<std::size_t> expected_ = 0;
  std::atomic<Clock::time_point> bypassed_ = Clock::time_point::min();
  std::mutex mutex_;
  std::condition_variable wanted_;
  unsigned wake_calls_ = 0;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace clferry::detail
