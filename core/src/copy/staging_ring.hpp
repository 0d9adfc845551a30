#pragma once

#include "memory/pinned_pool.hpp"
#include "plan/copy_plan.hpp"

#include <array>
#include <atomic>
#include <mutex>
#include <span>
#include <vector>

namespace clferry::detail {

/// A part of a pinned block, which stays out of other hands for as long as this lives.
struct StagingBuffer {
  PinnedLease block = {};
  std::span<std::byte> bytes = {};
};

/// The staging memory that all copies of an engine share: a fixed number of the pool's blocks for
/// each direction. It hands out the memory that has been idle longest; `Tuning` says why.
/// Thread-safe.
class StagingRing {
 public:
  StagingRing(PinnedPool& pool, const Tuning& tuning) : pool_(pool), tuning_(tuning) {}

  struct Request {
    Direction direction = Direction::upload;
    std::size_t bytes = 0;  ///< At most a block.
    /// The copy holds no buffer yet. It then goes ahead of those that do, so that a large copy
    /// cannot starve it.
    bool is_first = false;
    bool may_pin = false;
  };

  /// With no buffer and `refused` unset, asking again later will do.
  struct Result {
    StagingBuffer buffer = {};
    bool refused = false;
    bool pinned_more = false;
  };

  [[nodiscard]] Result take(const Request& request);

  /// True until the first `take` or `mark_used`.
  [[nodiscard]] bool is_unused() const noexcept { return is_unused_; }
  void mark_used() noexcept { is_unused_ = false; }

  /// Pins one direction's worth of blocks, as far as that is allowed. Takes some 0.4 ms a MiB.
  void pin_all() noexcept;

 private:
  struct Side {
    std::vector<std::weak_ptr<const PinnedBlock>> blocks;  ///< In use.
    /// The block that was taken last, and where the next buffer would start in it.
    std::weak_ptr<const PinnedBlock> current;
    std::size_t offset = 0;
    bool first_is_waiting = false;
  };

  [[nodiscard]] bool holds_blocks();
  /// Whether `side` must let the next idle block go to a copy in the other direction.
  [[nodiscard]] bool yields_to_other_side(const Side& side) const;

  PinnedPool& pool_;
  const Tuning& tuning_;
  std::atomic<bool> is_unused_ = true;

  std::mutex mutex_;
  std::array<Side, 2> sides_;
  /// Pinning has failed, and is not tried again until all blocks are back.
  bool is_capped_ = false;
};

}  // namespace clferry::detail
