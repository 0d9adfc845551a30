#pragma once

#include "base/opencl.hpp"
#include "plan/tuning.hpp"
#include "work/pace.hpp"

#include <atomic>

namespace clferry::detail {

/// The latest launches on the shared compute queue. Those that joined it behind another are not
/// flushed: the one ahead is being watched, and a flush from there serves them all. Thread-safe.
class Burst {
 public:
  /// For the thread that has the queue on loan, after it has enqueued.
  void add(Clock::time_point now, bool needs_flush) noexcept {
    latest_ = now;
    Clock::time_point none = kNone;
    if (needs_flush) oldest_unflushed_.compare_exchange_strong(none, now);
  }

  /// For a caller that polls them, and so needs no other thread to.
  void prolong(Clock::time_point now) noexcept { latest_ = now; }

  /// Whether more are likely to follow at once.
  [[nodiscard]] bool is_arriving(Clock::time_point now) const noexcept {
    return now - latest_.load() < tuning::kBurstGap;
  }

  /// Flushes if a launch from before `limit` needs it. Returns false if the driver refused.
  [[nodiscard]] bool flush(cl_command_queue queue, Clock::time_point limit) noexcept {
    if (oldest_unflushed_.load() >= limit) return true;
    oldest_unflushed_ = kNone;
    if (clFlush(queue) == CL_SUCCESS) return true;
    oldest_unflushed_ = Clock::time_point::min();
    return false;
  }

 private:
  static constexpr Clock::time_point kNone = Clock::time_point::max();

  std::atomic<Clock::time_point> latest_ = Clock::time_point();
  std::atomic<Clock::time_point> oldest_unflushed_ = kNone;
};

}  // namespace clferry::detail
