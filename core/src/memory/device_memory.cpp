#include "memory/device_memory.hpp"

#include <clferry/size.hpp>

#include "plan/copy_plan.hpp"
#include "plan/tuning.hpp"

#include <algorithm>

namespace clferry::detail {
namespace {

bool ran_out(const Error& error) {
  return error.status() == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
         error.status() == CL_OUT_OF_RESOURCES || error.status() == CL_OUT_OF_HOST_MEMORY;
}

}  // namespace

cl::Memory DeviceMemory::with_room_for(std::string_view what,
                                       const std::function<cl::Memory()>& create) {
  for (bool first_try = true;; first_try = false) {
    try {
      return create();
    } catch (const Error& error) {
      if (!ran_out(error)) throw;
      if (first_try && trim()) continue;
      throw Error(
          ErrorCode::out_of_memory,
          fmt::format(
              "{} has no room left for {} in its {}; free other buffers, or work on less at a time",
              device_.info.name, what, format_size(device_.info.memory_bytes)),
          error.status());
    }
  }
}

std::shared_ptr<Storage> DeviceMemory::allocate(std::size_t bytes, Placement placement) {
  if (bytes == 0) return std::make_shared<Storage>(cl::Memory(), placement);
  const auto create = [&](Placement where) {
    return std::make_shared<Storage>(
        with_room_for(format_size(bytes), [&] { return driver_.create(bytes, where); }), where,
        bytes);
  };
  if (placement != Placement::device_mappable) return create(placement);

  std::string cause = "only AMD's drivers have it";
  if (device_.quirks.mappable_flags != 0) {
    try {
      return create(placement);
    } catch (const Error& error) {
      cause = error.what();  // The part of device memory that the host sees is often small.
    }
  }
  auto storage = create(Placement::device);
  ++fallbacks_;
  logger_.write(
      LogLevel::info,
      fmt::format("Placement::device_mappable falls back to Placement::device: {}", cause));
  return storage;
}

DeviceMemory::Scratch DeviceMemory::take_scratch(std::size_t bytes) {
  std::size_t capacity =
      std::max(bytes, std::min(size_class(bytes), device_.info.max_allocation_bytes));
  cl::Memory memory;
  if (const std::lock_guard lock(mutex_); const auto kept = idle_.extract(capacity)) {
    memory = std::move(kept.mapped());
    idle_bytes_ -= capacity;
  }
  if (memory() == nullptr) {
    memory = with_room_for(format_size(capacity),
                           [&] { return driver_.create(capacity, Placement::device); });
  }
  return {{new cl::Memory(std::move(memory)),
           [this, capacity](cl::Memory* used) {
             keep(std::move(*used), capacity);
             delete used;
           }},
          capacity};
}

void DeviceMemory::keep(cl::Memory buffer, std::size_t bytes) noexcept {
  decltype(idle_) stale;  // Freed after the lock is released.
  const auto limit =
      std::min<std::uint64_t>(tuning::kScratchKeptBytes, device_.info.memory_bytes / 4);
  if (bytes > limit) return;
  const std::lock_guard lock(mutex_);
  if (idle_bytes_ + bytes > limit) {
    stale.swap(idle_);
    idle_bytes_ = 0;
  }
  idle_.emplace(bytes, std::move(buffer));
  idle_bytes_ += bytes;
}

bool DeviceMemory::trim() {
  decltype(idle_) stale;
  {
    const std::lock_guard lock(mutex_);
    stale.swap(idle_);
    idle_bytes_ = 0;
  }
  const bool had_pinned = pinned_.trim();
  return had_pinned || !stale.empty();
}

}  // namespace clferry::detail
