#include "staging_blocks.hpp"

#include "events.hpp"
#include "layer.hpp"
#include "polling.hpp"

#include <clferry/detail/process.hpp>

#include <utility>

namespace clferry::accelerator {
namespace {

/// One block is being filled, one is in DMA, and the others absorb jitter.
constexpr std::size_t kMostBlocks = 4;
/// A non-blocking call must not wait for long. A write that is under way ends well within this.
constexpr std::chrono::milliseconds kBlockTimeout{2};

}  // namespace

StagingBlocks::~StagingBlocks() {
  if (detail::process::driver_is_gone()) return;
  for (const InUse& each : in_use_) {
    next.clWaitForEvents(1, &each.write);
    next.clReleaseEvent(each.write);
  }
}

PinnedMemory StagingBlocks::take(const Engine& engine, std::size_t bytes) {
  std::list<InUse> oldest;
  if (const std::lock_guard lock(mutex_); in_use_.size() >= kMostBlocks) {
    oldest.splice(oldest.end(), in_use_, in_use_.begin());
  }
  if (!oldest.empty()) {
    cl_event write = oldest.front().write;
    if (!poll_until([&] { return status_of(write) <= CL_COMPLETE; }, kBlockTimeout)) {
      const std::lock_guard lock(mutex_);
      in_use_.splice(in_use_.begin(), oldest);
      return {};
    }
    next.clReleaseEvent(write);
    oldest.clear();
  }
  PinnedMemory block = engine.allocate_pinned(bytes);
  return block.is_pinned() ? std::move(block) : PinnedMemory();
}

void StagingBlocks::keep_until(cl_event write, PinnedMemory block) {
  const std::lock_guard lock(mutex_);
  in_use_.push_back({write, std::move(block)});
}

}  // namespace clferry::accelerator
