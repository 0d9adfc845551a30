#pragma once

// Takes over clCreateBuffer with CL_MEM_COPY_HOST_PTR. A driver first copies the bytes into fresh
// host memory, and sends them when the buffer is first used. The layer creates the buffer without
// that flag, has the engine upload into it, and reports the flag as if it had been given.

#include "counters.hpp"
#include "registry.hpp"

#include <CL/cl.h>

#include <cstddef>
#include <functional>
#include <utility>

namespace clferry::accelerator {

struct BufferRequest {
  cl_context context;
  cl_mem_flags flags;
  std::size_t bytes;
  void* host;
};

/// The program's call to the driver, with these flags and this host pointer.
using CreateBuffer = std::function<cl_mem(cl_mem_flags flags, void* host, cl_int* status)>;

/// The filled buffer; or null, and the reason why the call must be passed on.
[[nodiscard]] std::pair<cl_mem, Decision> create_and_upload(const BufferRequest& request,
                                                            const CreateBuffer& create);

/// A buffer from `create_and_upload`, or a sub-buffer or image that lies in one.
struct UploadedBuffer {
  UploadedBuffer(cl_mem_flags of_buffer, cl_mem parent_buffer, cl_mem_flags of_child)
      : buffer_flags(of_buffer), parent(parent_buffer), child_flags(of_child) {}
  UploadedBuffer(const UploadedBuffer&) = delete;
  UploadedBuffer& operator=(const UploadedBuffer&) = delete;
  ~UploadedBuffer();

  /// As the program gave them.
  cl_mem_flags buffer_flags;
  /// Null for the buffer itself. Its entry is retained, because the program can still ask for it.
  cl_mem parent;
  cl_mem_flags child_flags;
};

using UploadedBuffers = Registry<cl_mem, UploadedBuffer>;

/// Does nothing unless `parent` is among the `UploadedBuffers`.
void record_child_of_uploaded_buffer(cl_mem child, cl_mem_flags flags, cl_mem parent);

/// The hook for clGetMemObjectInfo.
cl_int CL_API_CALL get_memory_info(cl_mem memory, cl_mem_info name, std::size_t room, void* out,
                                   std::size_t* bytes_out);

}  // namespace clferry::accelerator
