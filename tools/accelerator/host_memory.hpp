#pragma once

// Host memory that the driver already knows: mappings, shared virtual memory (SVM), and the memory
// behind CL_MEM_USE_HOST_PTR objects. Transfers that use it are counted and passed on.

#include <CL/cl_icd.h>

#include <cstddef>

namespace clferry::accelerator {

void intercept_host_memory(cl_icd_dispatch& table);

void record_host_pointer(cl_mem object, const void* start, std::size_t bytes);

/// For the program's last release of `object`.
void forget_host_memory_of(cl_mem object);

/// Whether `address` lies in such memory. Ranges too small for any take-over may be missed.
[[nodiscard]] bool driver_knows(const void* address);

}  // namespace clferry::accelerator
