// Each frame is a small graph of the engine's operations, so the pipeline needs no thread. With
// `d` slots, frame `i` waits like this:
//
//     uploads     the kernels of frame i - d, which read the same input
//     kernels     its uploads, the kernels of frame i - 1, and all of frame i - d for its output
//     downloads   its kernels
//     its end     all of those, and the end of frame i - 1

#include <clferry/frame_pipeline.hpp>

#include "api/access.hpp"
#include "api/core.hpp"
#include "api/event_state.hpp"
#include "api/frame_state.hpp"
#include "compute/launch.hpp"
#include "compute/launch_record.hpp"

#include <array>
#include <mutex>

namespace clferry {
namespace detail {

namespace {

constexpr std::size_t kDefaultDepth = 4;
constexpr std::size_t kGreatestDepth = 64;

void append_if_any(Operations& list, const std::shared_ptr<Operation>& operation) {
  if (operation) list.push_back(operation);
}

}  // namespace

class FramePipelineState {
 public:
  using Compute = std::function<cl_int(const FrameStep&)>;

  FramePipelineState(const Engine& engine, const FramePipelineSpec& spec, Compute compute)
      : core_(Access::core(engine)), compute_(std::make_shared<Compute>(std::move(compute))) {
    if (!*compute_) reject("FramePipeline: the callback is empty");
    if (spec.depth > kGreatestDepth) {
      reject("FramePipeline: the depth is {}, but can be {} at most", spec.depth, kGreatestDepth);
    }
    slots_.resize(spec.depth == 0 ? kDefaultDepth : spec.depth);
    for (Slot& slot : slots_) {
      slot.input = Frame::allocate(engine, spec.input, spec.storage);
      slot.output = Frame::allocate(engine, spec.output.value_or(spec.input), spec.storage);
    }
  }

  [[nodiscard]] std::size_t depth() const noexcept { return slots_.size(); }

  Event submit(const HostFrame& destination, const ConstHostFrame& source, const WaitList& after) {
    return start(core_, link_frame(destination, source, prerequisites_of(after)));
  }

 private:
  /// The operations are those of the last frame that used the slot.
  struct Slot {
    Frame input;
    Frame output;
    std::shared_ptr<Operation> kernels;
    std::shared_ptr<Operation> frame;
  };

  /// Changes nothing if it throws.
  std::shared_ptr<Operation> link_frame(const HostFrame& destination, const ConstHostFrame& source,
                                        Prerequisites after) {
    constexpr std::string_view kCall = "FramePipeline::submit";
    constexpr std::string_view kName = "a frame of a pipeline";
    const std::lock_guard lock(mutex_);
    Slot& slot = slots_[submitted_ % depth()];
    const Slot& previous = slots_[(submitted_ + depth() - 1) % depth()];
    Core& core = *core_;

    Operations parts = operations_for(core, plane_uploads(slot.input, source, kCall), {}, true);
    Operations before_kernels = parts;
    append_if_any(before_kernels, previous.kernels);
    append_if_any(before_kernels, slot.frame);
    const auto kernels = launch_for(slot, std::move(before_kernels));
    parts.push_back(kernels);
    const Operations downloads =
        operations_for(core, plane_downloads(destination, slot.output, kCall), {kernels}, true);
    parts.insert(parts.end(), downloads.begin(), downloads.end());
    if (previous.frame) parts.push_back(make_group(core, kName, {}, {{previous.frame}, {}}));

    append_if_any(after.operations, slot.kernels);
    slot.frame = make_group(core, kName, std::move(parts), std::move(after));
    slot.kernels = kernels;
    ++submitted_;
    return slot.frame;
  }

  std::shared_ptr<Operation> launch_for(const Slot& slot, Operations after) {
    FrameStep step;
    step.input = slot.input;
    step.output = slot.output;
    step.index = submitted_;
    const auto commands = [&core = *core_, compute = compute_, step](ComputeBatch& batch) mutable {
      LaunchRecord record(core, batch);
      Access::record(step) = &record;
      step.queue = batch.queue();
      const cl_int status = (*compute)(step);
      record.rethrow();
      if (status != CL_SUCCESS) {
        throw driver_error(status, fmt::format("the callback of frame {}", step.index));
      }
      return false;
    };
    return std::make_shared<Launch>(*core_, "a frame's kernel", commands,
                                    Prerequisites{std::move(after), {}});
  }

  const std::shared_ptr<Core> core_;
  const std::shared_ptr<const Compute> compute_;
  std::mutex mutex_;
  std::vector<Slot> slots_;
  std::size_t submitted_ = 0;
};

}  // namespace detail

FramePipeline::FramePipeline(const Engine& engine, const FramePipelineSpec& spec,
                             std::function<cl_int(const FrameStep&)> compute)
    : state_(detail::process::make_guarded<detail::FramePipelineState>(engine, spec,
                                                                       std::move(compute))) {}

Event FramePipeline::submit(const HostFrame& destination, const ConstHostFrame& source,
                            const WaitList& after) {
  detail::process::require_driver();
  if (!state_) detail::reject("this FramePipeline has been moved from");
  return state_->submit(destination, source, after);
}

std::size_t FramePipeline::depth() const noexcept { return state_ ? state_->depth() : 0; }

void FrameStep::watch(cl_event command) const {
  detail::LaunchRecord::required(record_).watch(command);
}

cl_int FrameStep::launch_with(cl_kernel kernel, Grid grid,
                              std::initializer_list<detail::KernelArgument> arguments) const {
  return detail::LaunchRecord::required(record_).launch(kernel, std::array{grid.width, grid.height},
                                                        arguments);
}

}  // namespace clferry
