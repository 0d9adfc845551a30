#pragma once

#include "copy/helper_kernel.hpp"
#include "plan/endpoint.hpp"

namespace clferry::detail {

/// Copies rows between two buffers in reverse order.
class FlipKernel : public HelperKernel {
 public:
  FlipKernel(cl_context context, cl_device_id device, Logger logger);

  /// Only when it is ready, and for one slice.
  [[nodiscard]] Command issue(cl_command_queue queue, const CopyShape& copy);
};

}  // namespace clferry::detail
