#pragma once

#include <clferry/engine.hpp>

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>

namespace clferry::bench {

/// Two device buffers of the arena's size. The outbox holds the random data, for downloads and
/// kernels to read; the inbox is blank, for uploads and kernels to write.
struct DeviceArena {
  Buffer inbox;
  Buffer outbox;
};

/// One API's best way to copy to an inbox and from an outbox, at a position in bytes. Every call
/// returns when the bytes have arrived.
class Link {
 public:
  Link() = default;
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;
  virtual ~Link() = default;

  virtual void upload(std::size_t position, std::span<const std::byte> source) = 0;
  virtual void download(std::span<std::byte> destination, std::size_t position) = 0;
  /// Both at once. Drivers block the caller on ordinary memory, so `pinned` tells a plain API
  /// whether it needs a second thread.
  virtual void exchange(std::span<std::byte> destination, std::size_t position,
                        std::span<const std::byte> source, bool pinned) = 0;

  /// A call that uploads the pieces of `source` that start at `positions`, each to its position,
  /// through the API's own batch call. Only for CUDA's link, and if `cuda_has_batches()`.
  [[nodiscard]] virtual std::function<void()> batch_upload(
      std::span<const std::size_t> /*positions*/, std::size_t /*piece_bytes*/,
      std::span<const std::byte> /*source*/) {
    throw std::logic_error("this API has no call for a batch");
  }

  /// Pinned memory by this API's own means, freed with the last pointer.
  [[nodiscard]] virtual std::shared_ptr<std::byte> allocate_pinned(std::size_t bytes) = 0;

  /// For checking: reads a part of the inbox, and blanks it again.
  virtual void collect(std::span<std::byte> destination, std::size_t position) = 0;
};

/// Plain OpenCL on queues of its own, in the engine's context.
[[nodiscard]] std::unique_ptr<Link> make_opencl_link(const Engine& engine, DeviceArena arena);

/// clferry, on the same buffers. What it uploads is collected by `checker`, so the engine never
/// vouches for itself.
[[nodiscard]] std::unique_ptr<Link> make_engine_link(const Engine& engine, DeviceArena arena,
                                                     Link& checker);

/// Why CUDA cannot be compared on `device`, or empty if it can.
[[nodiscard]] std::string cuda_obstacle(const DeviceInfo& device);

/// Whether the toolkit has `cudaMemcpyBatchAsync` in its present form.
[[nodiscard]] bool cuda_has_batches();

/// The CUDA runtime, with buffers of its own; the outbox gets `data`.
[[nodiscard]] std::unique_ptr<Link> make_cuda_link(const DeviceInfo& device,
                                                   std::span<const std::byte> data);

}  // namespace clferry::bench
