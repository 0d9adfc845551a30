#pragma once

// The program's large buffers and images.

#include "transfer.hpp"

#include <CL/cl_icd.h>

#include <optional>

namespace clferry::accelerator {

void intercept_memory(cl_icd_dispatch& table);

/// Empty for a small object, a stale handle, and all that came from an extension: an object shared
/// with OpenGL or a video decoder has rules of its own.
[[nodiscard]] std::optional<MemoryFacts> facts_of(cl_mem memory);

}  // namespace clferry::accelerator
