#include "shared_kernel.hpp"

namespace clferry::cal {

cl_int SharedKernel::enqueue(cl_command_queue queue, const il::Range& range,
                             std::span<const il::Argument> arguments, BoundBuffers buffers,
                             cl_event* event) {
  const std::lock_guard lock(mutex_);
  values_.resize(arguments.size());
  for (cl_uint index = 0; index < arguments.size(); ++index) {
    const cl_int status = set_argument(index, arguments[index], buffers);
    if (status != CL_SUCCESS) return status;
  }
  const bool has_offset = range.offset != decltype(range.offset){};
  return clEnqueueNDRangeKernel(
      queue, handle_, 3, has_offset ? range.offset.data() : nullptr, range.global_size.data(),
      range.local_size[0] != 0 ? range.local_size.data() : nullptr, 0, nullptr, event);
}

cl_int SharedKernel::set_argument(cl_uint index, const il::Argument& argument,
                                  BoundBuffers buffers) {
  const KernelBuffer* const buffer = argument.buffer ? buffers[*argument.buffer] : nullptr;
  const ArgumentValue wanted{buffer != nullptr ? buffer->serial() : 0, argument.value};
  if (values_[index] == wanted) return CL_SUCCESS;

  cl_mem memory = buffer != nullptr ? buffer->native() : nullptr;
  const cl_int status = argument.buffer
                            ? clSetKernelArg(handle_, index, sizeof memory, &memory)
                            : clSetKernelArg(handle_, index, argument.size, argument.value.data());
  values_[index] = status == CL_SUCCESS ? std::optional(wanted) : std::nullopt;
  return status;
}

}  // namespace clferry::cal
