#pragma once

#include "copy/helper_kernel.hpp"
#include "plan/batch_plan.hpp"

#include <span>

namespace clferry::detail {

/// Scatters the segments of a `Pack` to their places in buffers, or gathers them from there.
class ScatterKernel : public HelperKernel {
 public:
  ScatterKernel(cl_context context, cl_device_id device, Logger logger);

  /// Only when it is ready. `scratch` has the pack's layout and holds its table; `buffers` are the
  /// pack's. An upload scatters and a download gathers.
  [[nodiscard]] Command issue(cl_command_queue queue, Direction direction, const Pack& pack,
                              cl_mem scratch, std::span<const cl_mem> buffers);
};

}  // namespace clferry::detail
