#include "copy/batch_copy.hpp"

#include "copy/helper_launch.hpp"
#include "copy/pack_end.hpp"
#include "work/background_task.hpp"
#include "work/operation_group.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace clferry::detail {
namespace {

/// A bounded number of a batch's packs, and of its separate pieces, are in flight at a time.
///
///     a pack of uploads     the threads gather, one copy to scratch memory, a kernel scatters
///     a pack of downloads   its table goes up, a kernel gathers, one copy, the threads scatter
class BatchCopy final : public OperationGroup {
 public:
  BatchCopy(const ScratchResources& resources, ScatterKernel& kernel, BatchRequest request,
            BatchPlan plan, Prerequisites after)
      : OperationGroup(resources.transfers.scheduler, std::move(after),
                       plan.packed.empty() ? kOneByOne : kPacked),
        resources_(resources),
        kernel_(kernel),
        request_(std::move(request)),
        plan_(std::move(plan)) {}

 private:
  static constexpr Route kPacked = {Path::staged, "the small pieces travel together"};
  static constexpr Route kOneByOne = {Path::driver, "each piece is a copy of its own"};

  struct Slot {
    DeviceMemory::Scratch scratch;
    std::shared_ptr<const PackEnd> pack;
    std::shared_ptr<Operation> last_user;
  };

  [[nodiscard]] bool is_upload() const { return request_.direction == Direction::upload; }
  [[nodiscard]] static bool is_free(const std::shared_ptr<Operation>& last_user) {
    return !last_user || last_user->succeeded();
  }

  [[nodiscard]] bool start_parts(Mode mode) override {
    // Allocating takes milliseconds, so never in the caller's call.
    if (mode != Mode::run || failed()) return true;
    for (std::size_t i = claims_.size(); i < request_.buffers.size(); ++i)
      claims_.push_back(
          Storage::claim(request_.buffers[i], Storage::Use::copy, "when its turn came"));
    // One pack in a step, so that its DMA is looked after while the next is laid out.
    const auto slot = std::ranges::find_if(slots_, is_free, &Slot::last_user);
    if (!to_pack_.empty() && slot != slots_.end() && kernel_is_ready()) send_pack(*slot);
    for (std::shared_ptr<Operation>& copy : separate_copies_) {
      if (next_separate_ < plan_.separate.size() && is_free(copy))
        copy = send_separately(plan_.separate[next_separate_++]);
    }
    return !to_pack_.empty() || next_separate_ < plan_.separate.size();
  }

  [[nodiscard]] bool kernel_is_ready() {
    const HelperKernel::State state = kernel_.state();
    if (state == HelperKernel::State::unavailable) {
      stop_packing("the device cannot put the pieces in place, so they go one by one");
    } else if (state == HelperKernel::State::unbuilt && !std::exchange(asked_for_kernel_, true)) {
      adopt({std::make_shared<BackgroundTask>(scheduler(), resources_.callback_threads, "a batch",
                                              [this](BackgroundTask&) { kernel_.build(); })},
            Mode::run);
    }
    return state == HelperKernel::State::ready;
  }

  void stop_packing(std::string_view reason) {
    plan_.separate.insert(plan_.separate.end(), to_pack_.begin(), to_pack_.end());
    to_pack_ = {};
    set_route({Path::driver, reason});
  }

  /// Scratch memory only saves time, so the batch can do without.
  [[nodiscard]] bool reserve(Slot& slot, std::size_t bytes) {
    if (slot.scratch.bytes >= bytes) return true;
    slot.scratch = {};
    try {
      slot.scratch = resources_.memory.take_scratch(std::bit_ceil(bytes));
      return true;
    } catch (const Error& error) {
      if (error.code() != ErrorCode::out_of_memory) throw;
      stop_packing("the device has no room to pack the pieces, so they go one by one");
      return false;
    }
  }

  void send_pack(Slot& slot) {
    std::span<const BatchPiece> rest = to_pack_;
    const auto end = std::make_shared<PackEnd>(take_pack(rest));
    const Pack& pack = end->pack();
    if (!reserve(slot, pack.bytes())) return;
    const CopyRole role = {.is_pipelined = !rest.empty() || to_pack_.size() < plan_.packed.size()};
    to_pack_ = rest;
    slot.pack = end;

    cl_mem scratch = slot.scratch.buffer->get();
    CopyRequest copy{.shape = linear_copy(request_.direction, nullptr, scratch, 0,
                                          is_upload() ? pack.bytes() : pack.table_offset),
                     .role = role,
                     .staged_end = end};
    Operations parts;
    if (is_upload()) {
      parts.push_back(resources_.prepare(std::move(copy), {}));
      parts.push_back(kernel_for(slot, parts.back()));
    } else {
      CopyRequest table{.shape = linear_copy(Direction::upload, nullptr, scratch, pack.table_offset,
                                             pack.bytes() - pack.table_offset),
                        .role = {.is_pipelined = true},
                        .staged_end = end};
      table.shape.source.offset = pack.table_offset;
      parts.push_back(resources_.prepare(std::move(table), {}));
      parts.push_back(kernel_for(slot, parts.back()));
      parts.push_back(resources_.prepare(std::move(copy), {{parts.back()}}));
    }
    slot.last_user = parts.back();
    adopt(parts, Mode::run);
  }

  [[nodiscard]] std::shared_ptr<Operation> kernel_for(const Slot& slot,
                                                      const std::shared_ptr<Operation>& after) {
    const auto issue = [this, &slot](cl_command_queue queue) {
      const Pack& pack = slot.pack->pack();
      std::array<cl_mem, kBuffersPerPack> buffers = {};
      std::ranges::transform(pack.buffers, buffers.begin(), [&](std::size_t buffer) {
        return request_.buffers[buffer]->native();
      });
      return kernel_.issue(queue, request_.direction, pack, slot.scratch.buffer->get(), buffers);
    };
    return std::make_shared<HelperLaunch>(resources_.transfers, "a batch",
                                          slot.pack->pack().table_offset, issue,
                                          Prerequisites{{after}});
  }

  [[nodiscard]] std::shared_ptr<Operation> send_separately(const BatchPiece& piece) {
    const std::shared_ptr<Storage>& buffer = request_.buffers[piece.buffer];
    CopyRequest request{
        linear_copy(request_.direction, piece.host, buffer->native(), piece.offset, piece.bytes)};
    request.storage[is_upload() ? 0 : 1] = buffer;
    // A piece that is longer than the staging ring is a pipeline by itself.
    request.role = {.is_pipelined = plan_.separate.size() > 1 &&
                                    piece.bytes <= resources_.transfers.tuning.ring_bytes(),
                    .pipeline_margin_bytes = 0};
    std::shared_ptr<Operation> copy = resources_.prepare(std::move(request), {});
    if (plan_.packed.empty() && piece.bytes > longest_piece_bytes_) {
      longest_piece_bytes_ = piece.bytes;
      set_route(copy->route());
    }
    adopt({copy}, Mode::run);
    return copy;
  }

  void release() noexcept override {
    slots_ = {};
    separate_copies_ = {};
    claims_ = {};
    request_ = {.direction = request_.direction};
    plan_ = {};
  }

  [[nodiscard]] std::string describe() const override {
    return is_upload() ? "the batch of uploads" : "the batch of downloads";
  }
  [[nodiscard]] Clock::duration spin() const noexcept override {
    return resources_.transfers.tuning.dma_spin;
  }

  const ScratchResources& resources_;
  ScatterKernel& kernel_;
  BatchRequest request_;
  BatchPlan plan_;
  std::vector<Storage::Claim> claims_;

  std::span<const BatchPiece> to_pack_ = plan_.packed;
  std::array<Slot, tuning::kPacksInFlight> slots_;
  bool asked_for_kernel_ = false;

  std::size_t next_separate_ = 0;
  std::array<std::shared_ptr<Operation>, tuning::kCopiesPerBatch> separate_copies_;
  std::size_t longest_piece_bytes_ = 0;
};

}  // namespace

std::shared_ptr<Operation> copy_batch(const ScratchResources& resources, ScatterKernel& kernel,
                                      BatchRequest request, BatchPlan plan, Prerequisites after) {
  return std::make_shared<BatchCopy>(resources, kernel, std::move(request), std::move(plan),
                                     std::move(after));
}

}  // namespace clferry::detail
