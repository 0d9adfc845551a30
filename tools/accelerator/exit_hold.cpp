#include "exit_hold.hpp"

#include "events.hpp"

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <mutex>
#include <thread>
#include <utility>

namespace clferry::accelerator {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto kPatience = 1s;

std::atomic<bool> exit_has_begun = false;
std::atomic<bool> patience_has_ended = false;
std::atomic<unsigned> holds = 0;
std::atomic<unsigned> firm_holds = 0;

void wait_at_exit() {
  static const pid_t owner = getpid();
  std::atexit([] {
    if (getpid() != owner) return;
    exit_has_begun = true;
    Clock::time_point last_motion = Clock::now();
    while (holds != 0 && Clock::now() - last_motion < 2 * kPatience) {
      std::this_thread::sleep_for(100us);
      // A callback that calls exit may have the very thread that the work needs.
      if (firm_holds != 0 && !in_callback()) last_motion = Clock::now();
      if (Clock::now() - last_motion > kPatience) patience_has_ended = true;
    }
  });
}

}  // namespace

ExitHold::ExitHold() {
  static std::once_flag registered;
  std::call_once(registered, wait_at_exit);
  ++holds;
}

ExitHold::~ExitHold() {
  if (firm_) --firm_holds;
  --holds;
}

void ExitHold::make_firm() {
  if (!std::exchange(firm_, true)) ++firm_holds;
}

bool ExitHold::exiting() { return exit_has_begun; }

bool ExitHold::overdue() { return patience_has_ended; }

}  // namespace clferry::accelerator
