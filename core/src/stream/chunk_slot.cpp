#include "stream/chunk_slot.hpp"

#include "api/core.hpp"

namespace clferry::detail {

std::byte* ChunkSlot::host_memory(Core& core, std::size_t bytes) {
  if (!block_) block_ = core.pinned.allocate_stream_slot(bytes);
  return block_->bytes.data();
}

void ChunkSlot::bind(Core& core, std::span<std::byte> host, bool in_place, bool writable,
                     std::size_t capacity_bytes) {
  host_ = host;
  if (in_place &&
      core.device.in_place->admits(reinterpret_cast<std::uintptr_t>(host.data()), host.size())) {
    claim_ = try_claim(host);
  }
  is_in_place_ = claim_ != nullptr;
  if (is_in_place_) {
    over_host_ =
        core.driver_memory.create_over(host, writable ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY);
    buffer_ = over_host_();
    return;
  }
  if (device_.bytes < capacity_bytes) {
    device_ = {};
    device_ = core.device_memory.take_scratch(capacity_bytes);
  }
  buffer_ = device_.buffer->get();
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
