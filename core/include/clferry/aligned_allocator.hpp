#pragma once

#include <cstddef>
#include <limits>
#include <new>

namespace clferry {

/// The alignment at which every known shared-memory device uses host memory in place.
inline constexpr std::size_t kZeroCopyAlignmentBytes = 4096;

/// A standard allocator of ordinary memory, aligned and padded to whole pages, so that a stream on
/// a shared-memory device has no head to copy.
template <class T>
struct AlignedAllocator {
  using value_type = T;

  AlignedAllocator() = default;

  template <class U>
  AlignedAllocator(const AlignedAllocator<U>& /*other*/) noexcept {}

  [[nodiscard]] T* allocate(std::size_t count) {
    constexpr std::size_t kSlack = kZeroCopyAlignmentBytes - 1;
    if (count > (std::numeric_limits<std::size_t>::max() - kSlack) / sizeof(T)) {
      throw std::bad_array_new_length();
    }
    return static_cast<T*>(::operator new ((count * sizeof(T) + kSlack) & ~kSlack,
                                           std::align_val_t{kZeroCopyAlignmentBytes}));
  }

  void deallocate(T* memory, std::size_t /*count*/) noexcept {
    ::operator delete (memory, std::align_val_t{kZeroCopyAlignmentBytes});
  }

  template <class U>
  bool operator==(const AlignedAllocator<U>& /*other*/) const noexcept {
    return true;
  }
};

}  // namespace clferry
