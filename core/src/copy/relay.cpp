#include "copy/relay.hpp"

#include "copy/composite.hpp"
#include "copy/transfer.hpp"
#include "core.hpp"

#include <algorithm>
#include <array>

namespace clferry::detail {
namespace {

constexpr std::size_t kRelayPieceBytes = 8 * tuning::kMiB;
constexpr std::size_t kRelaySlots = 3;

class Relay final : public Composite {
 public:
  Relay(Core& core, RoutedCopy copy, Prerequisites after)
      : Composite(
            core, std::move(after),
            {copy.route.path, "the rows are repacked on the device, by way of scratch memory"}),
        copy_(std::move(copy)),
        cutter_(copy_.request.extent, pixel_unit(copy_.request.destination, copy_.request.source)) {
  }

  [[nodiscard]] bool borrows() const noexcept override {
    return copy_.direction != Direction::on_device && !ended();
  }

 private:
  struct Slot {
    DeviceMemory::Slot scratch;
    std::shared_ptr<Operation> last_user;
  };

  [[nodiscard]] bool start_parts(Turn turn) override {
    // Allocating takes milliseconds, so never in the caller's call.
    if (turn != Turn::scheduler) return true;
    for (Slot& slot : slots_) {
      if (failed() || cutter_.left_bytes() == 0) break;
      if (!slot.last_user || slot.last_user->succeeded()) send_next_piece(slot);
    }
    return cutter_.left_bytes() > 0;
  }

  /// To and from the host, scratch memory only saves time, so the copy can do without.
  void take_scratch(Slot& slot) {
    try {
      slot.scratch =
          core_.device_memory.take_slot(std::min(kRelayPieceBytes, volume(copy_.request.extent)));
    } catch (const Error& error) {
      if (error.code() != ErrorCode::out_of_memory || copy_.direction == Direction::on_device)
        throw;
      device_is_full_ = true;
      set_route({copy_.route.path, "the device has no room to repack the rows, which is slow"});
    }
  }

  void send_next_piece(Slot& slot) {
    const CopyRequest& whole = copy_.request;
    if (!slot.scratch.buffer && !device_is_full_) take_scratch(slot);
    const Box box = cutter_.peek(kRelayPieceBytes, 3);
    cutter_.take(box);
    const auto leg = [&](CopyRequest request, Operations after) -> std::shared_ptr<Operation> {
      request.pipelined = volume(whole.extent) > kRelayPieceBytes;
      return std::make_shared<Transfer>(core_, RoutedCopy(core_, std::move(request)),
                                        Prerequisites{std::move(after), {}});
    };
    if (!slot.scratch.buffer) {
      slot.last_user =
          leg({whole.destination.at(box), whole.source.at(box), box.extent, whole.storage}, {});
      return adopt({slot.last_user});
    }
    const Endpoint scratch{.memory = slot.scratch.buffer->get(), .pitches = packed(box.extent)};
    const auto in =
        leg({scratch, whole.source.at(box), box.extent, {nullptr, whole.storage[1]}}, {});
    slot.last_user =
        leg({whole.destination.at(box), scratch, box.extent, {whole.storage[0], nullptr}}, {in});
    adopt({in, slot.last_user});
  }

  void release() noexcept override {
    slots_ = {};
    copy_.pinned = {};
    copy_.request.storage = {};
  }

  [[nodiscard]] std::string describe() const override { return copy_.describe(); }

  RoutedCopy copy_;
  BoxCutter cutter_;
  std::array<Slot, kRelaySlots> slots_;
  bool device_is_full_ = false;
};

}  // namespace

std::shared_ptr<Operation> relay(Core& core, RoutedCopy copy, Prerequisites after) {
  return std::make_shared<Relay>(core, std::move(copy), std::move(after));
}

}  // namespace clferry::detail
