#pragma once

#include "base/clock.hpp"
#include "base/system.hpp"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace clferry::detail {

/// Threads for the caller's callbacks. A task never waits for another, since a callback may block
/// for as long as it likes; threads are kept for the next task.
class CallbackThreads {
 public:
  /// `idle_spin` is how long a thread looks for another task before it sleeps.
  CallbackThreads(system::CpuSet cpus, Clock::duration idle_spin)
      : cpus_(std::move(cpus)), idle_spin_(idle_spin) {}
  ~CallbackThreads();

  /// `task` must not throw. Throws if no thread can be started.
  void run(std::function<void()> task);

  /// Whether the calling thread is one of any engine's callback threads.
  [[nodiscard]] static bool is_current() noexcept;

 private:
  void serve();

  const system::CpuSet cpus_;
  const Clock::duration idle_spin_;
  std::atomic<bool> has_tasks_ = false;
  std::mutex mutex_;
  std::condition_variable wanted_;
  std::deque<std::function<void()>> tasks_;
  std::vector<std::thread> threads_;
  std::size_t busy_ = 0;
  bool stopping_ = false;
};

}  // namespace clferry::detail
