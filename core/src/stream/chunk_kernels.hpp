#pragma once

#include "compute/compute_batch.hpp"
#include "work/operation.hpp"

namespace clferry::detail {

/// Ends when the commands of one chunk's callback have, so that its downloads can wait for them.
class ChunkKernels final : public Operation {
 public:
  /// `relaxed` is for kernels that run on the cores which poll them, with more queued behind.
  ChunkKernels(Scheduler& scheduler, ComputeBatch batch, bool relaxed)
      : Operation(scheduler, {}, {}), batch_(std::move(batch)), relaxed_(relaxed) {}

 private:
  [[nodiscard]] Outcome advance(Mode /*mode*/) override {
    if (!batch_.poll()) return Outcome::waiting;
    if (batch_.error()) fail(batch_.error());
    return Outcome::ended;
  }

  [[nodiscard]] int sleep_divisor() const noexcept override {
    return relaxed_ ? tuning::kRelaxedSleepDivisor : tuning::kSleepDivisor;
  }
  void release() noexcept override { batch_ = {}; }
  [[nodiscard]] std::string describe() const override { return "a stream's kernel"; }
  [[nodiscard]] std::string_view awaited() const noexcept override {
    return ComputeBatch::kAwaited;
  }

  ComputeBatch batch_;
  bool relaxed_;
};

}  // namespace clferry::detail
