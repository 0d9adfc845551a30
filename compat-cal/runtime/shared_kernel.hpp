#pragma once

#include "kernel_buffer.hpp"

#include <clferry/il/launch.hpp>

#include <array>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace clferry::cal {

/// By binding; null for a name that the kernel never uses.
using BoundBuffers = std::span<const KernelBuffer* const>;

/// An OpenCL kernel that several threads launch. Nothing else may set its arguments, since it sets
/// only those that differ from the last launch's.
class SharedKernel {
 public:
  SharedKernel(cl_kernel handle, std::shared_ptr<const void> owner)
      : handle_(handle), owner_(std::move(owner)) {}

  [[nodiscard]] cl_int enqueue(cl_command_queue queue, const il::Range& range,
                               std::span<const il::Argument> arguments, BoundBuffers buffers,
                               cl_event* event);

 private:
  /// What one of the kernel's parameters holds.
  struct ArgumentValue {
    std::uint64_t buffer_serial = 0;
    std::array<std::uint32_t, 4> value{};

    bool operator==(const ArgumentValue&) const = default;
  };

  [[nodiscard]] cl_int set_argument(cl_uint index, const il::Argument& argument,
                                    BoundBuffers buffers);

  cl_kernel handle_;
  std::shared_ptr<const void> owner_;
  std::mutex mutex_;  ///< ArgumentValue from the first argument to the enqueue.
  std::vector<std::optional<ArgumentValue>> values_;
};

}  // namespace clferry::cal
