#pragma once

#include "base/clock.hpp"
#include "base/opencl.hpp"
#include "plan/tuning.hpp"

#include <atomic>
#include <tuple>

namespace clferry::detail {

/// The latest launches on the shared compute queue. Those that joined it behind another are not
/// flushed: the one ahead is being watched, and a flush from there serves them all. Thread-safe.
class Burst {
 public:
  /// For the thread that has locked the queue, after it has enqueued.
  void add(cl_command_queue queue, Clock::time_point now, bool needs_flush) noexcept {
    latest_ = now;
    if (needs_flush && ++unflushed_ >= tuning::kLaunchesPerFlush) std::ignore = flush(queue);
  }

  /// For a caller that polls them, and so needs no other thread to.
  void prolong(Clock::time_point now) noexcept { latest_ = now; }

  /// Whether more are likely to follow at once.
  [[nodiscard]] bool is_arriving(Clock::time_point now) const noexcept {
    return now - latest_.load() < tuning::kBurstGap;
  }

  /// Flushes if a launch needs it. Returns false if the driver refused.
  [[nodiscard]] bool flush(cl_command_queue queue) noexcept {
    if (unflushed_ == 0) return true;
    unflushed_ = 0;
    if (clFlush(queue) == CL_SUCCESS) return true;
    ++unflushed_;
    return false;
  }

 private:
  std::atomic<Clock::time_point> latest_ = Clock::time_point();
  std::atomic<unsigned> unflushed_ = 0;
};

}  // namespace clferry::detail
