#include "copy/peer_copy.hpp"

#include <algorithm>
#include <array>
#include <tuple>

namespace clferry::detail {
namespace {

/// Host memory for one piece, and the two copies that use it.
class PeerSlot {
 public:
  PeerSlot() = default;
  PeerSlot(const PeerSlot&) = delete;

  ~PeerSlot() {
    for (const auto& copy : copies_) copy->cancel();
    for (const auto& copy : copies_) {
      copy->await(Clock::time_point::max());
      std::ignore = copy->take_error();
    }
  }

  /// The first piece must be the largest.
  void start(const PeerHalf& download, const PeerHalf& upload, PinnedPool& pool, const Box& piece) {
    if (!block_) block_ = pool.allocate(piece.extent.row_bytes, PinnedPool::Purpose::staging);
    for (const PeerHalf* const half : {&download, &upload}) {
      CopyRequest request = half->request;
      request.shape = request.shape.part(piece);
      request.shape.host() = {.host = block_->bytes.data(), .pitches = packed(piece.extent)};
      request.role.is_pipelined = true;
      copies_.push_back(half->copier.prepare(std::move(request), {copies_}));
      half->scheduler.submit(copies_.back());
    }
  }

  /// Waits for the piece, and throws if it has failed.
  void finish() {
    for (const auto& copy : copies_) {
      copy->await(Clock::time_point::max());
      if (const std::exception_ptr error = copy->take_error()) std::rethrow_exception(error);
    }
    copies_.clear();
  }

 private:
  PinnedLease block_;
  Operations copies_;
};

}  // namespace

void copy_between_engines(const PeerHalf& download, const PeerHalf& upload, PinnedPool& pool,
                          const Tuning& tuning, BackgroundTask& task) {
  const std::size_t bytes = download.request.shape.bytes();
  const std::size_t piece_bytes = peer_piece_bytes(bytes, tuning);
  std::array<PeerSlot, tuning::kPeerSlots> slots;
  for (std::size_t piece = 0; piece * piece_bytes < bytes; ++piece) {
    PeerSlot& slot = slots[piece % slots.size()];
    slot.finish();
    task.fail_if_cancelled();
    if (task.failed()) return;
    const std::size_t begin = piece * piece_bytes;
    slot.start(download, upload, pool,
               {.x = begin, .extent = {std::min(piece_bytes, bytes - begin)}});
  }
  for (PeerSlot& slot : slots) slot.finish();
}

}  // namespace clferry::detail
