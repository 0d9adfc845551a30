#pragma once

// Copies that one blocking command does within their call. Inline, for api/shortcut.hpp.

#include "api/core.hpp"
#include "plan/endpoint.hpp"

namespace clferry::detail {

[[nodiscard]] constexpr QueueRole small_role(Direction direction) {
  return direction == Direction::upload ? QueueRole::small_upload : QueueRole::small;
}

/// With one queue, a blocking command would wait for all the other work.
[[nodiscard]] inline bool may_overtake(const Core& core) {
  return !core.queues.is_single() || core.scheduler->idle();
}

/// `CopyFacts::is_lone`, for contiguous ordinary memory that has nothing to wait for.
[[nodiscard]] inline bool would_be_lone(const Core& core, Direction direction, std::size_t bytes) {
  return bytes > tuning::kExpressBytes && bytes <= express_limit_bytes(direction, true) &&
         core.device.quirks.driver_wins_lone_copies && core.settings.path == PathMode::automatic &&
         core.copy_threads.at_rest() && may_overtake(core);
}

/// Sees the blocking `command` through and accounts for it; throws if it failed.
inline void finish_express(Core& core, Command&& command, const CopyFacts& facts, Path path) {
  // Before OpenCL 2, a blocking write promises only that its source may be reused.
  command.wait();
  command.check_status();
  core.count(path, facts.bytes);
  // `record` asks too, but from another page of code.
  if (core.timeline.enabled()) core.record(command, activity_kind(facts.direction), facts.bytes);
  if (facts.is_lone) core.copy_threads.note_bypassed();
}

}  // namespace clferry::detail
