#include "background_work.hpp"

#include "events.hpp"
#include "polling.hpp"

#include <atomic>
#include <chrono>
#include <thread>
#include <utility>

namespace clferry::accelerator {
namespace {

constexpr std::chrono::seconds kGiveUpAfter{1};

std::atomic<bool> giving_up = false;
std::atomic<unsigned> all_work = 0;
std::atomic<unsigned> work_under_way = 0;

void wait_for_background_work() noexcept {
  Clock::time_point last_progress = Clock::now();
  while (all_work != 0 && Clock::now() - last_progress < 2 * kGiveUpAfter) {
    std::this_thread::sleep_for(std::chrono::microseconds(100));
    // A callback that has called exit may hold the very thread that the work needs.
    if (work_under_way != 0 && !any_callback_is_running()) last_progress = Clock::now();
    if (Clock::now() - last_progress > kGiveUpAfter) giving_up = true;
  }
}

}  // namespace

BackgroundWork::BackgroundWork() {
  [[maybe_unused]] static const bool registered =
      (detail::process::at_exit(wait_for_background_work), true);
  ++all_work;
}

BackgroundWork::~BackgroundWork() {
  if (is_under_way_) --work_under_way;
  --all_work;
}

void BackgroundWork::mark_under_way() {
  if (!std::exchange(is_under_way_, true)) ++work_under_way;
}

bool BackgroundWork::must_give_up() { return giving_up; }

}  // namespace clferry::accelerator
