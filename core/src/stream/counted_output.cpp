#include "stream/counted_output.hpp"

#include "compute/fill.hpp"

#include <array>
#include <cstring>

namespace clferry::detail {

cl_mem CountedOutput::reset(std::size_t position, ComputeBatch& batch) {
  Counter& slot = counter(position);
  if (!slot.on_device.buffer) {
    slot.on_host = resources_.pinned.allocate(sizeof(cl_uint), PinnedPool::Purpose::staging);
    slot.on_device = resources_.device_memory.take_scratch(sizeof(cl_uint));
  }
  constexpr std::array<std::byte, sizeof(cl_uint)> kZero = {};
  enqueue_fill(batch, slot.on_device.buffer->get(), 0, kZero.size(), kZero, /*is_traced=*/false);
  return slot.on_device.buffer->get();
}

std::shared_ptr<Operation> CountedOutput::fetch(std::size_t position, Prerequisites after) {
  const Counter& slot = counter(position);
  return resources_.copier.prepare(
      {.shape = linear_copy(Direction::download, slot.on_host->bytes.data(),
                            slot.on_device.buffer->get(), 0, sizeof(cl_uint)),
       .role = {.is_pipelined = true, .chunk = position}},
      std::move(after));
}

CountedOutput::Place CountedOutput::append(std::size_t position, std::size_t most) {
  cl_uint count = 0;
  std::memcpy(&count, counter(position).on_host->bytes.data(), sizeof count);
  if (count > most)
    reject("stream: the counter of {} is {} after a chunk of only {} elements", name_, count, most);
  if (!port_.file && !port_.is_callback() && count > port_.length() - written_) {
    reject("stream: {} has room for {} elements, but the kernels have kept {} already", name_,
           port_.length(), written_ + count);
  }
  if (port_.written_elements != nullptr) *port_.written_elements = written_ + count;
  return {std::exchange(written_, written_ + count), count};
}

}  // namespace clferry::detail
