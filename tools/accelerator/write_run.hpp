#pragma once

// Runs of non-blocking writes that are each too small to be worth two markers.
//
// Such a write is staged: the copy threads move its bytes into pinned memory within the call, and
// the driver gets the same write from there. Its DMA then overlaps the staging of the next write.
// This reads the program's memory ahead of the write's turn in the queue, so it is done only when
// nothing that could change that memory is ordered before the write.

#include "polling.hpp"
#include "transfer.hpp"

#include <CL/cl.h>

#include <atomic>

namespace clferry::accelerator {

struct Queue;

/// A plain write is a `clEnqueueWriteBuffer` with no wait list.
enum class CommandKind { plain_write, other };

[[nodiscard]] CommandKind kind_of(const Request& request, const Call& call);

/// Follows the commands of one in-order queue, to tell when all that are left in it are plain
/// writes.
class WriteRun {
 public:
  WriteRun() = default;
  WriteRun(const WriteRun&) = delete;
  WriteRun& operator=(const WriteRun&) = delete;
  ~WriteRun();

  /// Call under the queue's lock, for every command.
  void note(CommandKind kind) {
    if (kind != CommandKind::plain_write) interrupted_ = true;
  }

  /// Whether the next plain write may be staged, and is worth it. Needs the exclusive lock.
  [[nodiscard]] bool admits_write(cl_command_queue queue);

 private:
  enum class State { needs_marker, waits_for_marker, only_writes_left };

  [[nodiscard]] bool replace_marker(cl_command_queue queue);

  std::atomic<bool> interrupted_ = true;
  /// Enqueued within the run. Once it is complete, so are all commands before the run.
  cl_event marker_ = nullptr;
  State state_ = State::needs_marker;
  unsigned writes_in_runs_ = 0;
  Clock::time_point last_write_;
};

/// Stages a write if it is part of a run. After false, the write has not been enqueued.
[[nodiscard]] bool stage_write(Queue& queue, const Request& request, const Call& call);

}  // namespace clferry::accelerator
