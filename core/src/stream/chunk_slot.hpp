#pragma once

#include "memory/host_claim.hpp"
#include "stream/resources.hpp"

#include <span>

namespace clferry::detail {

/// The memory of one port for one chunk in flight. It is kept from chunk to chunk, so a stream's
/// memory does not grow with its data.
class ChunkSlot {
 public:
  /// Pinned memory, or failing that ordinary, for a producer or a consumer. `bytes` never changes.
  [[nodiscard]] std::byte* host_memory(const StreamResources& resources, std::size_t bytes);

  /// Gives the chunk's part of the port a buffer: `host` itself if `in_place` allows and the device
  /// can, or else device memory of at least `capacity_bytes`. `host` is empty unless the part is
  /// one run of memory.
  void bind(const StreamResources& resources, std::span<std::byte> host, bool in_place,
            bool writable, std::size_t capacity_bytes);

  /// The slot's own staging buffer, of at least `bytes`, which never changes. Null if the engine
  /// cannot spare the memory; the copies then go through its ring.
  [[nodiscard]] StreamBuffer* staging(PinnedPool& pool, std::size_t bytes);
  /// The same, if the slot has one already.
  [[nodiscard]] StreamBuffer* staging() noexcept { return staging_.block ? &staging_ : nullptr; }

  /// Uses the buffer of another port, which has the same range.
  void share(const ChunkSlot& owner);

  /// For a consumer that gets only the first `bytes` of the chunk.
  void shorten(std::size_t bytes) noexcept { host_ = host_.first(bytes); }

  /// Ends the use in place, once the device is done.
  void unbind();

  [[nodiscard]] std::span<std::byte> host() const noexcept { return host_; }
  [[nodiscard]] cl_mem buffer() const noexcept { return buffer_; }
  [[nodiscard]] bool is_in_place() const noexcept { return is_in_place_; }

 private:
  std::span<std::byte> host_;
  cl_mem buffer_ = nullptr;
  bool is_in_place_ = false;

  PinnedLease block_;
  StreamBuffer staging_;
  bool asked_for_staging_ = false;
  DeviceMemory::Scratch device_;
  HostClaim claim_;
  cl::Buffer over_host_;
};

}  // namespace clferry::detail
