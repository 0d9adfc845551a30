#include "work/scheduler.hpp"

#include "base/process.hpp"
#include "base/thread.hpp"

#include <algorithm>

namespace clferry::detail {
namespace {

bool wants_more_steps(Operation::Outcome outcome) {
  return outcome == Operation::Outcome::progressed || outcome == Operation::Outcome::waiting;
}

}  // namespace

Scheduler::Scheduler(Logger logger, const system::CpuSet& cpus, std::function<bool()> side_work)
    : logger_(logger),
      side_work_(std::move(side_work)),
      background_(start_thread("clferry-driver", cpus, [this] { run_background(); })) {}

void Scheduler::submit(const std::shared_ptr<Operation>& operation, Operation::Mode mode) {
  ++unended_;
  if (wants_more_steps(operation->step(mode))) resume(operation);
}

void Scheduler::resume(std::shared_ptr<Operation> operation) {
  {
    const std::lock_guard lock(mutex_);
    arrivals_.push_back(std::move(operation));
    has_arrivals_ = true;
    ++news_count_;
  }
  news_.notify_all();
  call_background();
}

void Scheduler::call_background() {
  if (polling_scopes_ == 0 && !waiter_polls_ && has_work()) background_wanted_.notify_all();
}

void Scheduler::count_polling_scope(int change) {
  {
    const std::lock_guard lock(mutex_);
    polling_scopes_ += change;
  }
  background_wanted_.notify_all();
}

void Scheduler::announce() {
  {
    const std::lock_guard lock(mutex_);
    ++news_count_;
  }
  news_.notify_all();
}

void Scheduler::count_ended() {
  --running_;
  --unended_;
  announce();
}

bool Scheduler::run_until(const std::function<bool()>& done, Clock::time_point deadline) {
  const Clock::time_point spin_end = std::min(deadline, Clock::now() + tuning::kBriefSpin);
  while (waiter_polls_ && !done() && Clock::now() < spin_end) std::this_thread::yield();

  std::unique_lock lock(mutex_);
  if (!news_.wait_until(lock, deadline, [&] { return done() || !waiter_polls_; })) return false;
  if (done()) return true;
  waiter_polls_ = true;
  lock.unlock();
  run(done, deadline, /*is_waiter=*/true);
  lock.lock();
  waiter_polls_ = false;
  lock.unlock();
  news_.notify_all();
  call_background();
  return done();
}

void Scheduler::run_background() {
  const auto relieved = [this] { return stopping_ || waiter_polls_ || !has_work(); };
  while (!stopping_) {
    run(relieved, Clock::time_point::max(), /*is_waiter=*/false);
    std::unique_lock lock(mutex_);
    while (!stopping_ && relieved()) {
      background_wanted_.wait_until(lock, polling_scopes_ > 0
                                              ? Clock::now() + tuning::kCallbackSleep
                                              : Clock::time_point::max());
    }
  }
}

void Scheduler::run(const std::function<bool()>& done, Clock::time_point deadline, bool is_waiter) {
  Backoff other_is_stepping;
  // The sleeps were chosen for another thread's needs, so this one polls everything once.
  for (bool look_at_all = true;;) {
    const unsigned news = news_count_;
    if (done()) return;
    const std::optional<Clock::time_point> stepped = step_all(Operation::Mode::run, look_at_all);
    const Clock::time_point now = Clock::now();
    // The thread that is stepping may be blocked in the driver for long.
    if (stepped) other_is_stepping.progressed(now);
    look_at_all = look_at_all && !stepped;
    const Clock::time_point next_poll = stepped.value_or(
        other_is_stepping.next_poll(now, is_waiter ? tuning::kDmaSpin : Clock::duration{}));
    if (now >= deadline || done()) return;
    if (side_work_()) continue;
    if (next_poll <= now) {
      std::this_thread::yield();
      continue;
    }
    // Waking this thread would cost the caller more than the rest of such a sleep costs the work.
    if (!is_waiter && next_poll - now <= tuning::kMinSleep) {
      system::sleep_until(next_poll);
      continue;
    }
    std::unique_lock lock(mutex_);
    news_.wait_until(lock, std::min(next_poll, deadline), [&] { return news_count_ != news; });
  }
}

std::optional<Clock::time_point> Scheduler::step_all(Operation::Mode mode, bool even_if_not_due) {
  // An exit in a signal handler can leave this thread running while the driver shuts down.
  if (process::driver_is_gone()) return Clock::time_point::max();
  const Clock::time_point now = Clock::now();
  const std::unique_lock stepping(stepping_, std::try_to_lock);
  if (!stepping) return std::nullopt;
  bool progressed = has_arrivals_;
  if (progressed) {
    const std::lock_guard lock(mutex_);
    active_.insert(active_.end(), std::make_move_iterator(arrivals_.begin()),
                   std::make_move_iterator(arrivals_.end()));
    arrivals_.clear();
    has_active_ = true;
    has_arrivals_ = false;
  }
  const Clock::time_point due = even_if_not_due ? Clock::time_point::max() : now;
  const Clock::time_point next_step = step_active(mode, due, progressed);
  const Clock::time_point next_poll = poll_blocked(mode, due, progressed);
  has_active_ = !active_.empty() || !blocked_.empty();
  if (progressed) {
    stall_.progressed(Clock::now());
  } else if (has_active_ && stall_.is_due(now)) {
    (active_.empty() ? blocked_.front() : active_.front())->warn_of_stall(stall_);
  }
  return std::min(next_step, next_poll);
}

Clock::time_point Scheduler::step_active(Operation::Mode mode, Clock::time_point due,
                                         bool& progressed) {
  Clock::time_point next_poll = Clock::time_point::max();
  std::erase_if(active_, [&](const std::shared_ptr<Operation>& operation) {
    if (operation->next_poll() <= due) {
      const Operation::Outcome outcome = operation->step(mode);
      progressed |= outcome != Operation::Outcome::waiting;
      if (!wants_more_steps(outcome)) return true;
    }
    if (!operation->has_started()) {
      blocked_.push_back(operation);
      return true;
    }
    next_poll = std::min(next_poll, operation->next_poll());
    return false;
  });
  return next_poll;
}

// Polling them all each time would make a chain through cl_events take quadratic time. So a round
// polls the successor of the last one to start, which keeps a chain moving, and a few others in
// turn.
Clock::time_point Scheduler::poll_blocked(Operation::Mode mode, Clock::time_point due,
                                          bool& progressed) {
  constexpr std::size_t kPollsPerRound = 32;
  const auto starts = [&](std::size_t index) {
    const std::shared_ptr<Operation> operation = blocked_[index];
    if (wants_more_steps(operation->step(mode))) {
      if (!operation->has_started()) return false;
      active_.push_back(operation);
    }
    std::rotate(blocked_.begin(), blocked_.begin() + static_cast<std::ptrdiff_t>(index),
                blocked_.end());
    blocked_.pop_front();
    return true;
  };
  bool any_started = false;
  while (!blocked_.empty() && starts(0)) any_started = true;
  Clock::time_point next_poll = Clock::time_point::max();
  for (std::size_t polls = 0; polls < std::min(blocked_.size(), kPollsPerRound) && !any_started;
       ++polls) {
    blocked_cursor_ = (blocked_cursor_ + 1) % blocked_.size();
    const Operation& operation = *blocked_[blocked_cursor_];
    any_started = blocked_cursor_ > 0 && operation.next_poll() <= due && starts(blocked_cursor_);
    if (!any_started) next_poll = std::min(next_poll, operation.next_poll());
  }
  progressed |= any_started;
  if (any_started) return Clock::now();
  return blocked_.size() > kPollsPerRound ? Clock::now() + tuning::kMinSleep : next_poll;
}

bool Scheduler::await_idle(Clock::time_point deadline) {
  return run_until([this] { return idle(); }, deadline);
}

bool Scheduler::await_rest(Clock::time_point deadline) {
  return run_until([this] { return running_ == 0 && !has_arrivals_; }, deadline);
}

void Scheduler::cancel_all() {
  ++cancel_epoch_;
  announce();
}

void Scheduler::stop() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
    ++news_count_;
  }
  news_.notify_all();
  background_wanted_.notify_all();
  if (background_.joinable()) background_.join();
}

}  // namespace clferry::detail
