#pragma once

#include "copy/flip_kernel.hpp"
#include "copy/planned_copy.hpp"
#include "copy/transfer.hpp"
#include "memory/device_memory.hpp"
#include "work/callback_threads.hpp"

#include <functional>
#include <memory>

namespace clferry::detail {

/// What a copy through scratch memory runs on.
struct ScratchResources {
  const TransferResources& transfers;
  DeviceMemory& memory;
  FlipKernel& flip_kernel;
  CallbackThreads& callback_threads;
  /// Plans one part, and returns its operation, not yet submitted.
  std::function<std::shared_ptr<Operation>(CopyRequest, Prerequisites)> prepare;
};

/// The operation, not yet submitted, for `Method::through_scratch` and `flipped_through_scratch`.
[[nodiscard]] std::shared_ptr<Operation> copy_through_scratch(const ScratchResources& resources,
                                                              PlannedCopy copy,
                                                              Prerequisites after);

}  // namespace clferry::detail
