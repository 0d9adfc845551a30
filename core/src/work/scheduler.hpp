#pragma once

#include "base/logger.hpp"
#include "work/operation.hpp"

#include <atomic>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <tuple>
#include <vector>

namespace clferry::detail {

/// Steps an engine's operations. One thread does so at a time: a thread that is waiting for one of
/// them if there is any, which saves it a wake-up, and otherwise the scheduler's own.
class Scheduler {
 public:
  /// `side_work` is for a driving thread with nothing better to do; it returns whether it did any.
  Scheduler(Logger logger, std::function<bool()> side_work);
  ~Scheduler() { stop(); }

  /// Says that the calling thread drives most of the time, and leaves off only briefly. The
  /// scheduler's own thread then looks in now and then, instead of being woken for every gap.
  class PollingScope {
   public:
    explicit PollingScope(Scheduler& scheduler) : scheduler_(scheduler) { scheduler_.attend(1); }
    PollingScope(const PollingScope&) = delete;
    ~PollingScope() { scheduler_.attend(-1); }

   private:
    Scheduler& scheduler_;
  };

  /// Takes the operation's first step in the calling thread.
  void submit(const std::shared_ptr<Operation>& operation);

  /// Takes back an operation that was parked or away.
  void resume(std::shared_ptr<Operation> operation);

  /// Returns `done()` as soon as it holds or `deadline` has passed. `done` must be quick, and may
  /// change only when an operation ends or with `announce`.
  bool run_until(const std::function<bool()>& done, Clock::time_point deadline);

  /// Steps all active work, as briefly as a submitter would, unless another thread is doing so.
  /// Naps spare a core, which a caller who polls is spending anyway.
  void try_turn() { std::ignore = step_all(Operation::Mode::poll, /*even_napping=*/true); }

  /// Has every waiting thread look at its condition again.
  void announce();

  [[nodiscard]] bool idle() const noexcept { return unended_ == 0; }
  bool await_idle(Clock::time_point deadline);
  /// As `await_idle`, but not waiting for work that waits for the caller's events.
  bool await_rest(Clock::time_point deadline);

  /// Cancels every operation that exists now.
  void cancel_all();

  /// No operation is stepped by the scheduler's own thread afterwards.
  void stop();

  // For operations.
  [[nodiscard]] const Logger& logger() const noexcept { return logger_; }
  [[nodiscard]] unsigned cancel_epoch() const noexcept { return cancel_epoch_; }
  [[nodiscard]] bool waiter_polls() const noexcept { return waiter_polls_; }
  void count_started() noexcept { ++running_; }
  void count_ended();

 private:
  void attend(int change);
  void call_background();
  void run_background();
  void drive(const std::function<bool()>& done, Clock::time_point deadline, bool is_waiter);
  /// When to look again, or nothing if another thread has the turn.
  [[nodiscard]] std::optional<Clock::time_point> step_all(Operation::Mode kind, bool even_napping);
  [[nodiscard]] bool has_work() const noexcept { return has_arrivals_ || has_active_; }

  const Logger logger_;
  const std::function<bool()> side_work_;
  std::atomic<std::size_t> unended_ = 0;
  std::atomic<std::size_t> running_ = 0;
  std::atomic<unsigned> cancel_epoch_ = 0;

  std::mutex turn_;  ///< Held while stepping; guards `active_`.
  std::vector<std::shared_ptr<Operation>> active_;
  std::atomic<bool> has_active_ = false;

  std::mutex mutex_;  ///< Guards changes to what follows.
  std::condition_variable news_;
  std::condition_variable background_wanted_;
  std::vector<std::shared_ptr<Operation>> arrivals_;
  std::atomic<bool> has_arrivals_ = false;
  std::atomic<unsigned> news_count_ = 0;
  std::atomic<bool> waiter_polls_ = false;
  std::atomic<int> attendants_ = 0;
  std::atomic<bool> stopping_ = false;

  std::thread background_;
};

}  // namespace clferry::detail
