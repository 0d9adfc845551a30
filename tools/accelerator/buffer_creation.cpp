#include "buffer_creation.hpp"

#include "events.hpp"
#include "layer.hpp"
#include "polling.hpp"
#include "queues.hpp"

#include <clferry/detail/process.hpp>
#include <clferry/log.hpp>

#include <algorithm>
#include <optional>
#include <span>
#include <string>

namespace clferry::accelerator {
namespace {

constexpr cl_mem_flags kKernelAccess = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
constexpr cl_mem_flags kNoHostWrites = CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags kPlainCopyFlags =
    CL_MEM_COPY_HOST_PTR | kKernelAccess | kNoHostWrites | CL_MEM_HOST_WRITE_ONLY;

/// A buffer that the host may not write is filled through another buffer of at most this size.
constexpr std::size_t kScratchBytes = std::size_t{64} << 20;

void upload_contents(const Engine& engine, cl_mem memory, const BufferRequest& request) {
  const Buffer buffer = engine.wrap(memory);
  const std::span source(static_cast<const std::byte*>(request.host), request.bytes);
  if ((request.flags & kNoHostWrites) == 0) return engine.upload(buffer, source).wait();

  const Buffer scratch = engine.allocate(std::min(request.bytes, kScratchBytes));
  for (std::size_t offset = 0; offset < request.bytes; offset += kScratchBytes) {
    const std::size_t bytes = std::min(kScratchBytes, request.bytes - offset);
    const Event uploaded = engine.upload(scratch, source.subspan(offset, bytes));
    engine.copy(buffer.slice(offset, bytes), scratch.slice(0, bytes), {uploaded}).wait();
  }
}

/// Drivers differ in which flags they add and which a sub-buffer inherits. So the driver is asked
/// about a buffer of one byte that is made as the program wanted.
std::optional<cl_mem_flags> drivers_flags(cl_context context, const UploadedBuffer& uploaded) {
  char byte = 0;
  cl_mem buffer = next.clCreateBuffer(context, uploaded.buffer_flags, 1, &byte, nullptr);
  if (buffer == nullptr) return std::nullopt;
  const cl_buffer_region all = {0, 1};
  cl_mem asked = uploaded.parent == nullptr
                     ? buffer
                     : next.clCreateSubBuffer(buffer, uploaded.child_flags,
                                              CL_BUFFER_CREATE_TYPE_REGION, &all, nullptr);
  std::optional<cl_mem_flags> flags;
  if (asked != nullptr) flags = query<cl_mem_flags>(next.clGetMemObjectInfo, asked, CL_MEM_FLAGS);
  if (asked != nullptr && asked != buffer) next.clReleaseMemObject(asked);
  next.clReleaseMemObject(buffer);
  return flags;
}

}  // namespace

std::pair<cl_mem, Decision> create_and_upload(const BufferRequest& request,
                                              const CreateBuffer& create) {
  if ((request.flags & CL_MEM_COPY_HOST_PTR) == 0) return {nullptr, Decision::unsupported};
  if (request.bytes < least_bytes) return {nullptr, Decision::too_small};
  if ((request.flags & CL_MEM_ALLOC_HOST_PTR) != 0) return {nullptr, Decision::pinned};
  const std::shared_ptr<Engines> engines = find_engines(request.context);
  // With several devices, the layer cannot know which of them will use the buffer.
  if ((request.flags & ~kPlainCopyFlags) != 0 || request.host == nullptr || !engines ||
      in_callback() || detail::process::exit_has_begun() ||
      query<cl_uint>(next.clGetContextInfo, request.context, CL_CONTEXT_NUM_DEVICES) != 1) {
    return {nullptr, Decision::unsafe};
  }
  const Clock::time_point start = Clock::now();
  const DeviceEngine device = engines->for_device(
      query<cl_device_id>(next.clGetContextInfo, request.context, CL_CONTEXT_DEVICES));
  if (device.decision != Decision::taken_over) return {nullptr, device.decision};

  cl_mem buffer = create(request.flags & ~cl_mem_flags{CL_MEM_COPY_HOST_PTR}, nullptr, nullptr);
  if (buffer == nullptr) return {nullptr, Decision::unsafe};
  try {
    upload_contents(*device.engine, buffer, request);
  } catch (const std::exception& error) {
    // The device may be full, where the driver would keep the bytes on the host for now.
    log(LogLevel::info, std::string("a new buffer goes to the driver: ") + error.what());
    next.clReleaseMemObject(buffer);
    return {nullptr, Decision::unsafe};
  }
  UploadedBuffers::instance().add(buffer,
                                  std::make_shared<UploadedBuffer>(request.flags, nullptr, 0));
  Counter& counter = counters().at(Method::creation, Decision::taken_over, Direction::to_device);
  counter.count(request.bytes);
  counter.add_time(request.bytes, Clock::now() - start);
  return {buffer, Decision::taken_over};
}

UploadedBuffer::~UploadedBuffer() {
  if (parent != nullptr) UploadedBuffers::instance().release(parent);
}

void record_child_of_uploaded_buffer(cl_mem child, cl_mem_flags flags, cl_mem parent) {
  UploadedBuffers& buffers = UploadedBuffers::instance();
  const std::shared_ptr<UploadedBuffer> uploaded = buffers.find(parent);
  if (!uploaded) return;
  buffers.retain(parent);
  buffers.add(child, std::make_shared<UploadedBuffer>(uploaded->buffer_flags, parent, flags));
}

cl_int CL_API_CALL get_memory_info(cl_mem memory, cl_mem_info name, std::size_t room, void* out,
                                   std::size_t* bytes_out) {
  const cl_int status = next.clGetMemObjectInfo(memory, name, room, out, bytes_out);
  if (status != CL_SUCCESS || name != CL_MEM_FLAGS || out == nullptr) return status;
  const std::shared_ptr<UploadedBuffer> uploaded = UploadedBuffers::instance().find(memory);
  if (!uploaded) return status;
  const std::optional<cl_mem_flags> flags =
      drivers_flags(query<cl_context>(next.clGetMemObjectInfo, memory, CL_MEM_CONTEXT), *uploaded);
  return flags ? answer(&*flags, sizeof *flags, room, out, bytes_out) : status;
}

}  // namespace clferry::accelerator
