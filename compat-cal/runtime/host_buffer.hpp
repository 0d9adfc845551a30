#pragma once

#include "hazards.hpp"
#include "kernel_buffer.hpp"
#include "submission.hpp"

#include <clferry/engine.hpp>

#include <cstddef>
#include <span>

namespace clferry::cal {

/// A buffer over host memory, through which a device that shares the host's memory works in place.
/// Between launches it stays mapped, which is what makes the memory the host's; OpenCL promises
/// that the address stays the same. Its operations count as writes, since nothing else may touch
/// the memory while a kernel has it.
class HostBuffer {
 public:
  /// Nothing may be writing `memory`, and the first call must be `unmap_for_kernel`.
  HostBuffer(const Engine& engine, std::span<std::byte> memory);
  HostBuffer(const HostBuffer&) = delete;
  HostBuffer& operator=(const HostBuffer&) = delete;
  /// Its operations must have ended.
  ~HostBuffer();

  [[nodiscard]] const KernelBuffer& buffer() const { return buffer_; }

  /// False once a launch has failed, and left it unknown whether the buffer is mapped.
  [[nodiscard]] bool is_usable() const;

  /// Before and after a kernel; `hazards` are the memory's.
  void unmap_for_kernel(Submission& submission, Hazards& hazards);
  void map_for_host(Submission& submission, Hazards& hazards);

 private:
  [[nodiscard]] Event unmap(const WaitList& after) const;

  const Engine& engine_;
  std::span<std::byte> memory_;
  KernelBuffer buffer_;
  bool is_new_ = true;
  OperationPtr map_;  ///< Null while kernels have the buffer.
};

}  // namespace clferry::cal
