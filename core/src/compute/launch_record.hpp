#pragma once

#include <clferry/nd_range.hpp>

#include "compute/compute_batch.hpp"
#include "compute/resources.hpp"

#include <exception>
#include <functional>
#include <span>

namespace clferry::detail {

/// As `clSetKernelArg`, but throws an error that says what to change.
void set_argument(cl_kernel kernel, cl_uint index, std::size_t bytes, const void* value);

/// Throws unless `kernel` belongs to `context`, takes `count` arguments, and accepts those that
/// `set_arguments` sets. This finds the mistakes of a launch that is enqueued only later.
void check_arguments(cl_context context, cl_kernel kernel, std::size_t count,
                     const std::function<void()>& set_arguments);

/// What is behind `launch` and `watch` of a `Chunk` or a `FrameStep`, for the length of one
/// callback: their commands go to `batch`, and their first failure is kept.
class LaunchRecord {
 public:
  /// `counters` has an entry for each output of a chunk, which is null unless that is counted.
  LaunchRecord(const ComputeResources& resources, ComputeBatch& batch,
               std::span<const cl_mem> counters = {})
      : resources_(resources), batch_(batch), counters_(counters) {}

  /// Throws if there is none, as in a `Chunk` that the caller made.
  [[nodiscard]] static LaunchRecord& required(LaunchRecord* record);

  /// Has `set_arguments` set the kernel's arguments, and enqueues it, safely even if other
  /// threads launch the same kernel.
  [[nodiscard]] cl_int launch(cl_kernel kernel, const NDRange& range,
                              const std::function<void()>& set_arguments);

  /// Keeps the failure of a launch, and returns the status that stands for it.
  [[nodiscard]] cl_int refuse(const Error& error);

  [[nodiscard]] cl_context context() const noexcept { return resources_.context; }

  /// Throws unless that output is counted.
  [[nodiscard]] cl_mem counter(std::size_t output) const;

  /// Retains the event of a command that the callback enqueued itself.
  void watch(cl_event command);

  /// Throws the first failure of `launch`, which says what to change.
  void rethrow() const;

 private:
  const ComputeResources& resources_;
  ComputeBatch& batch_;
  std::span<const cl_mem> counters_;
  std::exception_ptr error_;
};

}  // namespace clferry::detail
