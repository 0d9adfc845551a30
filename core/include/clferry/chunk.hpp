#pragma once

#include <clferry/buffer.hpp>
#include <clferry/cl_header.hpp>
#include <clferry/export.hpp>
#include <clferry/kernel.hpp>
#include <clferry/nd_range.hpp>

#include <cstddef>
#include <initializer_list>
#include <span>
#include <type_traits>

namespace clferry {

/// The argument of a launch for a `local` pointer.
struct LocalMemory {
  std::size_t bytes = 0;
};

namespace detail {

struct Access;
class LaunchRecord;

/// A host pointer is never a kernel argument, though OpenCL's handles are pointers too.
template <class T>
concept PlainArgument = std::is_trivially_copyable_v<T> &&
    (!std::is_pointer_v<T> || std::is_same_v<T, cl_mem> || std::is_same_v<T, cl_sampler>);

/// One argument as `clSetKernelArg` takes it.
struct KernelArgument {
  KernelArgument(const Buffer& whole) : buffer(&whole) {}
  KernelArgument(LocalMemory local) : bytes(local.bytes) {}

  template <PlainArgument T>
  KernelArgument(const T& plain) : bytes(sizeof(T)), value(&plain) {}
  KernelArgument(const void* plain, std::size_t size) : bytes(size), value(plain) {}

  std::size_t bytes = 0;
  const void* value = nullptr;
  const Buffer* buffer = nullptr;
};

}  // namespace detail

/// One part of a stream, as its callback sees it. Valid until the callback returns.
///
/// Element `halo_before + i` of an input and element `i` of an output are element `first + i` of
/// the stream. The buffers may be longer than the chunk. The kernels must write all `count`
/// elements of each output that is not `counted`, and may write an input only if it is an output
/// too.
class CLFERRY_API Chunk {
 public:
  /// An in-order queue for this chunk's kernels. They run after those of the chunk before. The
  /// queue may differ from one chunk to the next; the engine flushes it.
  cl_command_queue queue = nullptr;
  std::span<const cl_mem> inputs = {};
  std::span<const cl_mem> outputs = {};
  /// In elements; the halos are clipped at the ends of the stream.
  std::size_t first = 0;
  std::size_t count = 0;
  std::size_t halo_before = 0;
  std::size_t halo_after = 0;

  /// Sets the arguments and enqueues `count` work-items, safely even if other streams launch the
  /// same kernel. An argument is a `cl_mem`, a `Buffer`, a `LocalMemory`, or a value of the size
  /// that the kernel declares (`first` and `count` are `ulong`). A failure here fails the stream,
  /// with the reason, whatever the callback returns.
  template <class... Arguments>
  [[nodiscard]] cl_int launch(cl_kernel kernel, const Arguments&... arguments) const {
    return launch_with(kernel, {detail::KernelArgument(arguments)...});
  }

  /// The same on a range of your choice: in two dimensions, or rounded up to a work-group size.
  template <class... Arguments>
  [[nodiscard]] cl_int launch(cl_kernel kernel, const NDRange& range,
                              const Arguments&... arguments) const {
    return launch_with(kernel, range, {detail::KernelArgument(arguments)...});
  }

  /// Either of the two, for a `Kernel`.
  template <class... Arguments>
  [[nodiscard]] cl_int launch(const Kernel& kernel, const Arguments&... arguments) const {
    return launch(kernel.native(), arguments...);
  }

  /// For `outputs[output]`, which must be `counted`: a buffer of one `uint`, zero at first, which
  /// the kernels set to the number of elements that they have written. That is `count` at most.
  [[nodiscard]] cl_mem counter(std::size_t output) const;

  /// Has the stream fail if this command, which the callback enqueued on `queue` itself, does. Some
  /// drivers show a failure on its own event alone. The event is retained.
  void watch(cl_event command) const;

 private:
  friend struct detail::Access;
  [[nodiscard]] cl_int launch_with(cl_kernel kernel,
                                   std::initializer_list<detail::KernelArgument> arguments) const;
  [[nodiscard]] cl_int launch_with(cl_kernel kernel, const NDRange& range,
                                   std::initializer_list<detail::KernelArgument> arguments) const;

  detail::LaunchRecord* record_ = nullptr;
};

}  // namespace clferry
