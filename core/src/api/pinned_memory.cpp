#include <clferry/pinned_allocator.hpp>
#include <clferry/pinned_memory.hpp>

#include "api/access.hpp"
#include "api/core.hpp"

#include <map>

namespace clferry {
namespace detail {
namespace {

PinnedMemory allocate_block(const std::shared_ptr<Core>& core, std::size_t bytes) {
  if (bytes == 0) return {};
  auto state = std::make_unique<PinnedState>(
      PinnedState{core, core->pinned->allocate(bytes, PinnedPool::Purpose::caller)});
  state->bytes = state->lease->bytes.first(bytes);
  return Access::make<PinnedMemory>(std::move(state));
}

PinnedMemory pin_in_place(const std::shared_ptr<Core>& core, std::span<std::byte> bytes,
                          bool is_const) {
  if (bytes.empty()) return {};
  if (bytes.data() == nullptr) reject("pin: the range starts at a null pointer");
  return Access::make<PinnedMemory>(
      std::make_unique<PinnedState>(PinnedState{core, core->pinned->pin(bytes, is_const), bytes}));
}

/// The blocks that allocators have handed out as bare pointers.
struct Allocations {
  std::mutex mutex;
  std::map<void*, PinnedMemory> blocks;
};

// Never destroyed: static containers free into it.
Allocations& allocations() {
  static auto* const instance = new Allocations;
  return *instance;
}

}  // namespace

PinnedResource::PinnedResource(const Engine& engine) : core_(Access::core(engine)) {}

void* PinnedResource::allocate(std::size_t bytes) const {
  process::require_driver();
  PinnedMemory block = allocate_block(core_, std::max<std::size_t>(bytes, 1));
  void* const memory = block.bytes().data();
  const std::lock_guard lock(allocations().mutex);
  allocations().blocks.emplace(memory, std::move(block));
  return memory;
}

void PinnedResource::deallocate(void* memory) const noexcept {
  if (process::driver_is_gone()) return;
  std::unique_lock lock(allocations().mutex);
  const auto block = allocations().blocks.extract(memory);
  lock.unlock();
}

}  // namespace detail

PinnedMemory Engine::allocate_pinned(std::size_t bytes) const {
  return detail::allocate_block(detail::Access::core(*this), bytes);
}

PinnedMemory Engine::pin_bytes(std::span<std::byte> bytes) const {
  return detail::pin_in_place(detail::Access::core(*this), bytes, /*is_const=*/false);
}

ConstPinnedMemory Engine::pin_bytes(std::span<const std::byte> bytes) const {
  return detail::pin_in_place(detail::Access::core(*this),
                              {const_cast<std::byte*>(bytes.data()), bytes.size()},
                              /*is_const=*/true);
}

PinnedMemory::PinnedMemory() noexcept = default;
PinnedMemory::PinnedMemory(PinnedMemory&&) noexcept = default;

PinnedMemory& PinnedMemory::operator=(PinnedMemory&& other) noexcept {
  PinnedMemory previous(std::move(other));
  state_.swap(previous.state_);
  return *this;
}

PinnedMemory::~PinnedMemory() { detail::process::GuardedDelete{}(state_.release()); }

std::span<std::byte> PinnedMemory::bytes() const noexcept {
  return state_ ? state_->bytes : std::span<std::byte>();
}

bool PinnedMemory::is_pinned() const noexcept {
  return state_ && state_->core->driver_memory.is_pinned(state_->lease);
}

}  // namespace clferry
