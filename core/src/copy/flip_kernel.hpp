#pragma once

#include "device/command.hpp"
#include "plan/endpoint.hpp"

#include <atomic>
#include <mutex>

namespace clferry::detail {

/// Copies rows between two buffers in reverse order, which no copy command can. Thread-safe.
class FlipKernel {
 public:
  enum class State { unbuilt, ready, unavailable };

  FlipKernel(cl_context context, cl_device_id device, Logger logger)
      : context_(context), device_(device), logger_(logger) {}

  [[nodiscard]] State state() const noexcept { return state_; }

  /// Compiles it, unless that has been tried. A failure is logged.
  void build() noexcept;

  /// Only when it is ready, and for one slice.
  [[nodiscard]] Command issue(cl_command_queue queue, const CopyShape& copy);

 private:
  cl_context context_;
  cl_device_id device_;
  const Logger logger_;
  std::atomic<State> state_ = State::unbuilt;

  std::mutex mutex_;  ///< For the build, and then for the kernel's arguments.
  cl::Kernel kernel_;
  std::size_t group_size_ = 0;
};

}  // namespace clferry::detail
