#pragma once

#include <clferry/activity.hpp>

#include "copy/staged_end.hpp"
#include "memory/driver_memory.hpp"
#include "memory/storage.hpp"
#include "plan/copy_plan.hpp"

#include <array>
#include <memory>
#include <span>
#include <string>

namespace clferry::detail {

/// A staging buffer that a stream owns. It carries one chunk up and the same chunk's results down.
/// The thread that empties a part of it refills that part at once with a later chunk's input, while
/// the cache lines are still its own.
struct StreamBuffer {
  PinnedLease block = {};
  /// The input that the next download is to leave in the buffer.
  std::span<const std::byte> refill = {};
  /// The input that the buffer has a copy of.
  std::span<const std::byte> holds = {};
};

/// A copy whose arguments have been checked.
struct CopyRequest {
  CopyShape shape;
  /// The objects behind the destination and the source, where the caller could map or drop them.
  std::array<std::shared_ptr<Storage>, 2> storage = {};
  CopyRole role = {};
  /// If the copy is staged, it uses this instead of the engine's ring.
  StreamBuffer* stream_buffer = nullptr;
  /// Stands for the host's end, which then has an offset and no address.
  std::shared_ptr<StagedEnd> staged_end = {};
};

/// A request, its plan, and what the plan was made from.
struct PlannedCopy {
  CopyFacts facts;
  CopyPlan plan = {};
  std::array<std::shared_ptr<Storage>, 2> storage = {};
  /// Keeps the pinned blocks at the destination and the source from being reused or freed.
  std::array<PinnedLease, 2> blocks = {};
  StreamBuffer* stream_buffer = nullptr;
  std::shared_ptr<StagedEnd> staged_end = {};

  [[nodiscard]] const CopyShape& shape() const noexcept { return facts.shape; }

  /// Keeps mappings away from the copy's buffers until dropped. Throws if one is mapped.
  [[nodiscard]] std::array<Storage::Claim, 2> claim_buffers() const;

  /// Lets go of the memory.
  void release() noexcept {
    storage = {};
    blocks = {};
    staged_end = {};
  }
};

[[nodiscard]] Activity::Kind activity_kind(Direction direction);

/// Small copies have queues of their own, so that they never sit behind a large one.
[[nodiscard]] QueueRole queue_for(const CopyShape& copy);

/// As in "<description> failed".
[[nodiscard]] std::string describe_copy(Direction direction, std::size_t bytes);
[[nodiscard]] inline std::string describe_copy(const CopyShape& copy) {
  return describe_copy(copy.direction(), copy.bytes());
}

}  // namespace clferry::detail
