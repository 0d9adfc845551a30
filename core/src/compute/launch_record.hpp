#pragma once

#include <clferry/chunk.hpp>

#include "compute/compute_batch.hpp"

#include <exception>
#include <initializer_list>
#include <span>

namespace clferry::detail {

/// What is behind `launch` and `watch` of a `Chunk` or a `FrameStep`, for the length of one
/// callback: their commands go to `batch`, and their first failure is kept.
class LaunchRecord {
 public:
  LaunchRecord(const Core& core, ComputeBatch& batch) : core_(core), batch_(batch) {}

  /// Throws if there is none, as in a `Chunk` that the caller made.
  [[nodiscard]] static LaunchRecord& required(LaunchRecord* record);

  /// Sets the arguments and enqueues `items` work-items in each dimension, safely even if other
  /// threads launch the same kernel.
  [[nodiscard]] cl_int launch(cl_kernel kernel, std::span<const std::size_t> items,
                              std::initializer_list<KernelArgument> arguments);

  /// Retains the event of a command that the callback enqueued itself.
  void watch(cl_event command);

  /// Throws the first failure of `launch`, which says what to change.
  void rethrow() const;

 private:
  const Core& core_;
  ComputeBatch& batch_;
  std::exception_ptr error_;
};

}  // namespace clferry::detail
