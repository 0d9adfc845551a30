#pragma once

// Times the commands that the driver runs for the program, for the summary and for the trace.

#include "counters.hpp"
#include "layer.hpp"
#include "polling.hpp"
#include "queues.hpp"

#include <clferry/activity.hpp>

#include <CL/cl.h>

#include <cstddef>
#include <string>
#include <string_view>

namespace clferry::accelerator {

struct CommandInfo {
  Activity::Kind kind;
  std::string_view name;
  std::size_t bytes = 0;
  /// Gets the command's time, if it is a transfer.
  Counter* counter = nullptr;
};

[[nodiscard]] inline Activity::Kind activity_kind(Direction direction) {
  return direction == Direction::to_device ? Activity::Kind::upload : Activity::Kind::download;
}

/// Takes a reference to `event`, and records the command once it has ended.
void profile(const Queue& queue, const CommandInfo& command, cl_event event,
             Clock::time_point issued);

/// Runs `enqueue(cl_event*)`, and profiles that command if its time is wanted.
template <class Enqueue>
cl_int enqueue_profiled(const Queue& queue, const CommandInfo& command, cl_event* done,
                        const Enqueue& enqueue) {
  if (!(command.counter != nullptr ? profiles_commands : traces_commands)) return enqueue(done);
  cl_event own = nullptr;
  const Clock::time_point issued = Clock::now();
  const cl_int status = enqueue(done != nullptr ? done : &own);
  if (status == CL_SUCCESS) profile(queue, command, done != nullptr ? *done : own, issued);
  if (own != nullptr) next.clReleaseEvent(own);
  return status;
}

/// Records the commands that have ended, and forgets those that have failed. Each profiled command
/// does the same for those before it, and so does exit.
void collect_ended_commands() noexcept;

}  // namespace clferry::accelerator
