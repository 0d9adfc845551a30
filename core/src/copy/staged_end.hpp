#pragma once

#include <cstddef>
#include <span>

namespace clferry::detail {

/// The host's end of a copy when that is not one box of memory, but a file or many scattered
/// pieces. The driver cannot reach it, so the copy threads move its bytes to or from staging
/// buffers. Positions count from the start of the copy. Every function may throw an `Error`.
class StagedEnd {
 public:
  StagedEnd() = default;
  StagedEnd(const StagedEnd&) = delete;
  virtual ~StagedEnd() = default;

  /// Called once, when the copy's turn has come and before any byte moves.
  virtual void open() {}

  /// These two run on several threads at once, each with bytes of its own.
  virtual void read(std::size_t position, std::span<std::byte> staging) const = 0;
  virtual void write(std::size_t position, std::span<const std::byte> staging) const = 0;
};

}  // namespace clferry::detail
