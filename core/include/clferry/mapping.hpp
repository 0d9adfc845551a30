#pragma once

#include <clferry/export.hpp>

#include <cstddef>
#include <memory>
#include <span>

namespace clferry {

namespace detail {
struct Access;
class MappingState;
}  // namespace detail

/// What the host will do with a mapped buffer.
enum class MapAccess {
  read,
  read_write,
  overwrite,  ///< Writes every byte; the old contents are not fetched.
};

/// A buffer's contents in the host's address space, until this is dropped. Meanwhile the engine
/// refuses the buffer in copies and launches, and it must not reach a kernel any other way.
class [[nodiscard]] CLFERRY_API Mapping {
 public:
  Mapping() noexcept;
  Mapping(Mapping&&) noexcept;
  Mapping& operator=(Mapping&&) noexcept;
  /// Unmaps, and logs a failure.
  ~Mapping();

  /// Empty once unmapped.
  [[nodiscard]] std::span<std::byte> bytes() const noexcept;

  /// The same memory as whole values of `T`.
  template <class T>
  [[nodiscard]] std::span<T> as() const noexcept {
    return {reinterpret_cast<T*>(bytes().data()), bytes().size() / sizeof(T)};
  }

  /// Unmaps now, and throws on failure. On return every queue sees what was written.
  void unmap();

 private:
  friend struct detail::Access;
  std::unique_ptr<detail::MappingState> state_;
};

}  // namespace clferry
