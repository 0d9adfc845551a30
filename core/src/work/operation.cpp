#include "work/operation.hpp"

#include "work/scheduler.hpp"

#include <unordered_set>

namespace clferry::detail {
namespace {

thread_local const Operation::CallbackScope* innermost_callback = nullptr;

constexpr std::string_view kInherited = "work that it waited for failed";

/// The error of work that never started, which quotes the first cause.
class InheritedError final : public Error {
 public:
  explicit InheritedError(const Error& error) : Error(error) {}
};

/// A callback's own exception counts as the caller's mistake.
Error as_error(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const Error& ours) {
    return ours;
  } catch (...) {
    return {ErrorCode::invalid_argument, message_of(error)};
  }
}

/// An inherited error passes on as it is, or the message would grow along a chain.
std::exception_ptr inherited_from(const std::exception_ptr& cause) {
  try {
    std::rethrow_exception(cause);
  } catch (const InheritedError&) {
    return cause;
  } catch (...) {
    return std::make_exception_ptr(InheritedError(within(kInherited, as_error(cause))));
  }
}

}  // namespace

Operation::CallbackScope::CallbackScope(const Operation& operation) noexcept
    : operation_(&operation), outer_(std::exchange(innermost_callback, this)) {}

Operation::CallbackScope::~CallbackScope() { innermost_callback = outer_; }

Operation::Operation(Scheduler& scheduler, Prerequisites after, Route route)
    : scheduler_(&scheduler),
      weak_scheduler_(scheduler.weak_from_this()),
      logger_(scheduler.logger()),
      cancel_epoch_(scheduler.cancel_epoch()),
      after_(std::move(after)),
      route_(route) {}

Operation::~Operation() {
  if (error_ && !error_seen_ && as_error(error_).code() != ErrorCode::cancelled) {
    logger_.write(LogLevel::error, "nobody waited for work that failed: " + message_of(error_));
  }
}

Operation::Outcome Operation::step(Mode mode) noexcept {
  fail_if_cancelled();
  Outcome outcome = Outcome::waiting;
  try {
    if (!started_) {
      const Gate gate = stops_waiting() ? Gate::open : pass_gate();
      if (gate == Gate::parked) return Outcome::away;
      if (gate == Gate::open) {
        started_ = true;
        scheduler_->count_started();
        backoff_.progressed(Clock::now());
      }
    }
    if (started_) outcome = advance(mode);
  } catch (...) {
    fail(std::current_exception());
    // A cl_event that cannot be asked about would be waited for without end.
    outlasts_prerequisites_ = false;
    outcome = Outcome::progressed;
  }
  if (outcome == Outcome::ended) {
    end();
  } else if (outcome == Outcome::progressed) {
    next_poll_ = Clock::now();
    backoff_.progressed(next_poll_);
  } else if (outcome == Outcome::waiting) {
    next_poll_ =
        backoff_.next_poll(Clock::now(), started_ ? spin() : tuning::kBriefSpin, sleep_divisor());
  }
  return outcome;
}

void Operation::warn_of_stall(StallWatch& watch) const {
  watch.warn(logger_, describe(),
             started_ ? awaited()
                      : "a cl_event of its wait list; unless that is expected, look for a user "
                        "event that is never set");
}

bool Operation::stops_waiting() const noexcept {
  return failed() && (!outlasts_prerequisites_ || cancel_requested());
}

Operation::Gate Operation::pass_gate() {
  while (!after_.operations.empty()) {
    const std::shared_ptr<Operation> prerequisite = after_.operations.back();
    if (park_on(*prerequisite)) return Gate::parked;
    fail_if_cancelled();
    if (!failed()) inherit_failure(*prerequisite);
    if (stops_waiting()) return Gate::open;
    const std::lock_guard lock(mutex_);
    after_.operations.pop_back();
    backoff_.progressed(Clock::now());
  }
  for (; !after_.foreign.empty(); after_.foreign.pop_back()) {
    cl_event event = after_.foreign.back()();
    const auto state = query<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS,
                                     "polling a cl_event of a wait list");
    if (state > CL_COMPLETE) return Gate::polling;
    if (state < CL_COMPLETE) {
      fail(std::make_exception_ptr(InheritedError(
          {ErrorCode::driver, fmt::format("{}: {}: a cl_event", describe(), kInherited), state})));
      if (stops_waiting()) return Gate::open;
      continue;
    }
    check(clWaitForEvents(1, &event), "waiting for a cl_event of a wait list");
  }
  return Gate::open;
}

bool Operation::park_on(Operation& prerequisite) {
  const std::lock_guard own(mutex_);
  if (cancel_requested()) return false;
  const std::lock_guard other(prerequisite.mutex_);
  if (prerequisite.ended()) return false;
  prerequisite.dependants_.push_back(shared_from_this());
  parked_ = true;
  return true;
}

void Operation::inherit_failure(Operation& prerequisite) {
  if (const std::exception_ptr cause = prerequisite.take_error()) fail(inherited_from(cause));
}

bool Operation::take_if_parked() noexcept {
  const std::lock_guard lock(mutex_);
  return std::exchange(parked_, false);
}

void Operation::unpark() noexcept {
  if (!take_if_parked()) return;
  if (const auto scheduler = weak_scheduler_.lock()) scheduler->resume(shared_from_this());
}

void Operation::end() noexcept {
  release();
  const std::shared_ptr<Scheduler> scheduler = weak_scheduler_.lock();
  Prerequisites unused;
  std::vector<std::function<void()>> actions;
  Dependants dependants;
  {
    const std::lock_guard lock(mutex_);
    std::swap(unused, after_);
    actions.swap(end_actions_);
    dependants.swap(dependants_);
    ended_.store(true, std::memory_order_release);
  }
  ending_.notify_all();
  for (const auto& action : actions) action();
  actions.clear();
  for (const auto& dependant : dependants) dependant->unpark();
  dependants.clear();
  unused = {};
  scheduler->count_ended();
}

std::exception_ptr Operation::take_error() noexcept {
  error_seen_ = true;
  return error_;
}

bool Operation::await(Clock::time_point deadline) {
  if (ended()) return true;
  // A step may block in the driver, which would keep a timed wait past its deadline.
  if (deadline != Clock::time_point::max()) return sleep_until_ended(deadline);
  return scheduler_->run_until([this] { return ended(); }, deadline);
}

bool Operation::poll() {
  if (!ended()) scheduler_->try_poll();
  return ended();
}

bool Operation::sleep_until_ended(Clock::time_point deadline) {
  const Clock::time_point spin_end = std::min(deadline, Clock::now() + tuning::kBriefSpin);
  while (!ended() && Clock::now() < spin_end) std::this_thread::yield();
  std::unique_lock lock(mutex_);
  return ending_.wait_until(lock, deadline, [this] { return ended(); });
}

void Operation::cancel() noexcept {
  if (ended()) return;
  cancelled_ = true;
  unpark();
  if (const auto scheduler = weak_scheduler_.lock()) scheduler->announce();
}

bool Operation::cancel_requested() const noexcept {
  return cancelled_ || scheduler_->cancel_epoch() != cancel_epoch_;
}

void Operation::fail_if_cancelled() noexcept {
  if (failed() || !cancel_requested()) return;
  fail(std::make_exception_ptr(
      Error(ErrorCode::cancelled,
            describe() +
                (cancelled_ ? " was cancelled" : " was cancelled, since the process is exiting"))));
}

void Operation::fail(std::exception_ptr error) noexcept {
  if (!error_) error_ = std::move(error);
}

bool Operation::needs_this_thread() const {
  if (innermost_callback == nullptr) return false;
  std::unordered_set<std::shared_ptr<Operation>> seen;
  std::vector<const Operation*> to_visit{this};
  const auto reach = [&](const std::shared_ptr<Operation>& other) {
    if (other && !other->ended() && seen.insert(other).second) to_visit.push_back(other.get());
  };
  while (!to_visit.empty()) {
    const Operation& next = *to_visit.back();
    to_visit.pop_back();
    for (const auto* scope = innermost_callback; scope != nullptr; scope = scope->outer_) {
      if (scope->operation_ == &next) return true;
    }
    for (const auto& part : next.parts()) reach(part.lock());
    const std::lock_guard lock(next.mutex_);
    for (const auto& prerequisite : next.after_.operations) reach(prerequisite);
  }
  return false;
}

void Operation::when_ended(std::function<void()> action) {
  {
    const std::lock_guard lock(mutex_);
    if (!ended()) {
      end_actions_.push_back(std::move(action));
      return;
    }
  }
  action();
}

Route Operation::route() const {
  const std::lock_guard lock(mutex_);
  return route_;
}

void Operation::set_route(Route route) {
  const std::lock_guard lock(mutex_);
  route_ = route;
}

}  // namespace clferry::detail
