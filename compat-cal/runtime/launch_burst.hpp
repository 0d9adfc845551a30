#pragma once

#include "opencl_calls.hpp"
#include "operation.hpp"

#include <clferry/engine.hpp>

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>

namespace clferry::cal {

/// Launches in a row on one device. Making a kernel an operation of the engine costs about as much
/// as the driver's call does. So a kernel that waits only for kernels ahead of it goes straight
/// into the engine's compute queue, whose order is all that it needs.
///
/// Most such kernels end unnoticed, and are only polled. The engine adopts one, as if it had
/// launched it, once other work or a thread must wait for it, or once it has failed.
///
/// The public functions are called under the runtime's lock.
class LaunchBurst : public std::enable_shared_from_this<LaunchBurst> {
 public:
  /// `engine` must live until every kernel has ended, and `queue` is its compute queue.
  LaunchBurst(const Engine& engine, cl_command_queue queue) : engine_(engine), queue_(queue) {}

  /// A launch that went through the engine starts a burst, and a command that does not stay on the
  /// device ends it.
  void start(const OperationPtr& kernel) { latest_ = kernel; }
  void end() { latest_.reset(); }

  /// Whether a kernel may be enqueued on `queue()` now, and then given to `add`.
  [[nodiscard]] bool admits(const Dependencies& after) const;
  [[nodiscard]] cl_command_queue queue() const { return queue_; }
  [[nodiscard]] OperationPtr add(OwnedEvent event, Dependencies after);

 private:
  class Kernel;

  /// The kernels that no flush has followed yet. Thread-safe.
  struct Unflushed {
    void flush(cl_command_queue queue) noexcept;

    std::atomic<unsigned> count = 0;
    std::atomic<bool> timer_is_running = false;
  };

  void start_flush_timer() noexcept;

  /// Both deal with the oldest kernels, as far as `last`, under the mutex.
  void retire_ended(const Kernel& last);
  void hand_to_engine(const Kernel& last);
  void wait_for_newest_if_complete();
  void adopt_oldest();
  void forget_oldest();

  const Engine& engine_;
  cl_command_queue queue_;
  std::weak_ptr<Operation> latest_;
  const std::shared_ptr<Unflushed> unflushed_ = std::make_shared<Unflushed>();
  Event flush_timer_;

  std::mutex mutex_;
  std::deque<std::shared_ptr<Kernel>> watched_;  ///< In the queue's order; the engine has the rest.
  std::size_t visible_count_ = 0;  ///< How many of the oldest of those need no wait of their own.
};

}  // namespace clferry::cal
