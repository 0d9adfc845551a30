#include "memory/driver_memory.hpp"

#include <clferry/aligned_allocator.hpp>
#include <clferry/size.hpp>

#include "base/thread.hpp"
#include "device/command.hpp"

#include <boost/align/aligned_alloc.hpp>

#include <array>

namespace clferry::detail {
namespace {

constexpr cl_bitfield kLocationHostNv = 1;  // CL_MEM_LOCATION_HOST_NV

cl_int write_first_element(cl_command_queue queue, cl_mem memory, cl_event* event) {
  static constexpr cl_uint4 kWidestPixel = {};
  if (query<cl_mem_object_type>(clGetMemObjectInfo, memory, CL_MEM_TYPE, "asking about memory") ==
      CL_MEM_OBJECT_BUFFER) {
    return clEnqueueWriteBuffer(queue, memory, CL_FALSE, 0, 1, &kWidestPixel, 0, nullptr, event);
  }
  static constexpr std::array<std::size_t, 3> kOrigin = {};
  static constexpr std::array<std::size_t, 3> kRegion = {1, 1, 1};
  return clEnqueueWriteImage(queue, memory, CL_FALSE, kOrigin.data(), kRegion.data(), 0, 0,
                             &kWidestPixel, 0, nullptr, event);
}

}  // namespace

Pages allocate_pages(std::size_t bytes) {
  Pages pages;
  // With overcommit, an impossible size could succeed here and kill the process later.
  if (bytes <= system::usable_memory_bytes()) {
    pages.reset(
        static_cast<std::byte*>(boost::alignment::aligned_alloc(kZeroCopyAlignmentBytes, bytes)));
  }
  if (!pages) {
    throw Error(ErrorCode::out_of_memory,
                fmt::format("the host cannot spare {}", format_size(bytes)));
  }
  return pages;
}

std::unique_ptr<PinnedBlock> ordinary_block(std::size_t bytes) {
  auto block = std::make_unique<PinnedBlock>();
  block->pages = allocate_pages(bytes);
  block->bytes = {block->pages.get(), bytes};
  return block;
}

MappedRange::MappedRange(cl_command_queue queue, cl_mem buffer, cl_map_flags flags,
                         std::size_t offset, std::size_t bytes, Logger logger)
    : queue_(queue), buffer_(buffer), logger_(logger) {
  Command map = Command::issue(queue, "mapping a buffer", [&](cl_event* event) {
    cl_int status = CL_SUCCESS;
    void* const data = clEnqueueMapBuffer(queue, buffer, CL_FALSE, flags, offset, bytes, 0, nullptr,
                                          event, &status);
    if (status == CL_SUCCESS) bytes_ = {static_cast<std::byte*>(data), bytes};
    return status;
  });
  try {
    map.finish(logger_);
  } catch (const Error&) {
    unmap_or_log();
    throw;
  }
}

MappedRange::~MappedRange() { unmap_or_log(); }

void MappedRange::unmap() {
  if (bytes_.empty()) return;
  Command unmap = Command::issue(queue_, "unmapping a buffer", [&](cl_event* event) {
    return clEnqueueUnmapMemObject(queue_, buffer_, bytes_.data(), 0, nullptr, event);
  });
  bytes_ = {};
  unmap.finish(logger_);
}

void MappedRange::unmap_or_log() noexcept {
  // A buffer that stays mapped is lost, so a refusal earns a second try.
  for (int attempt = 0; attempt < 2; ++attempt) {
    try {
      unmap();
    } catch (const std::exception& error) {
      logger_.write(LogLevel::error, error.what());
    }
  }
}

DriverMemory::DriverMemory(cl_context context, const Device& device, const Queues& queues,
                           system::CpuSet nearby_cpus, Logger logger)
    : context_(context),
      device_(device),
      queues_(queues),
      nearby_cpus_(std::move(nearby_cpus)),
      logger_(logger) {
  if (device.quirks.host_memory_by_nv_extension) {
    create_buffer_nv_ = reinterpret_cast<CreateBufferNv>(
        clGetExtensionFunctionAddressForPlatform(device.platform, "clCreateBufferNV"));
  }
}

cl::Buffer DriverMemory::create_lazy(std::size_t bytes, Placement placement) const {
  if (bytes > device_.info.max_allocation_bytes) {
    throw Error(ErrorCode::out_of_memory,
                fmt::format("a buffer of {} bytes ({}) is past the limit of {} bytes ({}) for one "
                            "buffer on {}; use several, or Engine::stream, which takes any size",
                            bytes, format_size(bytes), device_.info.max_allocation_bytes,
                            format_size(device_.info.max_allocation_bytes), device_.info.name),
                CL_INVALID_BUFFER_SIZE);
  }
  cl_mem_flags flags = CL_MEM_READ_WRITE;
  cl_int status = CL_SUCCESS;
  cl::Buffer buffer;
  if (placement == Placement::host && create_buffer_nv_ != nullptr) {
    buffer =
        cl::Buffer(create_buffer_nv_(context_, flags, kLocationHostNv, bytes, nullptr, &status));
  } else {
    if (placement == Placement::host) flags |= device_.quirks.host_flags;
    if (placement == Placement::device_mappable) flags |= device_.quirks.mappable_flags;
    buffer = cl::Buffer(clCreateBuffer(context_, flags, bytes, nullptr, &status));
  }
  check(status, "creating a buffer");
  return buffer;
}

cl::Buffer DriverMemory::create(std::size_t bytes, Placement placement) const {
  cl::Buffer buffer = create_lazy(bytes, placement);
  if (placement == Placement::host) {
    MappedRange(queues_[QueueRole::small], buffer(), CL_MAP_WRITE_INVALIDATE_REGION, 0, bytes,
                logger_)
        .unmap();
  } else {
    commit(buffer());
  }
  return buffer;
}

void DriverMemory::commit(cl_mem memory) const {
  cl_command_queue queue = queues_[QueueRole::small];
  Command::issue(queue, "committing device memory", [&](cl_event* event) {
    if (device_.quirks.migration_keeps_list) return write_first_element(queue, memory, event);
    return clEnqueueMigrateMemObjects(queue, 1, &memory, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0,
                                      nullptr, event);
  }).finish(logger_);
}

cl::Buffer DriverMemory::create_over(std::span<std::byte> host, cl_mem_flags access) const {
  cl_int status = CL_SUCCESS;
  cl::Buffer buffer(
      clCreateBuffer(context_, access | CL_MEM_USE_HOST_PTR, host.size(), host.data(), &status));
  check(status, "creating a buffer over host memory");
  return buffer;
}

void DriverMemory::map(PinnedBlock& block, QueueRole role, cl_map_flags flags,
                       std::size_t bytes) const {
  block.queue =
      retained<cl::CommandQueue>(clRetainCommandQueue, queues_[role], "retaining a queue");
  block.mapping =
      std::make_unique<MappedRange>(block.queue(), block.buffer(), flags, 0, bytes, logger_);
}

std::unique_ptr<PinnedBlock> DriverMemory::allocate_pinned(std::size_t bytes) const {
  const ScopedAffinity on_device_node(nearby_cpus_);
  // Where memory is shared, plain pages serve as well as a mapped buffer on most drivers.
  const bool needs_no_buffer =
      device_.quirks.cannot_pin || (device_.in_place && !device_.quirks.locks_unmapped_pages);
  auto block = needs_no_buffer ? ordinary_block(bytes) : std::make_unique<PinnedBlock>();
  block->platform = device_.platform;
  if (needs_no_buffer) return block;
  // GPU drivers map whole pages. Where one does not, a second try leaves room to align the block.
  for (const std::size_t slack : {std::size_t{0}, kZeroCopyAlignmentBytes}) {
    block->mapping.reset();
    block->buffer = create_lazy(bytes + slack, Placement::host);
    map(*block, QueueRole::small, CL_MAP_WRITE_INVALIDATE_REGION, bytes + slack);
    void* start = block->mapping->bytes().data();
    std::size_t room = bytes + slack;
    if (std::align(kZeroCopyAlignmentBytes, bytes, start, room) == nullptr) continue;
    block->bytes = {static_cast<std::byte*>(start), bytes};
    break;
  }
  return block;
}

void DriverMemory::require_pinnable(std::span<const std::byte> host) const {
  // The map that pins may copy the device's view of the memory back into it.
  if (!device_.in_place && !system::is_writable(host)) reject("its pages are read-only");
}

std::unique_ptr<PinnedBlock> DriverMemory::pin(std::span<std::byte> host) const {
  auto block = std::make_unique<PinnedBlock>();
  block->bytes = host;
  block->platform = device_.platform;
  if (device_.in_place || device_.quirks.cannot_pin) return block;
  block->claim = try_claim(host);
  if (!block->claim) reject("a part of the memory is pinned already");
  block->buffer = create_over(host, CL_MEM_READ_WRITE);
  map(*block, QueueRole::device, CL_MAP_READ | CL_MAP_WRITE, host.size());
  return block;
}

}  // namespace clferry::detail
