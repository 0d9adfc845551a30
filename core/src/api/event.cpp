#include <clferry/event.hpp>

#include "api/access.hpp"
#include "api/core.hpp"
#include "api/event_state.hpp"
#include "plan/copy_plan.hpp"
#include "work/background_task.hpp"

#include <tuple>

namespace clferry {
namespace detail {
namespace {

/// Work with nothing left to do but wait for its prerequisites, and report an error if it has one.
class EmptyOperation final : public Operation {
 public:
  EmptyOperation(const Core& core, Route route, Prerequisites after,
                 const std::exception_ptr& error)
      : Operation(*core.scheduler, std::move(after), route) {
    fail(error);
  }

  [[nodiscard]] bool borrows() const noexcept override { return false; }

 private:
  [[nodiscard]] Outcome advance(Mode /*mode*/) override { return Outcome::ended; }
  void release() noexcept override {}
  [[nodiscard]] std::string describe() const override { return "the empty copy"; }
};

/// Ends once all of its prerequisites have, whether or not they fail.
class Join final : public Operation {
 public:
  Join(Scheduler& scheduler, Prerequisites after)
      : Operation(scheduler, std::move(after), kNothingToCopy) {
    outlast_prerequisites();
  }

  [[nodiscard]] bool borrows() const noexcept override { return false; }

 private:
  [[nodiscard]] Outcome advance(Mode /*mode*/) override { return Outcome::ended; }
  void release() noexcept override {}
  [[nodiscard]] std::string describe() const override { return "the join"; }
};

void complete(cl_event event, const Logger& logger) {
  // Queues would hang without it, so a refusal earns a second try.
  cl_int status = clSetUserEventStatus(event, CL_COMPLETE);
  if (status != CL_SUCCESS) status = clSetUserEventStatus(event, CL_COMPLETE);
  if (status != CL_SUCCESS)
    logger.write(LogLevel::error, driver_error(status, "completing Event::native()").what());
}

}  // namespace

void EventState::note_wait() const noexcept {
  if (was_awaited_.load(std::memory_order_relaxed)) return;
  was_awaited_.store(true, std::memory_order_relaxed);
  core_->copier.note_wait();
}

EventState::~EventState() {
  note_wait();
  if (!operation_ || operation_->ended()) return;
  if (std::uncaught_exceptions() > exceptions_at_birth_ || process::exit_has_begun())
    operation_->cancel();
  if (operation_->borrows() && !operation_->needs_this_thread())
    operation_->await(Clock::time_point::max());
}

bool EventState::wait_until(Clock::time_point deadline) const {
  note_wait();
  if (!operation_) return true;
  if (!operation_->ended()) {
    process::require_driver();
    if (operation_->needs_this_thread()) {
      reject(
          "a callback waited for its own stream or frame, or for work that waits for it, which "
          "would never end");
    }
    if (!operation_->await(deadline)) return false;
  }
  if (const std::exception_ptr error = operation_->take_error()) std::rethrow_exception(error);
  return true;
}

bool EventState::poll() const {
  note_wait();
  if (!operation_ || operation_->ended()) return true;
  process::require_driver();
  return operation_->poll();
}

cl_event EventState::native() {
  process::require_driver();
  if (!operation_ || operation_->ended()) {
    std::ignore = wait_until(Clock::time_point::max());
  } else if (!exported_) {
    Queues& queues = core_->queues;
    const bool safe = queues.begin_export(operation_.get());
    operation_->when_ended([&queues, work = operation_.get()] { queues.end_export(work); });
    exported_ = true;
    if (!safe) std::ignore = wait_until(Clock::time_point::max());
  }

  const std::lock_guard lock(native_mutex_);
  if (native_) return native_->get();
  cl_int status = CL_SUCCESS;
  auto event = std::make_shared<cl::Event>(clCreateUserEvent(core_->context(), &status));
  check(status, "creating the event of Event::native()");
  native_ = event;
  // Always CL_COMPLETE: what a failed user event does to the queues that wait is up to the driver.
  const auto signal = [event, logger = core_->logger] { complete(event->get(), logger); };
  operation_ ? operation_->when_ended(signal) : signal();
  return event->get();
}

Event event_for(const std::shared_ptr<Core>& core, std::shared_ptr<Operation> operation) {
  return Access::make<Event>(
      process::make_guarded<EventState>(core, std::move(operation), Route{}));
}

Event start(const std::shared_ptr<Core>& core, const std::shared_ptr<Operation>& operation) {
  Event event = event_for(core, operation);
  core->scheduler->submit(operation);
  return event;
}

Event event_without_work(const std::shared_ptr<Core>& core, Route route, Prerequisites after,
                         const std::exception_ptr& error) {
  if (after.empty() && !error)
    return Access::make<Event>(process::make_guarded<EventState>(core, nullptr, route));
  return start(core, std::make_shared<EmptyOperation>(*core, route, std::move(after), error));
}

Prerequisites prerequisites_of(const WaitList& list) {
  Prerequisites after;
  for (const WaitList::Entry& entry : list.entries()) {
    if (const Event* const event = std::get_if<Event>(&entry)) {
      const auto& state = Access::state(*event);
      if (state && state->operation() && !state->operation()->succeeded()) {
        after.operations.push_back(state->operation());
      }
      continue;
    }
    cl_event foreign = std::get<cl_event>(entry);
    if (foreign == nullptr) {
      reject("the wait list holds a null cl_event; did the call that should have made it fail?");
    }
    constexpr std::string_view kWhat = "taking a cl_event into a wait list";
    after.foreign.push_back(retained<cl::Event>(clRetainEvent, foreign, kWhat));
    // A driver may hold a command back for ever until its queue is flushed.
    if (auto* const queue =
            query<cl_command_queue>(clGetEventInfo, foreign, CL_EVENT_COMMAND_QUEUE, kWhat);
        queue != nullptr && query<cl_int>(clGetEventInfo, foreign,
                                          CL_EVENT_COMMAND_EXECUTION_STATUS, kWhat) > CL_COMPLETE) {
      check(clFlush(queue), kWhat);
    }
  }
  return after;
}

}  // namespace detail

Event Engine::join(const WaitList& events) const {
  const auto& core = detail::Access::core(*this);
  return detail::start(
      core, std::make_shared<detail::Join>(*core->scheduler, detail::prerequisites_of(events)));
}

Event Engine::on_completion(std::function<void(std::exception_ptr)> callback,
                            const WaitList& after) const {
  const auto& core = detail::Access::core(*this);
  if (!callback) detail::reject("on_completion: the callback is empty");
  const auto task = std::make_shared<detail::BackgroundTask>(
      *core->scheduler, core->callback_threads, "the completion callback",
      [callback = std::move(callback)](detail::BackgroundTask& self) {
        callback(self.failed() ? self.take_error() : nullptr);
      },
      detail::prerequisites_of(after), detail::kNothingToCopy);
  task->run_even_after_failure();
  return detail::start(core, task);
}

void Event::wait() const {
  if (state_) std::ignore = state_->wait_until(detail::Clock::time_point::max());
}

bool Event::wait_for(std::chrono::nanoseconds timeout) const {
  if (!state_) return true;
  const detail::Clock::time_point now = detail::Clock::now();
  return state_->wait_until(now + std::clamp(timeout, {}, detail::Clock::time_point::max() - now));
}

bool Event::ready() const { return !state_ || state_->poll(); }

void Event::cancel() const {
  if (state_ && state_->operation() && !detail::process::driver_is_gone())
    state_->operation()->cancel();
}

cl_event Event::native() const { return state_ ? state_->native() : nullptr; }

Route Event::route() const { return state_ ? state_->route() : detail::kNothingToCopy; }

}  // namespace clferry
