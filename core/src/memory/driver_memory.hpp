#pragma once

#include <clferry/buffer.hpp>

#include "base/logger.hpp"
#include "base/opencl.hpp"
#include "base/system.hpp"
#include "device/device.hpp"
#include "device/queues.hpp"
#include "memory/host_claim.hpp"

#include <boost/align/aligned_delete.hpp>

#include <memory>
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

/// Host memory that the device reaches without the driver copying it first. A block needs nothing
/// of its engine, since another engine's copy may be the last to let go of it.
struct PinnedBlock {
  std::span<std::byte> bytes;
  /// The driver that can use it so. Null for the ordinary pages that stand in when pinning fails.
  cl_platform_id platform = nullptr;
  // What keeps it so, in the reverse of the order of release.
  cl::CommandQueue queue;
  Pages pages;
  HostClaim claim;
  cl::Buffer buffer;
  std::unique_ptr<MappedRange> mapping;
};

/// A block of plain pages, which no driver knows. Throws `ErrorCode::out_of_memory`.
[[nodiscard]] std::unique_ptr<PinnedBlock> ordinary_block(std::size_t bytes);

/// A block in use. Every copy holds one for its memory, so no block is reused under the device.
using PinnedLease = std::shared_ptr<const PinnedBlock>;

/// Asks the driver for each kind of memory in the way that this device wants. Everything throws.
class DriverMemory {
 public:
  /// Pinned memory comes from the NUMA node of `nearby_cpus`, unless that set is empty.
  DriverMemory(cl_context context, const Device& device, const Queues& queues,
               system::CpuSet nearby_cpus, Logger logger);

  /// Whether this device's driver treats `block`, which may be null or another engine's, as pinned.
  [[nodiscard]] bool is_pinned(const PinnedLease& block) const noexcept {
    return block && block->platform == device_.platform && (block->mapping || device_.in_place);
  }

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
  void map(PinnedBlock& block, QueueRole role, cl_map_flags flags, std::size_t bytes) const;

  cl_context context_;
  const Device& device_;
  const Queues& queues_;
  const system::CpuSet nearby_cpus_;
  Logger logger_;
  CreateBufferNv create_buffer_nv_ = nullptr;
};

}  // namespace clferry::detail
