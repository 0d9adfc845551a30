#include "copy/scratch_copy.hpp"

#include "copy/helper_launch.hpp"
#include "work/background_task.hpp"
#include "work/operation_group.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace clferry::detail {
namespace {

/// Copies one slice between two buffers, upside down. The kernel must be ready.
std::shared_ptr<Operation> flip(const ScratchResources& resources, const CopyRequest& request,
                                Prerequisites after) {
  auto issue = [&kernel = resources.flip_kernel,
                copy = PlannedCopy{.facts = {request.shape}, .storage = request.storage},
                claims = std::array<Storage::Claim, 2>()](cl_command_queue queue) mutable {
    claims = copy.claim_buffers();
    return kernel.issue(queue, copy.shape());
  };
  return std::make_shared<HelperLaunch>(resources.transfers, "a bottom-up copy",
                                        request.shape.bytes(), std::move(issue), std::move(after));
}

/// Each piece goes from the source to a packed scratch buffer, and from there to the destination.
class ScratchCopy final : public OperationGroup {
 public:
  ScratchCopy(const ScratchResources& resources, PlannedCopy copy, Prerequisites after)
      : OperationGroup(resources.transfers.scheduler, std::move(after), copy.plan.route),
        resources_(resources),
        copy_(std::move(copy)),
        cutter_(copy_.shape().extent, copy_.shape().pixel_unit()) {}

  [[nodiscard]] bool borrows() const noexcept override {
    return copy_.shape().direction() != Direction::on_device && !ended();
  }

 private:
  struct Slot {
    DeviceMemory::Scratch scratch;
    std::shared_ptr<Operation> last_user;
  };

  [[nodiscard]] bool flips() const { return copy_.plan.method == Method::flipped_through_scratch; }

  [[nodiscard]] bool start_parts(Mode mode) override {
    // Allocating takes milliseconds, so never in the caller's call.
    if (mode != Mode::run || awaits_compiler()) return true;
    for (Slot& slot : slots_) {
      if (failed() || cutter_.left_bytes() == 0) break;
      if (!slot.last_user || slot.last_user->succeeded()) send_next_piece(slot);
    }
    return cutter_.left_bytes() > 0;
  }

  [[nodiscard]] bool awaits_compiler() {
    if (!flips() || failed()) return false;
    FlipKernel& kernel = resources_.flip_kernel;
    const FlipKernel::State state = kernel.state();
    if (state == FlipKernel::State::unavailable)
      do_without_scratch("the device cannot flip the rows");
    if (state != FlipKernel::State::unbuilt) return false;
    if (!std::exchange(asked_for_kernel_, true)) {
      adopt({std::make_shared<BackgroundTask>(scheduler(), resources_.callback_threads,
                                              "a bottom-up copy",
                                              [&kernel](BackgroundTask&) { kernel.build(); })},
            Mode::run);
    }
    return true;
  }

  void do_without_scratch(std::string_view reason) {
    takes_scratch_ = false;
    set_route({flips() ? Path::staged : copy_.plan.route.path, reason});
  }

  /// To and from the host, scratch memory only saves time, so the copy can do without.
  void take_scratch(Slot& slot) {
    try {
      slot.scratch =
          resources_.memory.take_scratch(std::min(copy_.plan.piece_bytes, copy_.shape().bytes()));
    } catch (const Error& error) {
      if (error.code() != ErrorCode::out_of_memory ||
          copy_.shape().direction() == Direction::on_device) {
        throw;
      }
      do_without_scratch("the device has no room to repack the rows, which is slow");
    }
  }

  [[nodiscard]] std::shared_ptr<Operation> part(CopyRequest request, Operations after) const {
    request.role = {.is_pipelined = copy_.shape().bytes() > copy_.plan.piece_bytes,
                    .is_scratch_part = true};
    return resources_.prepare(std::move(request), {std::move(after)});
  }

  /// To or from scratch memory. Where rows are flipped, both parts turn them over: the DMA by
  /// taking the host's rows in the order of their addresses, and the kernel by turning them back.
  [[nodiscard]] std::shared_ptr<Operation> scratch_part(CopyRequest request,
                                                        Operations after) const {
    if (flips() && request.shape.direction() == Direction::on_device)
      return flip(resources_, request, {std::move(after)});
    if (flips()) request.shape.host() = request.shape.host().last_row_first(request.shape.extent);
    return part(std::move(request), std::move(after));
  }

  void send_next_piece(Slot& slot) {
    if (!slot.scratch.buffer && takes_scratch_) take_scratch(slot);
    const Box box = cutter_.peek(copy_.plan.piece_bytes, 3);
    cutter_.take(box);
    const CopyShape piece = copy_.shape().part(box);
    if (!slot.scratch.buffer) {
      slot.last_user = part({piece, copy_.storage}, {});
      return adopt({slot.last_user}, Mode::run);
    }
    const Endpoint scratch{.memory = slot.scratch.buffer->get(), .pitches = packed(box.extent)};
    const auto in =
        scratch_part({{scratch, piece.source, box.extent}, {nullptr, copy_.storage[1]}}, {});
    slot.last_user =
        scratch_part({{piece.destination, scratch, box.extent}, {copy_.storage[0], nullptr}}, {in});
    adopt({in, slot.last_user}, Mode::run);
  }

  void release() noexcept override {
    slots_ = {};
    copy_.release();
  }

  [[nodiscard]] std::string describe() const override { return describe_copy(copy_.shape()); }
  [[nodiscard]] Clock::duration spin() const noexcept override {
    return resources_.transfers.tuning.dma_spin;
  }

  const ScratchResources& resources_;
  PlannedCopy copy_;
  BoxCutter cutter_;
  std::array<Slot, tuning::kScratchBuffers> slots_;
  bool takes_scratch_ = true;
  bool asked_for_kernel_ = false;
};

}  // namespace

std::shared_ptr<Operation> copy_through_scratch(const ScratchResources& resources, PlannedCopy copy,
                                                Prerequisites after) {
  return std::make_shared<ScratchCopy>(resources, std::move(copy), std::move(after));
}

}  // namespace clferry::detail
