#pragma once

#include <clferry/route.hpp>

#include "base/logger.hpp"
#include "base/opencl.hpp"
#include "device/backoff.hpp"

#include <boost/container/small_vector.hpp>

#include <atomic>
#include <condition_variable>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

namespace clferry::detail {

class Operation;
class Scheduler;

using Operations = std::vector<std::shared_ptr<Operation>>;

/// A `WaitList` as operations hold it.
struct Prerequisites {
  Operations operations = {};
  std::vector<cl::Event> foreign = {};

  [[nodiscard]] bool empty() const noexcept { return operations.empty() && foreign.empty(); }
};

/// A node in the graph of work: a state machine that waits for its prerequisites and then advances
/// in steps that do not block. One thread at a time steps it; the public members are for any
/// thread.
class Operation : public std::enable_shared_from_this<Operation> {
 public:
  /// Where a step runs. Only `run` may block in the driver, or allocate or pin memory.
  enum class Mode {
    submit,  ///< In the call that starts the operation.
    poll,    ///< In another call that must return at once, such as `Event::ready`.
    run,     ///< In the scheduler's thread, or in a thread that is waiting.
  };

  /// What a step came to.
  enum class Outcome {
    progressed,
    waiting,
    /// Another thread has the operation now, and will resume or end it.
    away,
    ended,
  };

  Operation(Scheduler& scheduler, Prerequisites after, Route route);
  Operation(const Operation&) = delete;
  /// Logs an error that nobody has seen.
  virtual ~Operation();

  /// For the scheduler. After `progressed` or `waiting`, the operation wants another step at
  /// `next_poll()`. After the other two, the scheduler must let go of it.
  [[nodiscard]] Outcome step(Mode mode) noexcept;
  /// False while it polls a `cl_event` of its wait list.
  [[nodiscard]] bool has_started() const noexcept { return started_; }
  void warn_of_stall(StallWatch& watch) const;
  [[nodiscard]] Clock::time_point next_poll() const noexcept { return next_poll_; }

  [[nodiscard]] bool ended() const noexcept { return ended_.load(std::memory_order_acquire); }
  [[nodiscard]] bool succeeded() const noexcept { return ended() && !error_; }

  /// Once ended: what went wrong, if anything, which from now on counts as seen.
  [[nodiscard]] std::exception_ptr take_error() noexcept;

  /// Returns whether the operation ended before `deadline`. With none, the thread is lent to the
  /// scheduler.
  virtual bool await(Clock::time_point deadline);

  /// `ended()`, for a thread that asks again and again: it steps the engine's work if no other
  /// thread is doing so.
  [[nodiscard]] bool poll();

  /// Before it is submitted: has it end with `cause` instead of starting.
  void fail_before_start(std::exception_ptr cause) noexcept { fail(std::move(cause)); }

  virtual void cancel() noexcept;
  /// Only until the operation has ended.
  [[nodiscard]] bool cancel_requested() const noexcept;

  /// Whether it may still touch the caller's memory or run the caller's code.
  [[nodiscard]] virtual bool borrows() const noexcept { return !ended(); }

  /// Whether it cannot end before the callback that is running on this thread returns.
  [[nodiscard]] bool needs_this_thread() const;

  /// Runs `action` just after the operation ends, or now if it has. It must not throw.
  void when_ended(std::function<void()> action);

  [[nodiscard]] Route route() const;

  /// Marks the calling thread as running the caller's code for an operation.
  class CallbackScope {
   public:
    explicit CallbackScope(const Operation& operation) noexcept;
    CallbackScope(const CallbackScope&) = delete;
    ~CallbackScope();

   private:
    friend Operation;
    const Operation* operation_;
    const CallbackScope* outer_;
  };

 protected:
  /// Does what can be done now. After `failed()` it starts nothing, and ends once nothing that it
  /// started is running. An exception is a failure.
  [[nodiscard]] virtual Outcome advance(Mode mode) = 0;

  /// Drops everything that belongs to the engine or the caller; called once, before the end shows.
  virtual void release() noexcept = 0;

  /// As in "<description> was cancelled".
  [[nodiscard]] virtual std::string describe() const = 0;

  /// The operations that it consists of, if any of them may run a callback. For any thread.
  [[nodiscard]] virtual std::span<const std::weak_ptr<Operation>> parts() const noexcept {
    return {};
  }

  /// How long polling without sleep pays, from the last progress.
  [[nodiscard]] virtual Clock::duration spin() const noexcept { return tuning::kBriefSpin; }

  /// As in "<description> has waited 5 s for <awaited>".
  [[nodiscard]] virtual std::string_view awaited() const noexcept {
    return StallWatch::kDeviceAdvice;
  }

  /// Sleeps after that are the time waited over this.
  [[nodiscard]] virtual int sleep_divisor() const noexcept { return tuning::kSleepDivisor; }

  /// Before it is submitted: has it wait for all of its prerequisites even if one of them fails.
  void outlast_prerequisites() noexcept { outlasts_prerequisites_ = true; }

  /// Keeps the first failure.
  void fail(std::exception_ptr error) noexcept;
  [[nodiscard]] bool failed() const noexcept { return static_cast<bool>(error_); }
  [[nodiscard]] const std::exception_ptr& failure() const noexcept { return error_; }
  void fail_if_cancelled() noexcept;
  void set_route(Route route);

  /// Valid until the operation has ended.
  [[nodiscard]] Scheduler& scheduler() const noexcept { return *scheduler_; }

  /// Takes the operation away if it is parked on a prerequisite; the caller must then resume it.
  [[nodiscard]] bool take_if_parked() noexcept;

  /// For the submitter before the first step, and for a thread that has taken the operation.
  [[nodiscard]] Prerequisites& prerequisites() noexcept { return after_; }

  /// For the thread that took the operation away, instead of resuming it.
  void end() noexcept;

  /// `await` for an operation that has a thread of its own to run the scheduler.
  bool sleep_until_ended(Clock::time_point deadline);

 private:
  enum class Gate { open, polling, parked };
  using Dependants = boost::container::small_vector<std::shared_ptr<Operation>, 1>;

  [[nodiscard]] bool stops_waiting() const noexcept;
  [[nodiscard]] Gate pass_gate();
  [[nodiscard]] bool park_on(Operation& prerequisite);
  void inherit_failure(Operation& prerequisite);
  void unpark() noexcept;

  Scheduler* const scheduler_;
  /// For `cancel`, which may come when the engine is long gone.
  const std::weak_ptr<Scheduler> weak_scheduler_;
  const Logger logger_;
  const unsigned cancel_epoch_;

  // The stepping thread's.
  Backoff backoff_;
  Clock::time_point next_poll_ = {};
  std::exception_ptr error_;
  bool started_ = false;
  bool outlasts_prerequisites_ = false;

  std::atomic<bool> ended_ = false;
  std::atomic<bool> cancelled_ = false;
  std::atomic<bool> error_seen_ = false;

  mutable std::mutex mutex_;
  std::condition_variable ending_;
  Prerequisites after_;  ///< Changed by the stepping thread alone, under the mutex.
  std::vector<std::function<void()>> end_actions_;
  Dependants dependants_;  ///< Those that have parked on it.
  Route route_;
  bool parked_ = false;
};

}  // namespace clferry::detail
