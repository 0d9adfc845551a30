#pragma once

#include <clferry/pinned_memory.hpp>

#include <cstddef>
#include <span>
#include <utility>

namespace clferry {

/// A `PinnedMemory` whose bytes may only be read, as `Engine::pin` gives for a const range.
class [[nodiscard]] ConstPinnedMemory {
 public:
  ConstPinnedMemory() noexcept = default;
  ConstPinnedMemory(PinnedMemory memory) noexcept : memory_(std::move(memory)) {}

  [[nodiscard]] std::span<const std::byte> bytes() const noexcept { return memory_.bytes(); }

  /// The same memory as whole values of `T`.
  template <class T>
  [[nodiscard]] std::span<const T> as() const noexcept {
    return memory_.as<const T>();
  }

  /// False for read-only pages too, since a driver may write what it pins.
  [[nodiscard]] bool is_pinned() const noexcept { return memory_.is_pinned(); }

 private:
  PinnedMemory memory_;
};

}  // namespace clferry
