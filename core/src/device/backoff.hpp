#pragma once

#include "base/logger.hpp"
#include "plan/tuning.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <string_view>
#include <utility>

namespace clferry::detail {

using Clock = std::chrono::steady_clock;

/// When to poll again: at once for a while after progress, then after naps that grow with the wait.
/// Drivers' own waits and callbacks are not used, because they keep a core busy throughout.
class Backoff {
 public:
  void progressed(Clock::time_point now) {
    since_ = now;
    warned_ = false;
  }

  [[nodiscard]] Clock::time_point next_poll(Clock::time_point now, Clock::duration spin,
                                            int nap_divisor = tuning::kNapDivisor) const {
    const Clock::duration waited = now - since_;
    if (waited < spin) return now;
    return now +
           std::clamp<Clock::duration>(waited / nap_divisor, tuning::kMinNap, tuning::kMaxNap);
  }

  /// True once for each stall.
  [[nodiscard]] bool is_newly_stalled(Clock::time_point now) {
    return now - since_ >= tuning::kStallWarning && !std::exchange(warned_, true);
  }

 private:
  Clock::time_point since_ = Clock::now();
  bool warned_ = false;
};

inline void warn_of_stall(const Logger& logger, std::string_view work, std::string_view awaited) {
  logger.write(LogLevel::warn,
               fmt::format("{} has waited {} s for {}; unless that is expected, the driver may "
                           "have stalled, as some do with several queues: try CLFERRY_QUEUES=1",
                           work, tuning::kStallWarning.count(), awaited));
}

/// One turn of a spin loop.
inline void relax_cpu() noexcept {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

}  // namespace clferry::detail
