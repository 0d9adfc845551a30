#pragma once

#include <clferry/activity.hpp>
#include <clferry/cl_header.hpp>
#include <clferry/log.hpp>

#include <cstddef>
#include <functional>
#include <optional>
#include <string>

namespace clferry {

/// How ordinary memory reaches the device.
enum class PathMode {
  automatic,  ///< The engine chooses, and times the choices where it cannot know.
  staged,     ///< Through pinned buffers, as if the device's memory were separate from the host's.
  zero_copy,  ///< In place, as if the device shared the host's memory.
  driver,     ///< The driver's own way. Pinned memory and overlap work as ever.
};

/// Whether upload, compute and download have a queue each, or share one.
enum class QueueMode { automatic, separate, single };

/// The host program's own in-order queue, for the engine's kernels.
struct HostQueue {
  cl_command_queue queue = nullptr;
  /// Called, on any thread, before and after each use of `queue`; either may be empty. Do not hold
  /// what `acquire` takes while you wait for the engine.
  std::function<void()> acquire = {};
  std::function<void()> release = {};
};

/// How to set an engine up. A field left unset takes the environment variable named beside it,
/// and failing that the default.
struct Options {
  /// `CLFERRY_PATH`
  std::optional<PathMode> path = {};
  /// `CLFERRY_QUEUES`
  std::optional<QueueMode> queues = {};
  /// `CLFERRY_THREADS`: how many of the process's copy threads the engine may use, 1 to 1024. The
  /// default follows the affinity mask and the container's quota.
  std::optional<unsigned> threads = {};
  /// `CLFERRY_PINNED_LIMIT`: cap on all pinned memory of the engine. The default is half of RAM.
  std::optional<std::size_t> pinned_limit_bytes = {};
  /// `CLFERRY_LOG`
  std::optional<LogLevel> log = {};
  /// `CLFERRY_TRACE`: a file for a timeline that Perfetto opens. Empty means none.
  std::optional<std::string> trace = {};
  /// Receives the same timeline, one call at a time on any thread, before the work's `Event`
  /// completes. It must be quick and must not call the engine. Turns queue profiling on.
  std::function<void(const Activity&)> on_activity = {};
  /// Turns queue profiling on without a timeline, for the timestamps of your own commands.
  bool profiling = false;
  /// For `Engine::attach`: kernels go to this queue instead of one of the engine's, except in
  /// single-queue mode and while an `Event::native()` is pending. So order still comes from wait
  /// lists alone, and callbacks must use the queue that they are given.
  HostQueue compute_queue = {};
};

}  // namespace clferry
