// Each frame is a small graph of the engine's operations, so the pipeline needs no thread. With
// `d` slots, frame `i` waits like this:
//
//     uploads     the kernels of frame i - d, which read the same input
//     kernels     its uploads, the kernels of frame i - 1, and all of frame i - d for its output
//     downloads   its kernels
//     its end     all of those, and the end of frame i - 1

#include <clferry/frame_pipeline.hpp>

#include "access.hpp"
#include "api/event_state.hpp"
#include "api/kernel.hpp"
#include "core.hpp"
#include "frames/frame_state.hpp"
#include "work/launch.hpp"

#include <array>
#include <mutex>

namespace clferry {
namespace detail {

/// Where `FrameStep::launch` leaves its commands and its first failure.
struct StepRecord {
  const Core& core;
  std::vector<Command> kernels = {};
  std::exception_ptr error = {};

  cl_int run(const std::function<cl_int(const FrameStep&)>& compute, FrameStep step) {
    step.record_ = this;
    const cl_int status = compute(step);
    if (error) std::rethrow_exception(error);
    check(status, fmt::format("the callback of frame {}", step.index));
    return CL_SUCCESS;
  }
};

namespace {

constexpr std::size_t kDefaultDepth = 4;
constexpr std::size_t kGreatestDepth = 64;

/// Follows a frame's launch, whose closing marker need not show that a kernel before it failed.
class KernelVerdict final : public Operation {
 public:
  KernelVerdict(const Core& core, std::shared_ptr<StepRecord> record,
                const std::shared_ptr<Operation>& launch)
      : Operation(core.scheduler, {{launch}, {}}, {}), record_(std::move(record)) {}

 private:
  [[nodiscard]] Step advance(Turn /*turn*/) override {
    if (failed()) return Step::ended;
    for (Command& kernel : record_->kernels) {
      kernel.settle();
      kernel.check_status();
    }
    return Step::ended;
  }

  void release() noexcept override { record_.reset(); }
  [[nodiscard]] std::string describe() const override { return "a frame's kernel"; }

  std::shared_ptr<StepRecord> record_;
};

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
    const auto record = std::make_shared<StepRecord>(StepRecord{core});
    parts.push_back(launch_for(slot, record, std::move(before_kernels)));
    const auto kernels = std::make_shared<KernelVerdict>(core, record, parts.back());
    parts.push_back(kernels);
    const Operations downloads =
        operations_for(core, plane_downloads(destination, slot.output, kCall), {kernels}, true);
    parts.insert(parts.end(), downloads.begin(), downloads.end());
    if (previous.frame) parts.push_back(together(core, kName, {}, {{previous.frame}, {}}));

    append_if_any(after.operations, slot.kernels);
    slot.frame = together(core, kName, std::move(parts), std::move(after));
    slot.kernels = kernels;
    ++submitted_;
    return slot.frame;
  }

  std::shared_ptr<Operation> launch_for(const Slot& slot, const std::shared_ptr<StepRecord>& record,
                                        Operations after) {
    FrameStep step;
    step.input = slot.input;
    step.output = slot.output;
    step.index = submitted_;
    const auto commands = [compute = compute_, record, step](cl_command_queue queue,
                                                             cl_event* /*last*/) mutable {
      step.queue = queue;
      return record->run(*compute, step);
    };
    return std::make_shared<Launch>(*core_, commands, Prerequisites{std::move(after), {}});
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
  if (record_ == nullptr) detail::reject("watch: this FrameStep does not come from a pipeline");
  record_->kernels.push_back(detail::watched_command(queue, command));
}

cl_int FrameStep::launch_with(cl_kernel kernel, Grid grid,
                              std::initializer_list<detail::KernelArgument> arguments) const {
  if (record_ == nullptr) detail::reject("launch: this FrameStep does not come from a pipeline");
  try {
    if (grid.width == 0 || grid.height == 0) {
      detail::reject("launch: a grid of {} x {} has no work-items", grid.width, grid.height);
    }
    record_->kernels.push_back(detail::launch_kernel(
        record_->core, queue, kernel, std::array{grid.width, grid.height}, arguments));
    return CL_SUCCESS;
  } catch (const Error& error) {
    if (!record_->error) record_->error = std::current_exception();
    return error.status() != CL_SUCCESS ? error.status() : CL_INVALID_VALUE;
  }
}

}  // namespace clferry
