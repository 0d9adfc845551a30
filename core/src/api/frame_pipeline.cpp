#include <clferry/frame_pipeline.hpp>

#include "api/access.hpp"
#include "api/core.hpp"
#include "api/event_state.hpp"
#include "api/frame_state.hpp"
#include "api/launch.hpp"
#include "compute/launch_record.hpp"
#include "stream/frame_graph.hpp"

#include <mutex>

namespace clferry {
namespace detail {

namespace {

constexpr std::size_t kDefaultDepth = 4;
constexpr std::size_t kGreatestDepth = 64;

std::size_t checked_depth(std::size_t depth) {
  if (depth > kGreatestDepth)
    reject("FramePipeline: the depth is {}, but can be {} at most", depth, kGreatestDepth);
  return depth == 0 ? kDefaultDepth : depth;
}

}  // namespace

class FramePipelineState {
 public:
  using Compute = std::function<cl_int(const FrameStep&)>;

  FramePipelineState(const Engine& engine, const FramePipelineSpec& spec, Compute compute)
      : core_(Access::core(engine)),
        compute_(std::make_shared<Compute>(std::move(compute))),
        slots_(checked_depth(spec.depth)),
        graph_(core_->copier, core_->compute, slots_.size()) {
    if (!*compute_) reject("FramePipeline: the callback is empty");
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
  struct Slot {
    Frame input;
    Frame output;
  };

  /// Changes nothing if it throws.
  std::shared_ptr<Operation> link_frame(const HostFrame& destination, const ConstHostFrame& source,
                                        Prerequisites after) {
    constexpr std::string_view kCall = "FramePipeline::submit";
    const std::lock_guard lock(mutex_);
    const Slot& slot = slots_[graph_.frames() % depth()];
    std::vector<CopyRequest> uploads = plane_uploads(slot.input, source, kCall);
    return graph_.add(std::move(uploads), commands_for(slot),
                      plane_downloads(destination, slot.output, kCall), std::move(after));
  }

  [[nodiscard]] Launch::Commands commands_for(const Slot& slot) const {
    FrameStep step;
    step.input = slot.input;
    step.output = slot.output;
    step.index = graph_.frames();
    return [&resources = core_->compute, compute = compute_, step](ComputeBatch& batch) mutable {
      LaunchRecord record(resources, batch);
      Access::record(step) = &record;
      step.queue = batch.queue();
      const cl_int status = (*compute)(step);
      record.rethrow();
      if (status != CL_SUCCESS) {
        throw driver_error(status, fmt::format("the callback of frame {}", step.index));
      }
      return false;
    };
  }

  const std::shared_ptr<Core> core_;
  const std::shared_ptr<const Compute> compute_;
  std::mutex mutex_;
  std::vector<Slot> slots_;
  FrameGraph graph_;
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
  if (grid.width == 0 || grid.height == 0) {
    return detail::LaunchRecord::required(record_).refuse(
        {ErrorCode::invalid_argument,
         fmt::format("launch: a grid of {} x {} has no work-items", grid.width, grid.height)});
  }
  return launch_on_range(kernel, {.global = {grid.width, grid.height}}, arguments);
}

cl_int FrameStep::launch_on_range(cl_kernel kernel, const NDRange& range,
                                  std::initializer_list<detail::KernelArgument> arguments) const {
  return detail::launch_with(record_, kernel, range, arguments);
}

}  // namespace clferry
