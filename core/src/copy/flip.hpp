#pragma once

// The engine's FlipKernel as operations, not yet submitted.

#include "copy/routed_copy.hpp"
#include "work/operation.hpp"

#include <memory>

namespace clferry::detail {

/// Builds the kernel on a thread of its own, so that other work goes on. Its state tells the
/// result.
[[nodiscard]] std::shared_ptr<Operation> build_flip_kernel(Core& core);

/// Copies one slice between two buffers, upside down. The kernel must be ready.
[[nodiscard]] std::shared_ptr<Operation> flip(Core& core, CopyRequest request, Prerequisites after);

}  // namespace clferry::detail
