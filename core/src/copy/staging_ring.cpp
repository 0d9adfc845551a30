#include "copy/staging_ring.hpp"

#include <boost/align/align_up.hpp>

#include <tuple>

namespace clferry::detail {

bool StagingRing::holds_blocks() {
  for (Side& side : sides_)
    std::erase_if(side.blocks, [](const auto& block) { return block.expired(); });
  return !sides_[0].blocks.empty() || !sides_[1].blocks.empty();
}

bool StagingRing::yields_to_other_side(const Side& side) const {
  const Side& other = sides_[&side == sides_.data() ? 1 : 0];
  return is_capped_ && other.first_is_waiting && !side.blocks.empty();
}

StagingRing::Result StagingRing::take(const Request& request) {
  constexpr std::size_t kPageBytes = 4096;
  std::unique_lock lock(mutex_);
  mark_used();
  if (!holds_blocks()) {
    is_capped_ = false;
    // A copy that was waiting may have been cancelled.
    for (Side& side : sides_) side.first_is_waiting = false;
  }
  Side& side = sides_[request.direction == Direction::upload ? 0 : 1];
  if (side.first_is_waiting && !request.is_first) return {};

  const auto fits = [&] { return side.offset + request.bytes <= tuning_.block_bytes; };
  PinnedLease block = fits() ? side.current.lock() : nullptr;
  bool pinned_more = false;
  if (!block) {
    side.first_is_waiting = request.is_first;
    if (side.blocks.size() >= tuning_.ring_blocks || yields_to_other_side(side)) return {};
    block = pool_.reuse_staging(tuning_.block_bytes);
    if (!block && (!request.may_pin || is_capped_)) return {};
    if (!block) {
      lock.unlock();
      try {
        block = pool_.pin_staging(tuning_.block_bytes);
      } catch (const Error& error) {
        lock.lock();
        is_capped_ = holds_blocks();
        if (!is_capped_) pool_.count_fallback(request.bytes, error);
        return {.refused = !is_capped_};
      }
      lock.lock();
      pinned_more = true;
    }
    side.blocks.push_back(block);
    side.current = block;
    // Otherwise the offset carries over, so that short copies spread over the blocks.
    if (!fits()) side.offset = 0;
  }
  side.first_is_waiting = false;
  const std::span<std::byte> bytes = block->bytes.subspan(side.offset, request.bytes);
  side.offset += boost::alignment::align_up(request.bytes, kPageBytes);
  return {.buffer = {std::move(block), bytes}, .pinned_more = pinned_more};
}

void StagingRing::pin_all() noexcept {
  try {
    for (std::size_t tries = 0; tries < tuning_.ring_blocks; ++tries) {
      if (pool_.staging_bytes().held >= tuning_.ring_bytes()) return;
      std::ignore = pool_.pin_staging(tuning_.block_bytes);
    }
  } catch (const std::exception&) {
    // A copy that needs more blocks will ask for them itself, and report the failure.
  }
}

}  // namespace clferry::detail
