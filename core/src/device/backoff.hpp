#pragma once

#include "base/clock.hpp"
#include "base/logger.hpp"
#include "plan/tuning.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>

namespace clferry::detail {

/// When to poll again: at once for a while after progress, then after sleeps that grow with the
/// wait. Drivers' own waits and callbacks are not used, because they keep a core busy throughout.
class Backoff {
 public:
  void progressed(Clock::time_point now) { since_ = now; }

  [[nodiscard]] Clock::time_point next_poll(Clock::time_point now, Clock::duration spin,
                                            int sleep_divisor = tuning::kSleepDivisor) const {
    const Clock::duration waited = now - since_;
    if (waited < spin) return now;
    return now + std::clamp<Clock::duration>(waited / sleep_divisor, tuning::kMinSleep,
                                             tuning::kMaxSleep);
  }

 private:
  Clock::time_point since_ = Clock::now();
};

/// Notices when nothing has progressed for a long time.
class StallWatch {
 public:
  /// What `warn` says of a command that does not end.
  static constexpr std::string_view kDeviceAdvice =
      "the device; unless that is expected, the driver may have stalled, as some do with several "
      "queues: try CLFERRY_QUEUES=1";

  void progressed(Clock::time_point now) { warn_at_ = now + tuning::kStallWarning; }

  /// True until `warn`, and then again only after more progress.
  [[nodiscard]] bool is_due(Clock::time_point now) const { return now >= warn_at_; }

  void warn(const Logger& logger, std::string_view work, std::string_view awaited) {
    warn_at_ = Clock::time_point::max();
    logger.write(LogLevel::warn, fmt::format("{} has waited {} s for {}", work,
                                             tuning::kStallWarning.count(), awaited));
  }

 private:
  Clock::time_point warn_at_ = Clock::now() + tuning::kStallWarning;
};

}  // namespace clferry::detail
