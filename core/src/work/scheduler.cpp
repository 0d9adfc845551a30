#include "work/scheduler.hpp"

#include "base/process.hpp"
#include "base/system.hpp"

namespace clferry::detail {

Scheduler::Scheduler(Logger logger, std::function<bool()> side_work)
    : logger_(logger),
      side_work_(std::move(side_work)),
      background_([this] { run_background(); }) {}

void Scheduler::submit(const std::shared_ptr<Operation>& operation) {
  ++unended_;
  if (operation->step(Operation::Mode::submit)) resume(operation);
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
  if (attendants_ == 0 && !waiter_polls_ && has_work()) background_wanted_.notify_one();
}

void Scheduler::attend(int change) {
  {
    const std::lock_guard lock(mutex_);
    attendants_ += change;
  }
  background_wanted_.notify_one();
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
  drive(done, deadline, /*is_waiter=*/true);
  lock.lock();
  waiter_polls_ = false;
  lock.unlock();
  news_.notify_all();
  call_background();
  return done();
}

void Scheduler::run_background() {
  system::become_engine_thread("clferry-driver");
  const auto relieved = [this] { return stopping_ || waiter_polls_ || !has_work(); };
  while (!stopping_) {
    drive(relieved, Clock::time_point::max(), /*is_waiter=*/false);
    std::unique_lock lock(mutex_);
    while (!stopping_ && relieved()) {
      if (attendants_ > 0) {
        background_wanted_.wait_for(lock, tuning::kAttendedNap);
      } else {
        background_wanted_.wait(lock);
      }
    }
  }
}

void Scheduler::drive(const std::function<bool()>& done, Clock::time_point deadline,
                      bool is_waiter) {
  Backoff waiting_for_turn;
  // Naps were chosen for another thread's needs, so a new driver looks at everything once.
  for (bool look_at_all = true;;) {
    const unsigned news = news_count_;
    if (done()) return;
    const std::optional<Clock::time_point> stepped = step_all(Operation::Mode::run, look_at_all);
    const Clock::time_point now = Clock::now();
    // The thread that has the turn may be blocked in the driver for long.
    if (stepped) waiting_for_turn.progressed(now);
    look_at_all = look_at_all && !stepped;
    const Clock::time_point next_poll = stepped.value_or(
        waiting_for_turn.next_poll(now, is_waiter ? tuning::kDmaSpin : Clock::duration{}));
    if (now >= deadline || done()) return;
    if (side_work_()) continue;
    if (next_poll <= now) {
      std::this_thread::yield();
      continue;
    }
    // Waking this thread would cost the caller more than the rest of such a nap costs the work.
    if (!is_waiter && next_poll - now <= tuning::kMinNap) {
      std::this_thread::sleep_until(next_poll);
      continue;
    }
    std::unique_lock lock(mutex_);
    news_.wait_until(lock, std::min(next_poll, deadline), [&] { return news_count_ != news; });
  }
}

std::optional<Clock::time_point> Scheduler::step_all(Operation::Mode kind, bool even_napping) {
  // An exit in a signal handler can leave this thread running while the driver shuts down.
  if (process::driver_is_gone()) return Clock::time_point::max();
  const Clock::time_point now = Clock::now();
  const std::unique_lock turn(turn_, std::try_to_lock);
  if (!turn) return std::nullopt;
  if (has_arrivals_) {
    const std::lock_guard lock(mutex_);
    active_.insert(active_.end(), std::make_move_iterator(arrivals_.begin()),
                   std::make_move_iterator(arrivals_.end()));
    arrivals_.clear();
    has_active_ = true;
    has_arrivals_ = false;
  }
  Clock::time_point next_poll = Clock::time_point::max();
  std::erase_if(active_, [&](const std::shared_ptr<Operation>& operation) {
    const bool is_due = even_napping || operation->next_poll() <= now;
    if (is_due && !operation->step(kind)) return true;
    next_poll = std::min(next_poll, operation->next_poll());
    return false;
  });
  has_active_ = !active_.empty();
  return next_poll;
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
  background_wanted_.notify_one();
  if (background_.joinable()) background_.join();
}

}  // namespace clferry::detail
