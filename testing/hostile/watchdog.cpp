#include "watchdog.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>

namespace clferry::hostile {
namespace {

constexpr std::chrono::seconds kReportInterval{10};
constexpr std::chrono::milliseconds kLookInterval{100};
constexpr int kStalledStatus = 3;

double in_seconds(Watchdog::Clock::duration time) {
  return std::chrono::duration<double>(time).count();
}

}  // namespace

Watchdog::Task::Task(Watchdog& watchdog, std::string name)
    : watchdog_(watchdog), name_(std::move(name)) {
  const std::lock_guard lock(watchdog_.mutex_);
  watchdog_.tasks_.push_back(this);
}

Watchdog::Task::~Task() {
  const std::lock_guard lock(watchdog_.mutex_);
  watchdog_.tasks_.remove(this);
}

void Watchdog::Task::progressed() {
  ++steps_;
  last_progress_ = Clock::now();
}

Watchdog::Watchdog(std::chrono::seconds timeout, std::function<std::string()> progress)
    : timeout_(timeout),
      progress_(std::move(progress)),
      thread_([this](const std::stop_token& stop) { watch(stop); }) {}

void Watchdog::watch(const std::stop_token& stop) {
  const Clock::time_point start = Clock::now();
  Clock::time_point next_report = start + kReportInterval;
  while (!stop.stop_requested()) {
    std::this_thread::sleep_for(kLookInterval);
    const Clock::time_point now = Clock::now();
    if (now >= next_report) {
      next_report = now + kReportInterval;
      std::printf("%4.0f s: %s\n", in_seconds(now - start), progress_().c_str());
      std::fflush(stdout);
    }
    const std::lock_guard lock(mutex_);
    exit_if_stalled(now);
  }
}

void Watchdog::exit_if_stalled(Clock::time_point now) const {
  const auto idle = [now](const Task* task) { return now - task->last_progress_.load(); };
  const auto stalled = [&](const Task* task) { return idle(task) >= timeout_; };
  if (std::none_of(tasks_.begin(), tasks_.end(), stalled)) return;
  std::fflush(stdout);
  for (const Task* task : tasks_) {
    std::fprintf(stderr, "%s: %s, %.1f s after step %u\n", task->name_.c_str(),
                 stalled(task) ? "no progress" : "also running", in_seconds(idle(task)),
                 task->steps_.load());
  }
  std::quick_exit(kStalledStatus);
}

}  // namespace clferry::hostile
