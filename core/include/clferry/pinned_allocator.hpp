#pragma once

#include <clferry/engine.hpp>
#include <clferry/export.hpp>

#include <cstddef>
#include <limits>
#include <memory>
#include <new>
#include <type_traits>

namespace clferry {

namespace detail {

/// The part of `PinnedAllocator` that does not depend on the type.
class CLFERRY_API PinnedResource {
 public:
  explicit PinnedResource(const Engine& engine);
  // Declared so that a move copies: a moved-from allocator must still work.
  PinnedResource(const PinnedResource&) = default;
  PinnedResource& operator=(const PinnedResource&) = default;

  [[nodiscard]] void* allocate(std::size_t bytes) const;
  void deallocate(void* memory) const noexcept;
  bool operator==(const PinnedResource&) const = default;

 private:
  std::shared_ptr<Core> core_;
};

}  // namespace detail

/// A standard allocator over an engine's pinned pool, which it keeps alive:
/// `std::vector<float, PinnedAllocator<float>> values(n, PinnedAllocator<float>(engine))`.
template <class T>
class PinnedAllocator {
 public:
  using value_type = T;
  using propagate_on_container_move_assignment = std::true_type;
  using propagate_on_container_swap = std::true_type;

  explicit PinnedAllocator(const Engine& engine) : resource_(engine) {}

  template <class U>
  PinnedAllocator(const PinnedAllocator<U>& other) noexcept : resource_(other.resource_) {}

  [[nodiscard]] T* allocate(std::size_t count) {
    if (count > std::numeric_limits<std::size_t>::max() / sizeof(T)) {
      throw std::bad_array_new_length();
    }
    return static_cast<T*>(resource_.allocate(count * sizeof(T)));
  }

  void deallocate(T* memory, std::size_t /*count*/) noexcept { resource_.deallocate(memory); }

  template <class U>
  bool operator==(const PinnedAllocator<U>& other) const noexcept {
    return resource_ == other.resource_;
  }

 private:
  template <class U>
  friend class PinnedAllocator;
  detail::PinnedResource resource_;
};

}  // namespace clferry
