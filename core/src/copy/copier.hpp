#pragma once

#include "copy/batch_copy.hpp"
#include "copy/scratch_copy.hpp"
#include "copy/small_copy_batch.hpp"
#include "copy/transfer.hpp"

#include <array>
#include <atomic>
#include <memory>
#include <mutex>

namespace clferry::detail {

/// The one entry for every copy of an engine: it gathers the facts, asks `plan_copy`, and runs the
/// plan. Thread-safe.
class Copier {
 public:
  struct Resources {
    cl_context context;
    const Device& device;
    const Tuning& tuning;
    PathMode mode;
    const Queues& queues;
    PinnedPool& pinned;
    DeviceMemory& device_memory;
    Scheduler& scheduler;
    CopyThreads& copy_threads;
    CallbackThreads& callback_threads;
    Meter& meter;
  };

  explicit Copier(const Resources& resources);

  /// A copy that is under way, or over.
  struct Started {
    Route route;
    /// Null if the copy was done within the call. It has then failed if `error` is set.
    std::shared_ptr<Operation> operation = {};
    std::exception_ptr error = {};
  };

  /// For a copy that the caller asks for by itself.
  [[nodiscard]] Started start(CopyRequest request, Prerequisites after);

  /// For a part of larger work: the copy's operation, not yet submitted.
  [[nodiscard]] std::shared_ptr<Operation> prepare(CopyRequest request, Prerequisites after);

  /// The same for a batch.
  [[nodiscard]] std::shared_ptr<Operation> prepare_batch(BatchRequest request, Prerequisites after);

  /// Whether `prepare` would stage the copy.
  [[nodiscard]] bool would_stage(const CopyRequest& request) {
    return plan(request, /*may_block=*/false).plan.route.path == Path::staged;
  }

  /// Call when the caller waits for an `Event` or drops one. The next small copy is then likely to
  /// be waited for as well, and blocking is the quickest way to do that.
  void note_wait() noexcept { unawaited_copies_.store(0, std::memory_order_relaxed); }

 private:
  [[nodiscard]] PlannedCopy plan(CopyRequest request, bool may_block);
  void log(const PlannedCopy& copy) const;
  [[nodiscard]] std::shared_ptr<Operation> operation_for(PlannedCopy copy, Prerequisites after);
  void copy_blocking(const PlannedCopy& copy);
  [[nodiscard]] std::shared_ptr<Operation> add_to_batch(PlannedCopy& copy);
  void pin_ring_after(Operation& copy);

  const PathMode mode_;
  const DriverMemory& driver_memory_;
  StagingRing ring_;
  PathTimer timer_;
  FlipKernel flip_kernel_;
  ScatterKernel scatter_kernel_;
  const TransferResources transfers_;
  const ScratchResources scratch_;

  std::atomic<unsigned> unawaited_copies_ = 0;
  std::atomic<Clock::time_point> latest_batched_ = Clock::time_point();
  std::mutex batches_mutex_;
  /// The latest of uploads, and of downloads. Not owned, so that an error nobody saw is logged.
  std::array<std::weak_ptr<SmallCopyBatch>, 2> batches_;
};

}  // namespace clferry::detail
