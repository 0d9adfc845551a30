#pragma once

#include "device.hpp"
#include "hazards.hpp"
#include "kernel_buffer.hpp"
#include "submission.hpp"

#include <cstddef>
#include <list>
#include <memory>
#include <span>
#include <vector>

namespace clferry::cal {

/// A buffer that stands in for host memory in a launch.
struct Mirror {
  Mirror(std::shared_ptr<Device> owner, std::size_t bytes);

  std::shared_ptr<Device> device;
  KernelBuffer buffer;
  std::vector<std::byte> captured;  ///< Of a snapshot, the bytes that it holds.
  Hazards hazards;
};

/// The mirrors of one resource, made on first use.
class Mirrors {
 public:
  /// The one that each launch on `device` fills anew.
  [[nodiscard]] Mirror& working_copy(const std::shared_ptr<Device>& device, std::size_t bytes);

  /// One that holds `contents` as they are now, for constants, which the program may change as soon
  /// as the launch returns. Unchanged constants cost no upload; others add one to `submission`.
  [[nodiscard]] Mirror& snapshot(const std::shared_ptr<Device>& device,
                                 std::span<const std::byte> contents, Submission& submission);

 private:
  std::list<Mirror> working_copies_;
  std::list<Mirror> snapshots_;  ///< The most recently used last.
};

}  // namespace clferry::cal
