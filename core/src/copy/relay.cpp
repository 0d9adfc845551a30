#include "copy/relay.hpp"

#include "api/core.hpp"
#include "copy/flip.hpp"
#include "copy/transfer.hpp"
#include "work/operation_group.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace clferry::detail {
namespace {

Route route_of(const RoutedCopy& copy) {
  if (copy.flips_on_device) return copy.route;
  return {copy.route.path, "the rows are repacked on the device, by way of scratch memory"};
}

class Relay final : public OperationGroup {
 public:
  Relay(Core& core, RoutedCopy copy, Prerequisites after)
      : OperationGroup(core, std::move(after), route_of(copy)),
        copy_(std::move(copy)),
        cutter_(copy_.request.extent, pixel_unit(copy_.request.destination, copy_.request.source)) {
  }

  [[nodiscard]] bool borrows() const noexcept override {
    return copy_.direction != Direction::on_device && !ended();
  }

 private:
  struct Slot {
    DeviceMemory::Scratch scratch;
    std::shared_ptr<Operation> last_user;
  };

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
    if (!copy_.flips_on_device || failed()) return false;
    const FlipKernel::State state = core_.flip_kernel.state();
    if (state == FlipKernel::State::unavailable)
      do_without_scratch("the device cannot flip the rows");
    if (state != FlipKernel::State::unbuilt) return false;
    if (!std::exchange(asked_for_kernel_, true)) adopt({build_flip_kernel(core_)});
    return true;
  }

  void do_without_scratch(std::string_view reason) {
    takes_scratch_ = false;
    set_route({copy_.flips_on_device ? Path::staged : copy_.route.path, reason});
  }

  /// To and from the host, scratch memory only saves time, so the copy can do without.
  void take_scratch(Slot& slot) {
    try {
      slot.scratch =
          core_.device_memory.take_scratch(std::min(piece_bytes_, volume(copy_.request.extent)));
    } catch (const Error& error) {
      if (error.code() != ErrorCode::out_of_memory || copy_.direction == Direction::on_device)
        throw;
      do_without_scratch("the device has no room to repack the rows, which is slow");
    }
  }

  [[nodiscard]] std::shared_ptr<Operation> leg(CopyRequest request, Operations after) {
    request.pipelined = volume(copy_.request.extent) > piece_bytes_;
    request.may_flip = false;
    return std::make_shared<Transfer>(core_, RoutedCopy(core_, std::move(request)),
                                      Prerequisites{std::move(after), {}});
  }

  /// To or from scratch memory. Where rows are flipped, both legs turn them over: the DMA by taking
  /// the host's in the order of their addresses, and the kernel by turning them back.
  [[nodiscard]] std::shared_ptr<Operation> scratch_leg(CopyRequest request, Operations after) {
    if (!copy_.flips_on_device) return leg(std::move(request), std::move(after));
    Endpoint& host = request.source.is_host() ? request.source : request.destination;
    if (!host.is_host()) return flip(core_, std::move(request), {std::move(after), {}});
    host = host.last_row_first(request.extent);
    return leg(std::move(request), std::move(after));
  }

  void send_next_piece(Slot& slot) {
    const CopyRequest& whole = copy_.request;
    if (!slot.scratch.buffer && takes_scratch_) take_scratch(slot);
    const Box box = cutter_.peek(piece_bytes_, 3);
    cutter_.take(box);
    if (!slot.scratch.buffer) {
      slot.last_user =
          leg({whole.destination.at(box), whole.source.at(box), box.extent, whole.storage}, {});
      return adopt({slot.last_user});
    }
    const Endpoint scratch{.memory = slot.scratch.buffer->get(), .pitches = packed(box.extent)};
    const auto in =
        scratch_leg({scratch, whole.source.at(box), box.extent, {nullptr, whole.storage[1]}}, {});
    slot.last_user = scratch_leg(
        {whole.destination.at(box), scratch, box.extent, {whole.storage[0], nullptr}}, {in});
    adopt({in, slot.last_user});
  }

  void release() noexcept override {
    slots_ = {};
    copy_.pinned = {};
    copy_.request.storage = {};
  }

  [[nodiscard]] std::string describe() const override { return copy_.describe(); }

  RoutedCopy copy_;
  const std::size_t piece_bytes_ =
      copy_.flips_on_device ? tuning::kFlipPieceBytes : tuning::kRelayPieceBytes;
  BoxCutter cutter_;
  std::array<Slot, tuning::kRelaySlots> slots_;
  bool takes_scratch_ = true;
  bool asked_for_kernel_ = false;
};

}  // namespace

std::shared_ptr<Operation> relay(Core& core, RoutedCopy copy, Prerequisites after) {
  return std::make_shared<Relay>(core, std::move(copy), std::move(after));
}

}  // namespace clferry::detail
