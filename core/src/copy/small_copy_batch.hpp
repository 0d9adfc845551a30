#pragma once

#include "copy/planned_copy.hpp"
#include "work/meter.hpp"
#include "work/operation.hpp"

#include <atomic>
#include <mutex>
#include <vector>

namespace clferry::detail {

/// Small copies that a caller starts one after another, in one queue and by one route. Each is
/// enqueued within its call. They share one flush and one wait, which cost more than enqueueing
/// does, and so they end together and fail together.
class SmallCopyBatch final : public Operation {
 public:
  /// `latest` is when the engine last added a copy to any batch.
  SmallCopyBatch(Scheduler& scheduler, Meter& meter, const std::atomic<Clock::time_point>& latest,
                 cl_command_queue queue, Direction direction, Route route);

  /// Enqueues the copy, unless the batch is closed or goes another way. Throws if the driver
  /// refuses the command.
  [[nodiscard]] bool try_add(PlannedCopy& copy);

  /// The copies have reached the driver, and one caller must not fail those of the others.
  void cancel() noexcept override {}

 private:
  struct Entry {
    Command command;
    std::size_t bytes;
  };

  [[nodiscard]] Outcome advance(Mode mode) override;
  void release() noexcept override;
  [[nodiscard]] std::string describe() const override;
  [[nodiscard]] Clock::duration spin() const noexcept override {
    return is_polled_ ? tuning::kBriefSpin : Clock::duration{};
  }

  /// Under the mutex.
  void close() noexcept;

  Meter& meter_;
  const std::atomic<Clock::time_point>& latest_;
  cl_command_queue queue_;
  const Direction direction_;
  const Path path_;
  bool is_polled_ = false;  ///< At the latest step.

  std::mutex mutex_;  ///< Guards what follows until the batch is closed.
  bool is_closed_ = false;
  std::vector<Entry> entries_;
  /// The copies' buffers and pinned blocks, with repeats left out.
  std::vector<std::shared_ptr<const void>> held_;
  const Storage* last_storage_ = nullptr;
  const PinnedBlock* last_block_ = nullptr;
};

}  // namespace clferry::detail
