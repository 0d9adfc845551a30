#pragma once

// Every call that enqueues a command holds its queue's lock shared. A transfer that is taken over
// holds it exclusively, because another thread's command would otherwise run during the transfer.

#include "queues.hpp"

#include <chrono>
#include <memory>
#include <mutex>
#include <shared_mutex>

namespace clferry::accelerator {

class SharedQueueLock {
 public:
  /// Does nothing for a null `queue`.
  explicit SharedQueueLock(std::shared_ptr<Queue> queue, CommandKind kind = CommandKind::other);

 private:
  std::shared_ptr<Queue> queue_;
  std::shared_lock<std::shared_mutex> lock_;
};

/// Gives up after `timeout`, because another thread's blocking call may depend on what this thread
/// does next. Time spent behind another exclusive lock does not count, since that ends by itself.
/// Event callbacks that are waiting for a shared lock go first.
class ExclusiveQueueLock {
 public:
  ExclusiveQueueLock(Queue& queue, std::chrono::nanoseconds timeout, CommandKind kind);
  ExclusiveQueueLock(const ExclusiveQueueLock&) = delete;
  ExclusiveQueueLock& operator=(const ExclusiveQueueLock&) = delete;
  ~ExclusiveQueueLock();

  explicit operator bool() const { return lock_.owns_lock(); }

 private:
  Queue& queue_;
  std::unique_lock<std::shared_mutex> lock_;
};

}  // namespace clferry::accelerator
