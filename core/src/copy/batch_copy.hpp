#pragma once

#include "copy/scatter_kernel.hpp"
#include "copy/scratch_copy.hpp"

#include <memory>
#include <vector>

namespace clferry::detail {

/// A batch whose pieces have been checked.
struct BatchRequest {
  Direction direction = Direction::upload;
  std::vector<BatchPiece> pieces = {};
  /// In the order of the pieces' numbers for them.
  std::vector<std::shared_ptr<Storage>> buffers = {};
  /// Keeps the pinned blocks that the pieces lie in from being reused or freed.
  std::vector<PinnedLease> blocks = {};
};

/// The operation, not yet submitted, that runs `plan`. The request's pieces have moved to that.
[[nodiscard]] std::shared_ptr<Operation> copy_batch(const ScratchResources& resources,
                                                    ScatterKernel& kernel, BatchRequest request,
                                                    BatchPlan plan, Prerequisites after);

}  // namespace clferry::detail
