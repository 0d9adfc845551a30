#pragma once

#include "work/callback_threads.hpp"
#include "work/scheduler.hpp"

#include <functional>
#include <utility>

namespace clferry::detail {

/// Runs a slow function of the engine's own on a callback thread, so that other work goes on. Being
/// an operation, it is waited for when the engine closes or the process exits.
class BackgroundTask final : public Operation {
 public:
  /// `name` has static storage, and `task` must not throw.
  BackgroundTask(Scheduler& scheduler, CallbackThreads& threads, std::string_view name,
                 std::function<void()> task)
      : Operation(scheduler, {}, {}), threads_(threads), name_(name), task_(std::move(task)) {}

 private:
  [[nodiscard]] Outcome advance(Mode /*mode*/) override {
    if (failed()) return Outcome::ended;
    threads_.run([this, self = shared_from_this()] {
      task_();
      end();
    });
    return Outcome::away;
  }

  void release() noexcept override { task_ = nullptr; }
  [[nodiscard]] std::string describe() const override { return std::string(name_); }

  CallbackThreads& threads_;
  std::string_view name_;
  std::function<void()> task_;
};

}  // namespace clferry::detail
