#pragma once

#include "base/system.hpp"
#include "copy/host_job.hpp"

#include <atomic>
#include <memory>

namespace clferry::detail {

class CopyThreadPool;

/// One engine's use of the process's copy threads, which run the grains of `HostJob`s, oldest job
/// first. Engines that copy on the same processors share the threads. Only as many wake as there
/// are grains, and none is started before it is first needed. Thread-safe.
class CopyThreads {
 public:
  /// The engine uses `count` threads at most. `idle_spin` is how long one that has run out of
  /// grains looks for more before it sleeps.
  CopyThreads(const system::CpuSet& cpus, unsigned count, Clock::duration idle_spin);

  /// Has the first `threads` of the engine's threads, and `help`, run the job. It must stay alive
  /// until it is done.
  void post(HostJob& job, unsigned threads);

  /// Wakes that many threads now, for a job that will be posted shortly.
  void wake(unsigned threads) noexcept;

  /// Runs one grain in the calling thread, unless plenty of copy threads are at work. The thread
  /// that polls must call this, since there may be no other.
  bool help() noexcept;

  /// Whether the threads sleep, and would do so too if they had been given the copies that
  /// `note_bypassed` told of.
  [[nodiscard]] bool are_asleep() const noexcept;
  void note_bypassed() noexcept { bypassed_ = Clock::now(); }

 private:
  const std::shared_ptr<CopyThreadPool> pool_;
  const unsigned count_;
  const unsigned first_;  ///< The engine's threads are the pool's from this one on.
  const Clock::duration idle_spin_;
  std::atomic<Clock::time_point> bypassed_ = Clock::time_point::min();
};

}  // namespace clferry::detail
