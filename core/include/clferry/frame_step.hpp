#pragma once

#include <clferry/chunk.hpp>
#include <clferry/cl_header.hpp>
#include <clferry/export.hpp>
#include <clferry/frame.hpp>
#include <clferry/kernel.hpp>
#include <clferry/nd_range.hpp>

#include <concepts>
#include <cstddef>
#include <initializer_list>

namespace clferry {

/// The work-items of a two-dimensional launch.
struct Grid {
  std::size_t width = 1;
  std::size_t height = 1;
};

/// One frame of a `FramePipeline`, as its callback sees it. Valid until the callback returns.
/// The kernels read `input`, which they may also overwrite, and must write all of `output`.
class CLFERRY_API FrameStep {
 public:
  /// An in-order queue for this frame's kernels. It may differ from one frame to the next; the
  /// engine flushes it.
  cl_command_queue queue = nullptr;
  Frame input = {};
  Frame output = {};
  /// How many frames were submitted before this one.
  std::size_t index = 0;

  /// As `Chunk::launch`, on `grid`. A failure here fails the frame, with the reason, whatever the
  /// callback returns.
  template <class... Arguments>
  [[nodiscard]] cl_int launch(cl_kernel kernel, Grid grid, const Arguments&... arguments) const {
    return launch_with(kernel, grid, {detail::KernelArgument(arguments)...});
  }

  template <class... Arguments>
  [[nodiscard]] cl_int launch(const Kernel& kernel, Grid grid,
                              const Arguments&... arguments) const {
    return launch(kernel.native(), grid, arguments...);
  }

  /// The same on an `NDRange`, whose type must be spelled out: plain braces make a `Grid`.
  template <std::same_as<NDRange> Range, class... Arguments>
  [[nodiscard]] cl_int launch(cl_kernel kernel, const Range& range,
                              const Arguments&... arguments) const {
    return launch_on_range(kernel, range, {detail::KernelArgument(arguments)...});
  }

  template <std::same_as<NDRange> Range, class... Arguments>
  [[nodiscard]] cl_int launch(const Kernel& kernel, const Range& range,
                              const Arguments&... arguments) const {
    return launch(kernel.native(), range, arguments...);
  }

  /// As `Chunk::watch`: has the frame fail if this command, which the callback enqueued, does.
  void watch(cl_event command) const;

 private:
  friend struct detail::Access;
  [[nodiscard]] cl_int launch_with(cl_kernel kernel, Grid grid,
                                   std::initializer_list<detail::KernelArgument> arguments) const;
  [[nodiscard]] cl_int launch_on_range(
      cl_kernel kernel, const NDRange& range,
      std::initializer_list<detail::KernelArgument> arguments) const;

  detail::LaunchRecord* record_ = nullptr;
};

}  // namespace clferry
