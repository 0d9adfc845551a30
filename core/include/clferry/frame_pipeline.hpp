#pragma once

#include <clferry/cl_header.hpp>
#include <clferry/engine.hpp>
#include <clferry/export.hpp>
#include <clferry/frame.hpp>
#include <clferry/frame_step.hpp>
#include <clferry/host_frame.hpp>

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>

namespace clferry {

namespace detail {
class FramePipelineState;
}

/// What a `FramePipeline` moves.
struct FramePipelineSpec {
  FrameShape input = {};
  /// The input's shape, unless the kernels scale or convert.
  std::optional<FrameShape> output = {};
  FrameStorage storage = FrameStorage::buffers;
  /// The pipeline owns this many input frames and as many output frames, 1 to 64, however many are
  /// submitted. Zero lets the engine choose.
  std::size_t depth = 0;
};

/// Sends frames up, through kernels and down, so that those three overlap for successive frames.
/// Movable and thread-safe. It may be dropped while frames are under way, and may outlive its
/// `Engine`.
class CLFERRY_API FramePipeline {
 public:
  /// Allocates the device frames. `compute` enqueues one frame's kernels without blocking. Its
  /// calls come one at a time, in order, on a thread of the engine, each after the kernels of the
  /// one before have ended. Waiting there for that frame or a later one throws.
  FramePipeline(const Engine& engine, const FramePipelineSpec& spec,
                std::function<cl_int(const FrameStep&)> compute);
  FramePipeline(FramePipeline&&) noexcept = default;
  FramePipeline& operator=(FramePipeline&&) noexcept = default;

  /// Returns at once. Both frames' memory must outlive the `Event`, and may be the same. Dropping
  /// the `Event` waits for it, so keep the last `2 * depth()` for full overlap.
  ///
  /// A frame succeeds only after all earlier ones have. It fails if `compute` throws or returns
  /// anything but `CL_SUCCESS`; once one has failed or been cancelled, all later ones fail too,
  /// without waiting for the earlier ones.
  Event submit(const HostFrame& destination, const ConstHostFrame& source,
               const WaitList& after = {});

  [[nodiscard]] std::size_t depth() const noexcept;

 private:
  std::shared_ptr<detail::FramePipelineState> state_;
};

}  // namespace clferry
