#pragma once

#include "copy/data_file.hpp"
#include "copy/planned_copy.hpp"
#include "memory/driver_memory.hpp"

#include <cstdint>
#include <functional>
#include <memory>
#include <span>

namespace clferry::detail {

/// An input or an output of a stream: a range of memory, a file, or one of the two callbacks.
struct Port {
  bool is_output = false;
  std::size_t element_bytes = 1;

  /// From the lowest element to the highest. Never written if the port is an input.
  std::span<std::byte> range = {};
  /// From one element to the next, if they are rows with gaps or bottom-up. Otherwise zero.
  std::ptrdiff_t pitch_bytes = 0;
  /// Keeps a range of pinned memory from being reused.
  PinnedLease pinned = {};

  std::shared_ptr<DataFile> file = {};
  std::uint64_t file_offset = 0;

  std::function<std::size_t(std::span<std::byte>)> fill = {};
  std::function<void(std::span<const std::byte>)> drain = {};

  /// An output of which the kernels fill only a part of each chunk, and say how much.
  bool is_counted = false;
  std::size_t* written_elements = nullptr;  ///< The caller's, if it wants to know.

  [[nodiscard]] bool is_callback() const { return fill || drain; }

  /// The elements of its range.
  [[nodiscard]] std::size_t length() const;
  /// Where element `index` of its range starts.
  [[nodiscard]] std::byte* element(std::size_t index) const;

  /// The copy of `count` elements from `first` on, which lie side by side in `buffer`. A callback's
  /// are at `slot`.
  [[nodiscard]] CopyRequest copy(std::size_t first, std::size_t count, cl_mem buffer,
                                 std::byte* slot) const;
};

}  // namespace clferry::detail
