#pragma once

#include <clferry/export.hpp>

#include <cstddef>
#include <memory>
#include <span>

namespace clferry {

namespace detail {
struct Access;
struct PinnedState;
}  // namespace detail

/// Host memory that copies recognise by address and send straight to DMA: a page-aligned block of
/// the pool, or the caller's own memory pinned in place. Movable, and may outlive its `Engine`.
/// A block dropped while a copy uses it returns to the pool when that copy ends.
class [[nodiscard]] CLFERRY_API PinnedMemory {
 public:
  PinnedMemory() noexcept;
  PinnedMemory(PinnedMemory&&) noexcept;
  PinnedMemory& operator=(PinnedMemory&&) noexcept;
  ~PinnedMemory();

  [[nodiscard]] std::span<std::byte> bytes() const noexcept;

  /// The same memory as whole values of `T`.
  template <class T>
  [[nodiscard]] std::span<T> as() const noexcept {
    return {reinterpret_cast<T*>(bytes().data()), bytes().size() / sizeof(T)};
  }

  /// False if the driver cannot pin, or it or the cap refused; the memory then works as ordinary
  /// memory does.
  [[nodiscard]] bool is_pinned() const noexcept;

 private:
  friend struct detail::Access;
  std::unique_ptr<detail::PinnedState> state_;
};

}  // namespace clferry
