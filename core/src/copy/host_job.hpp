#pragma once

#include <clferry/activity.hpp>

#include "base/clock.hpp"
#include "base/copy_loops.hpp"
#include "copy/staged_end.hpp"
#include "plan/layout.hpp"

#include <atomic>
#include <cstddef>
#include <exception>
#include <optional>
#include <span>

namespace clferry::detail {

/// A box to copy within the host.
struct HostCopy {
  std::byte* destination = nullptr;
  Pitches destination_pitches;
  const std::byte* source = nullptr;
  Pitches source_pitches;
  Extent extent;
  CopyLoop loop = CopyLoop::plain;
};

/// Bytes to move between a staging buffer and a position in a `StagedEnd`.
struct EndCopy {
  const StagedEnd* end = nullptr;
  std::size_t position = 0;
  std::span<std::byte> staging = {};
  bool fills_staging = false;
};

/// Work for the copy threads, cut into grains that any of them may run.
class HostJob {
 public:
  /// Each grain of `then` follows the same grain of `copy`, on the same thread.
  HostJob(const HostCopy& copy, const std::optional<HostCopy>& then, std::size_t grain_bytes,
          bool timed);

  HostJob(const EndCopy& copy, std::size_t grain_bytes, bool timed);

  /// Faults memory in, a huge page to a grain, so that no two threads clear the same one.
  explicit HostJob(std::span<std::byte> untouched);

  [[nodiscard]] std::size_t grains() const noexcept { return grains_; }

  /// After the last grain has run, the job may be destroyed at any moment.
  void run(std::size_t grain) noexcept;

  [[nodiscard]] bool done() const noexcept { return left_.load(std::memory_order_acquire) == 0; }

  /// For a job that is done: throws what its `StagedEnd` threw first.
  void rethrow() const {
    if (error_) std::rethrow_exception(error_);
  }

  /// For a timed copy that is done.
  [[nodiscard]] Activity activity() const noexcept;

 private:
  [[nodiscard]] std::size_t then_bytes() const noexcept {
    return then_ ? volume(then_->extent) : 0;
  }

  void run_end_copy(std::size_t begin, std::size_t end) noexcept;

  EndCopy end_copy_;  ///< If it has an end, `copy_` has only its extent.
  std::atomic<bool> has_failed_ = false;
  std::exception_ptr error_;

  HostCopy copy_;  ///< Without a source, the memory to fault in.
  std::optional<HostCopy> then_;
  std::size_t grain_bytes_;
  std::size_t skew_bytes_ = 0;  ///< How much of the first grain lies before the memory.
  std::size_t grains_;
  bool timed_ = false;
  std::atomic<std::size_t> left_;
  Clock::time_point start_;
  std::atomic<Clock::time_point> end_;
};

}  // namespace clferry::detail
