#include "queue_lock.hpp"

#include "events.hpp"
#include "polling.hpp"

#include <clferry/log.hpp>

#include <utility>

namespace clferry::accelerator {
namespace {

/// The queue that this thread has locked exclusively. A driver may run the program's callbacks
/// inside any call, and they must not wait for that lock.
thread_local const Queue* locked_queue = nullptr;

/// A callback may be running on the very thread of the driver that the lock's holder needs.
void lock_in_callback(Queue& queue, std::shared_lock<std::shared_mutex>& lock) {
  if (lock.try_lock()) return;
  ++queue.callbacks_waiting;
  if (!poll_until([&] { return lock.try_lock(); }, std::chrono::seconds(5))) {
    log(LogLevel::warn, "a callback's command goes ahead of a copy that has stalled");
  }
  --queue.callbacks_waiting;
}

}  // namespace

SharedQueueLock::SharedQueueLock(std::shared_ptr<Queue> queue, CommandKind kind)
    : queue_(std::move(queue)) {
  if (!queue_) return;
  if (queue_.get() != locked_queue) {
    lock_ = std::shared_lock(queue_->mutex, std::defer_lock);
    in_callback() ? lock_in_callback(*queue_, lock_) : lock_.lock();
  }
  queue_->write_run.note(kind);
}

ExclusiveQueueLock::ExclusiveQueueLock(Queue& queue, std::chrono::nanoseconds timeout,
                                       CommandKind kind)
    : queue_(queue), lock_(queue.mutex, std::defer_lock) {
  if (locked_queue != nullptr) return;
  const Clock::time_point start = Clock::now();
  Clock::time_point deadline = start + timeout;
  while (queue.callbacks_waiting != 0 || !lock_.try_lock()) {
    const Clock::time_point now = Clock::now();
    if (queue.is_locked_exclusively) deadline = now + timeout;
    if (now >= deadline) return;
    pause_between_polls(now - start);
  }
  queue.is_locked_exclusively = true;
  locked_queue = &queue;
  queue.write_run.note(kind);
}

ExclusiveQueueLock::~ExclusiveQueueLock() {
  if (!lock_.owns_lock()) return;
  queue_.is_locked_exclusively = false;
  locked_queue = nullptr;
}

}  // namespace clferry::accelerator
