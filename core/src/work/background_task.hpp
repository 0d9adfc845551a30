#pragma once

#include "work/callback_threads.hpp"
#include "work/scheduler.hpp"

#include <functional>
#include <utility>

namespace clferry::detail {

/// Runs a function that may block on a callback thread, so that other work goes on. Being an
/// operation, it is waited for when the engine closes or the process exits.
class BackgroundTask final : public Operation {
 public:
  /// An exception is the operation's failure.
  using Task = std::function<void(BackgroundTask& self)>;

  /// `name` has static storage. The task does not run after a failure or a cancellation.
  BackgroundTask(Scheduler& scheduler, CallbackThreads& threads, std::string_view name, Task task,
                 Prerequisites after = {}, Route route = {})
      : Operation(scheduler, std::move(after), route),
        threads_(threads),
        name_(name),
        task_(std::move(task)) {}

  /// Before it is submitted: has the task run in any case, once all prerequisites have ended. It
  /// learns of a failure from `take_error`.
  void run_even_after_failure() noexcept {
    outlast_prerequisites();
    runs_after_failure_ = true;
  }

  using Operation::fail_if_cancelled;
  using Operation::failed;
  using Operation::set_route;

  bool await(Clock::time_point deadline) override { return sleep_until_ended(deadline); }

 private:
  [[nodiscard]] Outcome advance(Mode /*mode*/) override {
    if (std::exchange(handed_over_, true)) return Outcome::ended;
    // Even after a failure: dropping the task may run destructors that wait.
    threads_.run([this, self = shared_from_this()] {
      run();
      end();
    });
    return Outcome::away;
  }

  void run() noexcept {
    const CallbackScope scope(*this);
    try {
      if (runs_after_failure_ || !failed()) task_(*this);
    } catch (...) {
      fail(std::current_exception());
    }
    task_ = nullptr;
  }

  void release() noexcept override { task_ = nullptr; }
  [[nodiscard]] std::string describe() const override { return std::string(name_); }

  CallbackThreads& threads_;
  std::string_view name_;
  Task task_;
  bool runs_after_failure_ = false;
  bool handed_over_ = false;
};

}  // namespace clferry::detail
