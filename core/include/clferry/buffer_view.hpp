#pragma once

#include <clferry/export.hpp>
#include <clferry/mapping.hpp>

#include <cstddef>
#include <memory>

namespace clferry {

namespace detail {
struct Access;
struct BufferState;
}  // namespace detail

/// A run of bytes in a `Buffer`, at any offset, which keeps the buffer alive. It has no `native()`,
/// since a `cl_mem` would lose the offset.
class CLFERRY_API BufferView {
 public:
  BufferView() = default;

  /// In bytes.
  [[nodiscard]] std::size_t size() const noexcept { return state_ ? size_ : 0; }

  /// A part of this view. Throws if it does not fit.
  [[nodiscard]] BufferView slice(std::size_t offset_bytes, std::size_t bytes) const;

  /// Blocks until the host can use these bytes. It does not wait for work on the buffer: wait for
  /// that first. A buffer has one mapping at a time, or any number that only read.
  [[nodiscard]] Mapping map(MapAccess access = MapAccess::read_write) const;

 private:
  friend struct detail::Access;
  std::shared_ptr<detail::BufferState> state_;
  std::size_t offset_ = 0;
  std::size_t size_ = 0;
};

}  // namespace clferry
