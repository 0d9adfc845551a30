#pragma once

#include <clferry/engine.hpp>

#include <CL/cl.h>

#include <cstddef>
#include <list>
#include <mutex>

namespace clferry::accelerator {

/// The pinned blocks that a device's staged writes are being read from. Thread-safe.
class StagingBlocks {
 public:
  StagingBlocks() = default;
  StagingBlocks(const StagingBlocks&) = delete;
  StagingBlocks& operator=(const StagingBlocks&) = delete;
  /// Waits for the writes.
  ~StagingBlocks();

  /// A block from the engine's pool. It is empty if no memory can be pinned, or if the earlier
  /// writes are not coming to an end.
  [[nodiscard]] PinnedMemory take(const Engine& engine, std::size_t bytes);

  /// Keeps `block` out of the pool until `write`, which is flushed, has ended. Takes the reference.
  void keep_until(cl_event write, PinnedMemory block);

 private:
  struct InUse {
    cl_event write;
    PinnedMemory block;
  };

  std::mutex mutex_;
  std::list<InUse> in_use_;  ///< Oldest first.
};

}  // namespace clferry::accelerator
