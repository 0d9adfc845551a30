#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <optional>
#include <thread>

namespace clferry::accelerator {

/// How long to poll before the first pause.
inline constexpr std::chrono::microseconds kSpinTime{200};

/// Sleeps between two polls, for longer as the wait goes on, so that a long one costs little CPU
/// and still ends hardly later than it could.
inline void pause_after(std::chrono::nanoseconds waited) {
  using namespace std::chrono_literals;
  std::this_thread::sleep_for(std::clamp<std::chrono::nanoseconds>(waited / 64, 20us, 2ms));
}

/// How long a call on NVIDIA's driver waits for its copy's turn. That driver returns at once from a
/// non-blocking copy that fits its staging memory, and the program may have work to do meanwhile.
/// So unless it is `chosen`, the wait for one is about as long as the driver would take to make it.
[[nodiscard]] inline std::chrono::nanoseconds patience_for(
    std::size_t bytes, bool blocking, std::optional<std::chrono::milliseconds> chosen) {
  constexpr std::size_t kDriverBlocksFromBytes = std::size_t{64} << 20;
  constexpr std::size_t kDriverBytesPerNs = 10;
  if (blocking || bytes >= kDriverBlocksFromBytes) return std::chrono::seconds(2);
  const std::chrono::nanoseconds drivers_time(bytes / kDriverBytesPerNs);
  return std::max<std::chrono::nanoseconds>(chosen ? *chosen : drivers_time, kSpinTime);
}

}  // namespace clferry::accelerator
