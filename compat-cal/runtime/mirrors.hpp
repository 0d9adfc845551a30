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

/// A device buffer that stands in for host memory in a launch.
struct Mirror {
  enum class Kind {
    /// Each launch fills it anew, in its turn among the commands.
    working_copy,
    /// It holds constants as they were when the launch was called, since the program may change
    /// them as soon as the call returns.
    snapshot,
  };

  /// Slow: runs outside the runtime's lock.
  Mirror(std::shared_ptr<Device> owner, std::size_t bytes);

  std::shared_ptr<Device> device;
  KernelBuffer buffer;
  std::vector<std::byte> captured;  ///< Of a snapshot, the bytes that it holds.
  Hazards hazards;
};

/// The mirrors of one resource. No function here allocates on the device or waits for it.
class Mirrors {
 public:
  struct Snapshot {
    Mirror* mirror = nullptr;  ///< Null if every snapshot on the device is in use.
    bool is_filled = false;    ///< It holds the contents already, so they cost no upload.
  };

  /// Null until one has been added for `device`.
  [[nodiscard]] Mirror* find_working_copy(const Device& device) const;

  /// The newest snapshot if it holds `contents`, or else one that `fill_snapshot` may be given.
  [[nodiscard]] Snapshot find_snapshot(const Device& device,
                                       std::span<const std::byte> contents) const;
  void fill_snapshot(Submission& submission, Mirror& mirror, std::span<const std::byte> contents);

  /// Empty while another snapshot may be added on `device`; otherwise, what the oldest waits for.
  [[nodiscard]] std::vector<OperationPtr> backpressure(const Device& device) const;

  void add(Mirror::Kind kind, std::shared_ptr<Mirror> mirror);

 private:
  std::vector<std::shared_ptr<Mirror>> working_copies_;
  std::list<std::shared_ptr<Mirror>> snapshots_;  ///< The most recently filled last.
};

}  // namespace clferry::cal
