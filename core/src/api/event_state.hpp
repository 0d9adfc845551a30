#pragma once

#include <clferry/wait_list.hpp>

#include "work/operation.hpp"

#include <atomic>
#include <exception>
#include <memory>
#include <mutex>

namespace clferry::detail {

class Core;

/// What the copies of an `Event` share.
class EventState {
 public:
  EventState(std::shared_ptr<Core> core, std::shared_ptr<Operation> operation, Route route)
      : core_(std::move(core)), operation_(std::move(operation)), route_(route) {}
  ~EventState();

  /// Null if the work was done inside its call.
  [[nodiscard]] const std::shared_ptr<Operation>& operation() const noexcept { return operation_; }
  [[nodiscard]] Route route() const { return operation_ ? operation_->route() : route_; }

  /// Returns whether the work ended in time, and throws if it failed.
  [[nodiscard]] bool wait_until(Clock::time_point deadline) const;

  /// Whether the work has ended. It steps the work if no other thread does.
  [[nodiscard]] bool poll() const;

  [[nodiscard]] cl_event native();

 private:
  /// Tells the copier that the caller does not run ahead of its copies. Only the first wait, poll
  /// or drop says that: a loop may drop the events of its previous round as it goes.
  void note_wait() const noexcept;

  std::shared_ptr<Core> core_;
  std::shared_ptr<Operation> operation_;
  Route route_;
  int exceptions_at_birth_ = std::uncaught_exceptions();
  mutable std::atomic<bool> was_awaited_ = false;
  std::atomic<bool> exported_ = false;
  std::mutex native_mutex_;
  std::shared_ptr<cl::Event> native_;
};

/// Hands `operation` to the scheduler.
[[nodiscard]] Event start(const std::shared_ptr<Core>& core,
                          const std::shared_ptr<Operation>& operation);

/// The event of an operation that has been submitted.
[[nodiscard]] Event event_for(const std::shared_ptr<Core>& core,
                              std::shared_ptr<Operation> operation);

/// The event of work that is over already, but still counts as ended only after `after` has.
[[nodiscard]] Event event_without_work(const std::shared_ptr<Core>& core, Route route,
                                       Prerequisites after = {},
                                       const std::exception_ptr& error = {});

/// Retains and flushes the list's `cl_event`s, and leaves out the `Event`s that have succeeded.
[[nodiscard]] Prerequisites prerequisites_of(const WaitList& list);

}  // namespace clferry::detail
