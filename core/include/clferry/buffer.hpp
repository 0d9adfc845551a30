#pragma once

#include <clferry/buffer_view.hpp>
#include <clferry/cl_header.hpp>
#include <clferry/export.hpp>

namespace clferry {

/// Where a buffer's memory lives.
enum class Placement {
  /// The device's own memory: the fastest for kernels.
  device,
  /// Host memory that kernels reach directly: for data that a kernel touches once.
  host,
  /// Device memory that the host writes directly through a `Mapping`; reading it there is very
  /// slow. Only AMD's drivers have it; elsewhere the buffer gets `device`.
  device_mappable,
};

/// A shared handle to a whole OpenCL buffer. May outlive its `Engine`, and may be dropped while
/// copies use it.
class CLFERRY_API Buffer : public BufferView {
 public:
  /// An empty buffer.
  Buffer() = default;

  /// Not retained for the caller. Null for an empty buffer.
  [[nodiscard]] cl_mem native() const noexcept;

  /// The placement that the buffer got, which after a fallback is not the one asked for.
  [[nodiscard]] Placement placement() const noexcept;
};

}  // namespace clferry
