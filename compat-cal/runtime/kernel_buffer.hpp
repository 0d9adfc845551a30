#pragma once

#include <clferry/buffer.hpp>

#include <atomic>
#include <cstdint>
#include <utility>

namespace clferry::cal {

/// A buffer that can be told from every other, even from a freed one whose `cl_mem` the driver has
/// given to it.
class KernelBuffer : public Buffer {
 public:
  KernelBuffer() = default;
  explicit KernelBuffer(Buffer buffer) : Buffer(std::move(buffer)), serial_(++latest_serial_) {}

  /// The same for copies; 0 if there is no buffer.
  [[nodiscard]] std::uint64_t serial() const { return serial_; }

 private:
  static inline std::atomic<std::uint64_t> latest_serial_ = 0;
  std::uint64_t serial_ = 0;
};

}  // namespace clferry::cal
