#pragma once

#include <clferry/batch.hpp>
#include <clferry/buffer.hpp>
#include <clferry/chunk.hpp>
#include <clferry/cl_header.hpp>
#include <clferry/const_pinned_memory.hpp>
#include <clferry/device_info.hpp>
#include <clferry/event.hpp>
#include <clferry/export.hpp>
#include <clferry/host_range.hpp>
#include <clferry/image.hpp>
#include <clferry/kernel.hpp>
#include <clferry/nd_range.hpp>
#include <clferry/options.hpp>
#include <clferry/pinned_memory.hpp>
#include <clferry/program.hpp>
#include <clferry/statistics.hpp>
#include <clferry/stream_spec.hpp>
#include <clferry/surface.hpp>
#include <clferry/wait_list.hpp>

#include <cstddef>
#include <cstdint>
#include <exception>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <memory>
#include <span>
#include <string_view>

namespace clferry {

namespace detail {
class Core;
}

/// The context, queues and pinned pool of one device. Movable and thread-safe. They live on
/// until the last buffer, event or pinned block of the engine is gone too.
///
/// A bad argument throws `Error` from the call, before any byte changes; what goes wrong later is
/// thrown by `Event::wait`. Calls that return an `Event` return at once, though a copy of up to
/// 256 KiB (after a pause, on some drivers, up to 2 MiB) with nothing to wait for may finish first.
/// Host memory must outlive the `Event`.
class CLFERRY_API Engine {
 public:
  /// Opens the device that `select_device(selector)` names, in a context of its own.
  [[nodiscard]] static Engine open(std::string_view selector = {}, const Options& options = {});

  /// The same inside the caller's context, which is retained.
  [[nodiscard]] static Engine attach(cl_context context, cl_device_id device,
                                     const Options& options = {});

  Engine(Engine&&) noexcept = default;
  Engine& operator=(Engine&&) noexcept = default;

  [[nodiscard]] cl_context context() const;
  [[nodiscard]] cl_device_id device() const;
  [[nodiscard]] const DeviceInfo& info() const;
  [[nodiscard]] Statistics statistics() const;

  /// Adds work that the engine did not do, such as a kernel on a queue of your own, to its trace
  /// under `name`, and to `Options::on_activity`. Does nothing if it has neither.
  void record(const Activity& activity, std::string_view name) const;

  /// @name Memory

  /// A buffer with unspecified contents, committed now so that running out shows here.
  [[nodiscard]] Buffer allocate(std::size_t bytes, Placement placement = Placement::device) const;

  /// The caller's buffer or sub-buffer, retained. It must belong to this engine's context.
  [[nodiscard]] Buffer wrap(cl_mem buffer) const;

  /// As `allocate` and `wrap`, for images. A format or size that the device lacks is named.
  [[nodiscard]] Image allocate_image(const ImageShape& shape) const;
  [[nodiscard]] Image wrap_image(cl_mem image) const;

  /// A block of the pinned pool, with unspecified contents.
  [[nodiscard]] PinnedMemory allocate_pinned(std::size_t bytes) const;

  /// Pins the caller's memory in place until the result is dropped. Pinning costs more than one
  /// staged copy, so it pays for memory that is copied again and again. Nothing may write the
  /// memory during this call. A range inside pinned memory shares that pin, and keeps all of it.
  template <WritableHostRange Range>
  [[nodiscard]] PinnedMemory pin(Range&& range) const {
    return pin_bytes(detail::bytes_of(range));
  }
  /// The same for a const range.
  template <HostRange Range>
  [[nodiscard]] ConstPinnedMemory pin(Range&& range) const {
    return pin_bytes(detail::bytes_of(range));
  }

  /// Gives the pinned blocks and stream slots that are kept for reuse back to the driver.
  void trim() const;

  /// @name Copies
  /// The destination comes first. The source's size is copied and must fit.

  template <HostRange Range>
  Event upload(const BufferView& destination, Range&& source, const WaitList& after = {}) const {
    return upload_bytes(destination, detail::bytes_of(source), after);
  }

  template <WritableHostRange Range>
  Event download(Range&& destination, const BufferView& source, const WaitList& after = {}) const {
    return download_bytes(detail::bytes_of(destination), source, after);
  }

  /// Within the device. The two must not overlap.
  Event copy(const BufferView& destination, const BufferView& source,
             const WaitList& after = {}) const;

  /// Between a buffer of this engine and one of another, in either direction, by way of a few
  /// pinned slots. Where both are in this engine's context and on its device, it is `copy`.
  Event copy_peer(const BufferView& destination, const BufferView& source,
                  const WaitList& after = {}) const;

  /// @name Batches
  /// Any number of pieces, of any size and alignment, in any of the engine's buffers. They are
  /// copied in no particular order. A bad piece, or two whose destinations overlap, refuses the
  /// whole batch, and the error gives the index. The list may be dropped when the call returns.

  Event upload_batch(std::span<const Upload> pieces, const WaitList& after = {}) const;
  Event download_batch(std::span<const Download> pieces, const WaitList& after = {}) const;

  /// @name Files
  /// The view's size is copied, at `offset_bytes` in the file. The file is opened once `after` has
  /// succeeded, so whatever is wrong with it is thrown by `Event::wait`, as `ErrorCode::file`.

  Event upload_file(const BufferView& destination, const std::filesystem::path& source,
                    std::uint64_t offset_bytes = 0, const WaitList& after = {}) const;
  /// Creates the file if there is none, and leaves its other bytes as they are.
  Event download_file(const std::filesystem::path& destination, const BufferView& source,
                      std::uint64_t offset_bytes = 0, const WaitList& after = {}) const;

  /// @name Pitched copies
  /// Bytes between the rows are never touched.

  Event upload_rect(const DeviceSurface& destination, const ConstHostSurface& source,
                    const Extent& extent, const WaitList& after = {}) const;
  Event download_rect(const HostSurface& destination, const DeviceSurface& source,
                      const Extent& extent, const WaitList& after = {}) const;
  Event copy_rect(const DeviceSurface& destination, const DeviceSurface& source,
                  const Extent& extent, const WaitList& after = {}) const;

  /// Within the host, on the copy threads, so that it can take its place among other work.
  Event copy_host_rect(const HostSurface& destination, const ConstHostSurface& source,
                       const Extent& extent, const WaitList& after = {}) const;

  /// @name Kernels

  /// Compiles OpenCL C, or throws `ErrorCode::build_failed` with the build log.
  [[nodiscard]] Kernel build(std::string_view source, std::string_view name,
                             std::string_view compiler_options = {}) const;

  /// The same for a source with several kernels, which is then compiled only once.
  [[nodiscard]] Program build_program(std::string_view source,
                                      std::string_view compiler_options = {}) const;

  /// Runs a kernel as a step among the copies, safely even if other threads launch it too.
  ///
  /// Each argument is a `Buffer`, a `LocalMemory`, a `cl_mem`, a `cl_sampler`, or a value of the
  /// size that the kernel declares. They are copied in this call, and the kernel and each `Buffer`
  /// are kept alive. A `cl_mem` or a `cl_sampler` is not: keep it until the work has ended.
  Event launch(const Kernel& kernel, const NDRange& range,
               std::initializer_list<detail::KernelArgument> arguments,
               const WaitList& after = {}) const {
    return launch(kernel.native(), range, arguments, after);
  }
  /// The same for a kernel of the caller's own, built in this engine's context.
  Event launch(cl_kernel kernel, const NDRange& range,
               std::initializer_list<detail::KernelArgument> arguments,
               const WaitList& after = {}) const;

  /// Repeats `value`, whose size is a power of two up to 128 bytes, over all of `destination`.
  template <detail::PlainArgument T>
  Event fill(const BufferView& destination, const T& value, const WaitList& after = {}) const {
    return fill_bytes(destination, std::as_bytes(std::span(&value, 1)), after);
  }

  /// Makes the caller's own commands a step among the engine's work. Once `after` has succeeded,
  /// `commands` enqueues them, without blocking, on the in-order queue it is given, and returns
  /// `CL_SUCCESS`. It may store the last command's event in `*last`, which the engine then owns;
  /// that saves a marker. It runs inside this call when it can, and otherwise on another thread.
  Event enqueue(std::function<cl_int(cl_command_queue queue, cl_event* last)> commands,
                const WaitList& after = {}) const;
  /// The same, with a name for the command in `*last` in the trace.
  Event enqueue(std::function<cl_int(cl_command_queue queue, cl_event* last)> commands,
                const WaitList& after, std::string_view name) const;

  /// Sends data of any size through kernels and back, with upload, kernel and download overlapped
  /// chunk by chunk, or in place where the device shares the host's memory.
  ///
  /// `compute` and the callbacks of `spec` run one at a time, in order, on a thread of the engine;
  /// `compute` never runs for an empty stream. Anything but `CL_SUCCESS`, or an exception, fails
  /// the stream. A callback may copy and wait on this engine.
  Event stream(StreamSpec spec, std::function<cl_int(const Chunk&)> compute) const;

  /// The same for a part of the inputs and outputs, which take no producer. Halos reach beyond the
  /// part, and `Chunk::first` counts from the start of the whole, so engines can share a stencil.
  /// If no input or output has a length, the part gives the stream one.
  Event stream(StreamSpec spec, StreamPart part, std::function<cl_int(const Chunk&)> compute) const;

  /// @name Order

  /// Ends when everything in `events` has ended, and fails if any of it has failed.
  Event join(const WaitList& events) const;

  /// Calls `callback` exactly once, on a thread of the engine, when everything in `after` has ended
  /// or the result is cancelled. It gets what went wrong, or null, and may copy and wait on this
  /// engine. The result ends when it has returned, and fails with that error or with its exception.
  Event on_completion(std::function<void(std::exception_ptr error)> callback,
                      const WaitList& after) const;

 private:
  friend struct detail::Access;
  explicit Engine(std::shared_ptr<detail::Core> core) noexcept;

  [[nodiscard]] PinnedMemory pin_bytes(std::span<std::byte> bytes) const;
  [[nodiscard]] ConstPinnedMemory pin_bytes(std::span<const std::byte> bytes) const;
  Event upload_bytes(const BufferView& destination, std::span<const std::byte> source,
                     const WaitList& after) const;
  Event download_bytes(std::span<std::byte> destination, const BufferView& source,
                       const WaitList& after) const;
  Event fill_bytes(const BufferView& destination, std::span<const std::byte> pattern,
                   const WaitList& after) const;

  std::shared_ptr<detail::Core> core_;
};

}  // namespace clferry
