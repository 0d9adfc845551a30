#pragma once

#include <clferry/buffer.hpp>

#include "base/logger.hpp"
#include "base/opencl.hpp"
#include "device/device.hpp"
#include "device/queues.hpp"
#include "memory/host_claim.hpp"

#include <boost/align/aligned_delete.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

namespace clferry::detail {

using Pages = std::unique_ptr<std::byte, boost::alignment::aligned_delete>;

/// Ordinary memory, page-aligned. Throws `ErrorCode::out_of_memory`.
[[nodiscard]] Pages allocate_pages(std::size_t bytes);

/// A range of a buffer, mapped until `unmap` or destruction.
class MappedRange {
 public:
  MappedRange(cl_command_queue queue, cl_mem buffer, cl_map_flags flags, std::size_t offset,
              std::size_t bytes, Logger logger);
  MappedRange(const MappedRange&) = delete;
  ~MappedRange();

  [[nodiscard]] std::span<std::byte> bytes() const noexcept { return bytes_; }

  /// Returns when every queue sees the writes.
  void unmap();

 private:
  void unmap_or_log() noexcept;

  cl_command_queue queue_;
  cl_mem buffer_;
  Logger logger_;
  std::span<std::byte> bytes_;
};

/// Names a part of one stream's input, which does not change before the stream has uploaded it.
struct InputPart {
  std::uint64_t stream = 0;  ///< Never the same for two streams.
  const std::byte* start = nullptr;
  std::size_t bytes = 0;

  bool operator==(const InputPart&) const = default;
};

/// Host memory that the device reaches without the driver copying it first.
struct PinnedBlock {
  std::span<std::byte> bytes;
  bool is_pinned = true;     ///< False for the ordinary pages that stand in when pinning fails.
  bool is_staging = false;   ///< Whether its last user was the engine rather than the caller.
  bool was_drained = false;  ///< Whether it last staged a download.
  /// What it has a copy of. Its holder sets this just before giving it back; lending clears it.
  mutable std::optional<InputPart> holds;
  // What keeps it so, in the reverse of the order of release.
  Pages pages;
  HostClaim claim;
  cl::Buffer buffer;
  std::unique_ptr<MappedRange> mapping;
};

/// Asks the driver for each kind of memory in the way that this device wants. Everything throws.
class DriverMemory {
 public:
  DriverMemory(cl_context context, const Device& device, const Queues& queues, Logger logger);

  /// Committed, since drivers otherwise put that off until the first use.
  [[nodiscard]] cl::Buffer create(std::size_t bytes, Placement placement) const;
  void commit(cl_mem memory) const;

  [[nodiscard]] cl::Buffer create_over(std::span<std::byte> host, cl_mem_flags access) const;

  [[nodiscard]] std::unique_ptr<PinnedBlock> allocate_pinned(std::size_t bytes) const;
  [[nodiscard]] std::unique_ptr<PinnedBlock> pin(std::span<std::byte> host) const;
  /// For memory that may be read-only, on which `pin` could crash. Slow.
  void require_pinnable(std::span<const std::byte> host) const;

 private:
  using CreateBufferNv = cl_mem(CL_API_CALL*)(cl_context, cl_mem_flags, cl_bitfield, std::size_t,
                                              void*, cl_int*);

  [[nodiscard]] cl::Buffer create_lazy(std::size_t bytes, Placement placement) const;

  cl_context context_;
  const Device& device_;
  const Queues& queues_;
  Logger logger_;
  CreateBufferNv create_buffer_nv_ = nullptr;
};

}  // namespace clferry::detail
