#pragma once

#include "memory/driver_memory.hpp"
#include "memory/pinned_pool.hpp"
#include "memory/storage.hpp"

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>

namespace clferry::detail {

/// An engine's buffers: placements and their fallbacks, running out, and scratch buffers,
/// which are kept because making and freeing a buffer can cost more than filling it. Thread-safe.
class DeviceMemory {
 public:
  /// Returns to the cache when dropped.
  struct Scratch {
    std::shared_ptr<const cl::Memory> buffer;
    std::size_t bytes = 0;
  };

  DeviceMemory(const DriverMemory& driver, const Device& device, PinnedPool& pinned, Logger logger)
      : driver_(driver), device_(device), pinned_(pinned), logger_(logger) {}

  [[nodiscard]] std::shared_ptr<Storage> allocate(std::size_t bytes, Placement placement);
  [[nodiscard]] Scratch take_scratch(std::size_t bytes);

  /// Runs `create`, and again after freeing the caches if memory ran out; then it throws
  /// `ErrorCode::out_of_memory`, whichever status the driver prefers.
  [[nodiscard]] cl::Memory with_room_for(std::string_view what,
                                         const std::function<cl::Memory()>& create);

  /// Frees the kept scratch buffers and pinned blocks, and tells whether there were any.
  bool trim();

  [[nodiscard]] std::uint64_t fallbacks() const noexcept { return fallbacks_; }

 private:
  void keep(cl::Memory buffer, std::size_t bytes) noexcept;

  const DriverMemory& driver_;
  const Device& device_;
  PinnedPool& pinned_;
  const Logger logger_;
  std::atomic<std::uint64_t> fallbacks_ = 0;

  std::mutex mutex_;
  std::multimap<std::size_t, cl::Memory> idle_;
  std::size_t idle_bytes_ = 0;
};

}  // namespace clferry::detail
