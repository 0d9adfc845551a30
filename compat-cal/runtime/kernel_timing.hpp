#pragma once

#include "opencl_calls.hpp"

#include <chrono>
#include <optional>

namespace clferry::cal {

/// The timestamps of a kernel on a queue with profiling. Read them once its operation has ended.
class KernelTiming {
 public:
  using Clock = std::chrono::steady_clock;

  /// For the thread that has just enqueued the kernel.
  void watch(cl_event event) {
    enqueued_ = Clock::now();
    if (clRetainEvent(event) == CL_SUCCESS) event_.reset(event);
  }

  /// Both give nothing if the kernel failed, or the driver has no timestamps for it.
  [[nodiscard]] std::optional<std::chrono::nanoseconds> duration() const {
    return time_since(CL_PROFILING_COMMAND_START);
  }
  [[nodiscard]] std::optional<Clock::time_point> end() const {
    // The moment of the enqueue is known on both clocks.
    const auto since_enqueue = time_since(CL_PROFILING_COMMAND_QUEUED);
    return since_enqueue ? std::optional(enqueued_ + *since_enqueue) : std::nullopt;
  }

 private:
  [[nodiscard]] std::optional<std::chrono::nanoseconds> time_since(cl_profiling_info moment) const {
    const auto read = [this](cl_profiling_info which, cl_ulong& time_ns) {
      return clGetEventProfilingInfo(event_.get(), which, sizeof time_ns, &time_ns, nullptr) ==
             CL_SUCCESS;
    };
    cl_ulong start_ns = 0, end_ns = 0;
    if (!event_ || driver_is_gone() || !read(moment, start_ns) ||
        !read(CL_PROFILING_COMMAND_END, end_ns)) {
      return std::nullopt;
    }
    return std::chrono::nanoseconds(end_ns - start_ns);
  }

  Clock::time_point enqueued_;
  OwnedEvent event_;
};

}  // namespace clferry::cal
