#pragma once

// The program's contexts and queues.

#include "courier.hpp"
#include "engines.hpp"

#include <CL/cl_icd.h>

#include <atomic>
#include <chrono>
#include <memory>
#include <mutex>
#include <shared_mutex>

namespace clferry::accelerator {

struct Queue {
  cl_command_queue handle = nullptr;
  cl_context context = nullptr;
  cl_device_id device = nullptr;
  bool on_nvidia = false;
  std::shared_ptr<Engines> engines;
  std::shared_ptr<Courier> courier;
  /// Shared by every enqueue call, and exclusive from a copy's head to its tail: another
  /// thread's command between the two would run during the copy.
  std::shared_mutex gate;
  std::atomic<bool> is_claimed = false;
  /// Event callbacks that are waiting for the gate. Claims give way to them.
  std::atomic<unsigned> callbacks_waiting = 0;
};

void intercept_queues(cl_icd_dispatch& table);

/// Null for the engines' queues, which they make as they start, and for a handle that the layer
/// never saw made.
[[nodiscard]] std::shared_ptr<Queue> find_queue(cl_command_queue handle);

/// Held during each call that enqueues a command.
class EnqueueGuard {
 public:
  explicit EnqueueGuard(cl_command_queue handle) : EnqueueGuard(find_queue(handle)) {}
  explicit EnqueueGuard(std::shared_ptr<Queue> queue);

 private:
  std::shared_ptr<Queue> queue_;
  std::shared_lock<std::shared_mutex> lock_;
};

/// Keeps other threads' commands out of a queue, if it can have it within `patience`. It cannot
/// wait for ever: another thread's blocking call may depend on what this one does next. Time spent
/// behind another claim, which ends by itself, does not count.
class QueueClaim {
 public:
  QueueClaim(Queue& queue, std::chrono::nanoseconds patience);
  QueueClaim(const QueueClaim&) = delete;
  QueueClaim& operator=(const QueueClaim&) = delete;
  ~QueueClaim();

  explicit operator bool() const { return lock_.owns_lock(); }

 private:
  Queue& queue_;
  std::unique_lock<std::shared_mutex> lock_;
};

}  // namespace clferry::accelerator
