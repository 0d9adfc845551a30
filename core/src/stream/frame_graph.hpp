#pragma once

#include "compute/launch.hpp"
#include "copy/copier.hpp"

#include <vector>

namespace clferry::detail {

/// Links the frames of a pipeline into the graph of work, so that the pipeline needs no thread.
/// With `d` slots, frame `i` waits like this:
///
///     uploads     the kernels of frame i - d, which read the same input
///     kernels     its uploads, the kernels of frame i - 1, and all of frame i - d for its output
///     downloads   its kernels
///     its end     all of those, and the end of frame i - 1
class FrameGraph {
 public:
  FrameGraph(Copier& copier, ComputeResources& compute, std::size_t depth)
      : copier_(copier), compute_(compute), slots_(depth) {}

  [[nodiscard]] std::size_t frames() const noexcept { return frames_; }

  /// The operation, not yet submitted, of the next frame.
  [[nodiscard]] std::shared_ptr<Operation> add(std::vector<CopyRequest> uploads,
                                               Launch::Commands commands,
                                               std::vector<CopyRequest> downloads,
                                               Prerequisites after);

 private:
  /// The operations of the last frame that used the slot.
  struct Slot {
    std::shared_ptr<Operation> kernels;
    std::shared_ptr<Operation> frame;
  };

  Copier& copier_;
  ComputeResources& compute_;
  std::vector<Slot> slots_;
  std::size_t frames_ = 0;
};

}  // namespace clferry::detail
