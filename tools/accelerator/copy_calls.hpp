#pragma once

#include <CL/cl_icd.h>

namespace clferry::accelerator {

/// Hooks the six reads and writes, each of which goes to the engine or untouched to the driver.
void intercept_copies(cl_icd_dispatch& table);

}  // namespace clferry::accelerator
