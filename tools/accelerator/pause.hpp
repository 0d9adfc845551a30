#pragma once

#include <algorithm>
#include <chrono>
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

}  // namespace clferry::accelerator
