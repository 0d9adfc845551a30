#pragma once

// The layer waits for the driver's events by polling them. Some drivers deliver no callback for a
// failure, and others keep a core busy while a callback or a wait is pending.

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <optional>
#include <thread>

namespace clferry::accelerator {

using Clock = std::chrono::steady_clock;

/// How long to poll before the first sleep.
inline constexpr std::chrono::microseconds kSpinTime{200};

/// Sleeps for longer as the wait goes on, so that a long wait costs little CPU and still ends
/// hardly later than it could.
inline void pause_between_polls(std::chrono::nanoseconds waited) {
  using namespace std::chrono_literals;
  if (waited < kSpinTime) return std::this_thread::yield();
  std::this_thread::sleep_for(std::clamp<std::chrono::nanoseconds>(waited / 64, 20us, 2ms));
}

/// Whether `condition` holds within `timeout`.
template <class Condition>
[[nodiscard]] bool poll_until(const Condition& condition, std::chrono::nanoseconds timeout) {
  const Clock::time_point start = Clock::now();
  while (!condition()) {
    const Clock::duration waited = Clock::now() - start;
    if (waited > timeout) return false;
    pause_between_polls(waited);
  }
  return true;
}

/// How long a call on NVIDIA's driver waits for the commands before its copy. That driver returns
/// at once from a non-blocking copy that fits its staging memory, and the program may have work to
/// do meanwhile. So unless a time is `chosen`, such a call waits only about as long as the driver
/// would take to make the copy.
[[nodiscard]] inline std::chrono::nanoseconds turn_timeout(
    std::size_t bytes, bool blocking, std::optional<std::chrono::milliseconds> chosen) {
  constexpr std::size_t kDriverBlocksFromBytes = std::size_t{64} << 20;
  constexpr std::size_t kDriverBytesPerNs = 10;
  if (blocking || bytes >= kDriverBlocksFromBytes) return std::chrono::seconds(2);
  const std::chrono::nanoseconds drivers_time(bytes / kDriverBytesPerNs);
  return std::max<std::chrono::nanoseconds>(chosen ? *chosen : drivers_time, kSpinTime);
}

}  // namespace clferry::accelerator
