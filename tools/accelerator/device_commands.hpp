#pragma once

#include <CL/cl_icd.h>

namespace clferry::accelerator {

/// Hooks the commands that move no bytes between host and device: kernels, copies within the
/// device, markers and so on. They take their queue's lock, appear in the trace, and go to the
/// driver.
void intercept_device_commands(cl_icd_dispatch& table);

}  // namespace clferry::accelerator
