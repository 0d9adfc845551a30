#pragma once

#include "base/condition_variable.hpp"
#include "base/logger.hpp"
#include "base/system.hpp"
#include "work/operation.hpp"

#include <atomic>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <tuple>
#include <vector>

namespace clferry::detail {

/// Steps an engine's operations, one thread at a time. A thread that waits for an operation does
/// the stepping itself, which saves it a wake-up. When nobody waits, the scheduler's own thread
/// does.
class Scheduler : public std::enable_shared_from_this<Scheduler> {
 public:
  /// The stepping thread calls `side_work` between its polls; that returns whether it did any.
  Scheduler(Logger logger, const system::CpuSet& cpus, std::function<bool()> side_work);
  ~Scheduler() { stop(); }

  /// Says that the calling thread steps the operations most of the time, and leaves off only
  /// briefly. The scheduler's thread then looks in now and then, instead of being woken for each
  /// gap.
  class PollingScope {
   public:
    explicit PollingScope(Scheduler& scheduler) : scheduler_(scheduler) {
      scheduler_.count_polling_scope(1);
    }
    PollingScope(const PollingScope&) = delete;
    ~PollingScope() { scheduler_.count_polling_scope(-1); }

   private:
    Scheduler& scheduler_;
  };

  /// Takes the operation's first step in the calling thread.
  void submit(const std::shared_ptr<Operation>& operation,
              Operation::Mode mode = Operation::Mode::submit);

  /// Takes back an operation that was parked or away.
  void resume(std::shared_ptr<Operation> operation);

  /// Returns `done()` as soon as it holds or `deadline` has passed. `done` must be quick, and may
  /// change only when an operation ends or with `announce`.
  bool run_until(const std::function<bool()>& done, Clock::time_point deadline);

  /// Steps all active work without blocking, unless another thread is doing so. It ignores the
  /// operations' sleeps: those spare a core, which a caller who polls is spending anyway.
  void try_poll() { std::ignore = step_all(Operation::Mode::poll, /*even_if_not_due=*/true); }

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
  void count_polling_scope(int change);
  void call_background();
  void run_background();
  void run(const std::function<bool()>& done, Clock::time_point deadline, bool is_waiter);
  /// When to look again, or nothing if another thread is stepping.
  [[nodiscard]] std::optional<Clock::time_point> step_all(Operation::Mode mode,
                                                          bool even_if_not_due);
  /// These two return when to look again, and set `progressed` if anything did.
  [[nodiscard]] Clock::time_point step_active(Operation::Mode mode, Clock::time_point due,
                                              bool& progressed);
  [[nodiscard]] Clock::time_point poll_blocked(Operation::Mode mode, Clock::time_point due,
                                               bool& progressed);
  [[nodiscard]] bool has_work() const noexcept { return has_arrivals_ || has_active_; }

  const Logger logger_;
  const std::function<bool()> side_work_;
  std::atomic<std::size_t> unended_ = 0;
  std::atomic<std::size_t> running_ = 0;
  std::atomic<unsigned> cancel_epoch_ = 0;

  std::mutex stepping_;  ///< Held while stepping; guards the next four.
  Operations active_;
  /// Those that wait for a `cl_event`, beginning with the one that is likeliest to start next.
  std::deque<std::shared_ptr<Operation>> blocked_;
  std::size_t blocked_cursor_ = 0;
  StallWatch stall_;
  std::atomic<bool> has_active_ = false;

  std::mutex mutex_;  ///< Guards changes to what follows.
  ConditionVariable news_;
  ConditionVariable background_wanted_;
  std::vector<std::shared_ptr<Operation>> arrivals_;
  std::atomic<bool> has_arrivals_ = false;
  std::atomic<unsigned> news_count_ = 0;
  std::atomic<bool> waiter_polls_ = false;
  std::atomic<int> polling_scopes_ = 0;
  std::atomic<bool> stopping_ = false;

  std::thread background_;
};

}  // namespace clferry::detail
