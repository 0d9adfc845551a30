#include "launch_burst.hpp"

#include <clferry/detail/system.hpp>

#include <algorithm>
#include <chrono>
#include <exception>
#include <thread>
#include <utility>

namespace clferry::cal {
namespace {

/// A driver may hold kernels back until their queue is flushed, and a flush is not free. So one
/// follows this many kernels, any poll, and otherwise the last kernel of a burst by this long.
constexpr unsigned kKernelsPerFlush = 16;
constexpr std::chrono::microseconds kFlushDelay{500};

/// The event of a kernel on its way to the engine. If the engine never takes it, because what the
/// kernel depends on has failed, this waits instead: the kernel runs all the same.
struct EventToAdopt {
  ~EventToAdopt() {
    cl_event handle = event.get();
    if (handle != nullptr && !driver_is_gone()) clWaitForEvents(1, &handle);
  }

  OwnedEvent event;
};

}  // namespace

class LaunchBurst::Kernel final : public Operation {
 public:
  Kernel(std::shared_ptr<LaunchBurst> burst, OwnedEvent event, Dependencies after)
      : burst_(std::move(burst)), native_(std::move(event)), after_(std::move(after)) {}

  const Event& event() override {
    if (is_watched_) {
      require_driver();
      const std::lock_guard lock(burst_->mutex_);
      burst_->hand_to_engine(*this);
    }
    return Operation::event();
  }

  State poll() noexcept override {
    if (is_watched_) {
      try {
        require_driver();
        const std::lock_guard lock(burst_->mutex_);
        burst_->retire_ended(*this);
      } catch (const std::exception&) {
        return wait();
      }
    }
    return is_watched_ ? State::pending : Operation::poll();
  }

 private:
  friend LaunchBurst;

  const std::shared_ptr<LaunchBurst> burst_;
  std::atomic<bool> is_watched_ = true;
  OwnedEvent native_;  ///< This and the next are the mutex's, and are given up with the watch.
  Dependencies after_;
};

bool LaunchBurst::admits(const Dependencies& after) const {
  const auto is_ahead = [this](const OperationPtr& operation) {
    return operation->queue == queue_ && operation->known_state() == Operation::State::pending;
  };
  const OperationPtr latest = latest_.lock();
  return latest && is_ahead(latest) && std::ranges::all_of(after, [&](const OperationPtr& other) {
           return is_ahead(other) || other->poll() == Operation::State::succeeded;
         });
}

OperationPtr LaunchBurst::add(OwnedEvent event, Dependencies after) {
  const auto kernel =
      std::make_shared<Kernel>(shared_from_this(), std::move(event), std::move(after));
  kernel->queue = queue_;
  latest_ = kernel;
  if (++unflushed_->count >= kKernelsPerFlush) unflushed_->flush(queue_);
  if (!unflushed_->timer_is_running) start_flush_timer();
  const std::lock_guard lock(mutex_);
  return watched_.emplace_back(kernel);
}

void LaunchBurst::Unflushed::flush(cl_command_queue queue) noexcept {
  if (count == 0) return;
  count = 0;
  // The kernels might never run without a flush. So a failed one is tried again, now and later.
  if (clFlush(queue) == CL_SUCCESS) return;
  if (clFlush(queue) != CL_SUCCESS) ++count;
}

void LaunchBurst::start_flush_timer() noexcept {
  unflushed_->timer_is_running = true;
  const auto flush_soon = [unflushed = unflushed_, queue = queue_](const std::exception_ptr&) {
    detail::system::sleep_until(std::chrono::steady_clock::now() + kFlushDelay);
    unflushed->timer_is_running = false;
    if (!driver_is_gone()) unflushed->flush(queue);
  };
  try {
    flush_timer_ = engine_.on_completion(flush_soon, {});
  } catch (const std::exception&) {
    unflushed_->timer_is_running = false;
    unflushed_->flush(queue_);
  }
}

/// One wait for the newest kernel serves all those before it, and makes their statuses cheap to
/// read.
void LaunchBurst::wait_for_newest_if_complete() {
  if (watched_.size() < 2) return;
  cl_event event = watched_.back()->native_.get();
  cl_int status = CL_QUEUED;
  if (clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr) ==
          CL_SUCCESS &&
      status == CL_COMPLETE && clWaitForEvents(1, &event) == CL_SUCCESS) {
    visible_count_ = watched_.size();
  }
}

void LaunchBurst::retire_ended(const Kernel& last) {
  unflushed_->flush(queue_);
  if (last.is_watched_ && visible_count_ == 0) wait_for_newest_if_complete();
  while (last.is_watched_) {
    Kernel& oldest = *watched_.front();
    cl_event event = oldest.native_.get();
    cl_int status = CL_QUEUED;
    bool has_failed = clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status,
                                     &status, nullptr) != CL_SUCCESS;
    if (!has_failed && status > CL_COMPLETE) return;
    // None of these is watched any more, since they are older.
    for (const OperationPtr& dependency : oldest.after_) {
      const Operation::State state = dependency->poll();
      if (state == Operation::State::pending) return;
      has_failed |= state == Operation::State::failed;
    }
    // Seeing CL_COMPLETE does not make the kernel's writes visible; waiting for it does.
    if (has_failed || status < CL_COMPLETE ||
        (visible_count_ == 0 && clWaitForEvents(1, &event) != CL_SUCCESS)) {
      adopt_oldest();
    } else {
      oldest.set_state(Operation::State::succeeded);
      forget_oldest();
    }
  }
}

void LaunchBurst::hand_to_engine(const Kernel& last) {
  retire_ended(last);
  while (last.is_watched_) adopt_oldest();
}

void LaunchBurst::adopt_oldest() {
  Kernel& kernel = *watched_.front();
  const WaitList after = wait_list(kernel.after_);
  auto adopted = std::make_shared<EventToAdopt>();
  adopted->event = std::move(kernel.native_);
  kernel.set_event(engine_.enqueue(
      [adopted = std::move(adopted)](cl_command_queue /*queue*/, cl_event* last) {
        *last = adopted->event.release();
        return CL_SUCCESS;
      },
      after));
  forget_oldest();
}

void LaunchBurst::forget_oldest() {
  Kernel& kernel = *watched_.front();
  kernel.native_.reset();
  kernel.after_.clear();
  kernel.is_watched_ = false;
  watched_.pop_front();
  if (visible_count_ > 0) --visible_count_;
}

}  // namespace clferry::cal
