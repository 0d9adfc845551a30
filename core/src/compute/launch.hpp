#pragma once

#include "compute/compute_batch.hpp"
#include "compute/resources.hpp"
#include "work/operation.hpp"

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

namespace clferry::detail {

/// Runs a callback that enqueues kernels, then watches them: `Engine::enqueue`, or a frame's.
class Launch final : public Operation {
 public:
  /// Enqueues on the batch's queue, and adds the commands whose events it has. Returns whether the
  /// last command is among those.
  using Commands = std::function<bool(ComputeBatch&)>;

  /// `name` has static storage.
  Launch(ComputeResources& resources, std::string_view name, Commands commands,
         Prerequisites after);

  /// Runs the callback now if it waits only for launches that are ahead of it in the same in-order
  /// queue, so that a chain of kernels leaves no gaps. If one of them is not there yet, it will try
  /// again for this one. Call before submitting.
  void try_early_start();

  /// For the trace. Call before submitting.
  void set_chunk(std::size_t position) noexcept { batch_.set_chunk(position); }

  /// For a callback that uses nothing of the caller's. Call before submitting.
  void borrow_nothing() noexcept { borrows_ = false; }
  [[nodiscard]] bool borrows() const noexcept override { return borrows_ && !ended() && !called_; }

 private:
  [[nodiscard]] Outcome advance(Mode mode) override;
  void release() noexcept override;
  [[nodiscard]] std::string describe() const override { return std::string(name_); }
  [[nodiscard]] Clock::duration spin() const noexcept override {
    return yields_to_burst_ ? Clock::duration{} : tuning::kBriefSpin;
  }

  [[nodiscard]] std::string_view awaited() const noexcept override {
    return ComputeBatch::kAwaited;
  }

  /// Flushes the launches of a burst, unless that can wait. Returns whether to poll this one now.
  [[nodiscard]] bool flush_burst(Mode mode);

  /// With `only_shared`, does nothing unless it gets the shared compute queue, and leaves the
  /// flush to the `Burst`.
  void call(bool only_shared) noexcept;
  void enqueue_on(cl_command_queue queue);

  [[nodiscard]] std::shared_ptr<Launch> shared_launch() {
    return std::static_pointer_cast<Launch>(shared_from_this());
  }
  void add_follower(const std::shared_ptr<Launch>& follower);
  /// Tries an early start for the launches that waited for this one's callback, and for theirs.
  void start_followers();

  ComputeResources& resources_;
  std::string_view name_;
  Commands commands_;
  std::optional<Queues::Client> client_;
  ComputeBatch batch_;
  std::exception_ptr callback_error_;
  Clock::time_point enqueued_;
  bool borrows_ = true;
  bool handed_over_ = false;
  bool yields_to_burst_ = false;  ///< At the latest step.
  std::atomic<bool> called_ = false;
  std::atomic<bool> on_shared_queue_ = false;

  std::mutex followers_mutex_;
  std::vector<std::weak_ptr<Launch>> followers_;
};

}  // namespace clferry::detail
