#pragma once

// Plain OpenCL with ownership, for the code that clferry is compared with.

#include <clferry/error.hpp>

#include <CL/cl.h>

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <type_traits>

namespace clferry::support {

/// Throws unless `status` is `CL_SUCCESS`.
inline void check(cl_int status, const char* call) {
  if (status != CL_SUCCESS) throw Error(ErrorCode::driver, std::string(call) + " failed", status);
}

struct Release {
  void operator()(cl_command_queue queue) const noexcept { clReleaseCommandQueue(queue); }
  void operator()(cl_context context) const noexcept { clReleaseContext(context); }
  void operator()(cl_event event) const noexcept { clReleaseEvent(event); }
  void operator()(cl_mem memory) const noexcept { clReleaseMemObject(memory); }
};

/// One reference to an OpenCL object.
template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

/// The same, for a callback that must be copyable.
template <class Handle>
using Shared = std::shared_ptr<std::remove_pointer_t<Handle>>;

inline Owned<cl_command_queue> create_queue(cl_context context, cl_device_id device,
                                            cl_command_queue_properties properties = 0) {
  cl_int status = CL_SUCCESS;
  Owned<cl_command_queue> queue(clCreateCommandQueue(context, device, properties, &status));
  check(status, "clCreateCommandQueue");
  return queue;
}

inline Owned<cl_mem> create_buffer(cl_context context, cl_mem_flags flags, std::size_t bytes) {
  cl_int status = CL_SUCCESS;
  Owned<cl_mem> buffer(clCreateBuffer(context, flags, bytes, nullptr, &status));
  check(status, "clCreateBuffer");
  return buffer;
}

template <class... Arguments>
void set_arguments(cl_kernel kernel, const Arguments&... arguments) {
  cl_uint index = 0;
  (check(clSetKernelArg(kernel, index++, sizeof arguments, &arguments), "clSetKernelArg"), ...);
}

/// OpenCL's idiom for pinned memory: a `CL_MEM_ALLOC_HOST_PTR` buffer that stays mapped, whose
/// pointer is given to reads and writes of other buffers. `queue` must outlive it.
class MappedHostBuffer {
 public:
  MappedHostBuffer(cl_context context, cl_command_queue queue, std::size_t bytes)
      : queue_(queue), buffer_(create_buffer(context, CL_MEM_ALLOC_HOST_PTR, bytes)) {
    cl_int status = CL_SUCCESS;
    void* memory = clEnqueueMapBuffer(queue, buffer_.get(), CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION,
                                      0, bytes, 0, nullptr, nullptr, &status);
    check(status, "clEnqueueMapBuffer");
    bytes_ = {static_cast<std::byte*>(memory), bytes};
  }

  MappedHostBuffer(const MappedHostBuffer&) = delete;
  MappedHostBuffer& operator=(const MappedHostBuffer&) = delete;

  ~MappedHostBuffer() {
    clEnqueueUnmapMemObject(queue_, buffer_.get(), bytes_.data(), 0, nullptr, nullptr);
    clFinish(queue_);
  }

  [[nodiscard]] std::span<std::byte> bytes() const noexcept { return bytes_; }

 private:
  cl_command_queue queue_;
  Owned<cl_mem> buffer_;
  std::span<std::byte> bytes_;
};

}  // namespace clferry::support
