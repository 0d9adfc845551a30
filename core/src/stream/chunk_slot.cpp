#include "stream/chunk_slot.hpp"

namespace clferry::detail {

std::byte* ChunkSlot::host_memory(const StreamResources& resources, std::size_t bytes) {
  if (!block_) block_ = resources.pinned.allocate(bytes, PinnedPool::Purpose::staging);
  return block_->bytes.data();
}

void ChunkSlot::bind(const StreamResources& resources, std::span<std::byte> host, bool in_place,
                     bool writable, std::size_t capacity_bytes) {
  host_ = host;
  if (in_place && resources.device.in_place->admits(reinterpret_cast<std::uintptr_t>(host.data()),
                                                    host.size())) {
    claim_ = try_claim(host);
  }
  if (claim_) {
    try {
      // Intel's driver takes read-only pages only if the host may not write them either.
      over_host_ = resources.pinned.driver().create_over(
          host, writable ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY);
    } catch (const Error&) {
      claim_.reset();  // A driver may be unable to lock these pages. A copy still works.
    }
  }
  is_in_place_ = claim_ != nullptr;
  if (is_in_place_) {
    buffer_ = over_host_();
    return;
  }
  if (device_.bytes < capacity_bytes) {
    device_ = {};
    device_ = resources.device_memory.take_scratch(capacity_bytes);
  }
  buffer_ = device_.buffer->get();
}

StreamBuffer* ChunkSlot::staging(PinnedPool& pool, std::size_t bytes) {
  // Half of a tight cap is left to other copies, which may be those of the stream's callbacks.
  const std::size_t budget = std::min(tuning::kStreamStagingBytes, pool.limit_bytes() / 2);
  if (std::exchange(asked_for_staging_, true) || pool.staging_bytes().used + bytes > budget)
    return staging();
  try {
    staging_.block = pool.reuse_staging(bytes);
    if (!staging_.block) staging_.block = pool.pin_staging(bytes);
  } catch (const Error&) {
    // The ring counts the fallback, if it gets no memory either.
  }
  return staging();
}

void ChunkSlot::share(const ChunkSlot& owner) {
  host_ = owner.host_;
  buffer_ = owner.buffer_;
  is_in_place_ = owner.is_in_place_;
}

void ChunkSlot::unbind() {
  over_host_ = cl::Buffer();
  claim_.reset();
}

}  // namespace clferry::detail
