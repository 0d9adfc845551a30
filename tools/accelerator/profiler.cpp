#include "profiler.hpp"

#include "events.hpp"

#include <clferry/detail/process.hpp>
#include <clferry/log.hpp>

#include <algorithm>
#include <cstdint>
#include <list>
#include <map>
#include <mutex>

namespace clferry::accelerator {
namespace {

struct ProfiledCommand {
  cl_command_queue queue;
  cl_device_id device;
  std::shared_ptr<Engines> engines;
  cl_event event;
  Clock::time_point issued;
  Activity::Kind kind;
  std::string name;
  std::size_t bytes;
  Counter* counter;
};

using ProfiledCommands = std::list<ProfiledCommand>;

/// Event callbacks add commands but never collect, so they never wait for a thread that is inside
/// the driver. Hence the two locks.
struct Unrecorded {
  std::mutex arrivals_mutex;
  ProfiledCommands arrivals;
  std::mutex by_queue_mutex;
  std::map<cl_command_queue, ProfiledCommands> by_queue;
};

Unrecorded& unrecorded() {
  static Unrecorded& instance = *new Unrecorded;
  return instance;
}

bool read_time(cl_event event, cl_profiling_info moment, cl_ulong& time) {
  return next.clGetEventProfilingInfo(event, moment, sizeof time, &time, nullptr) == CL_SUCCESS;
}

void record_times(const ProfiledCommand& command) {
  cl_ulong queued = 0;
  cl_ulong start = 0;
  cl_ulong end = 0;
  if (!read_time(command.event, CL_PROFILING_COMMAND_QUEUED, queued) ||
      !read_time(command.event, CL_PROFILING_COMMAND_START, start) ||
      !read_time(command.event, CL_PROFILING_COMMAND_END, end)) {
    return;
  }
  // The moment of queueing is known on the device's clock and on the host's.
  const auto on_host = [&](cl_ulong time) {
    return command.issued + std::chrono::nanoseconds(static_cast<std::int64_t>(time - queued));
  };
  const Activity activity = {command.kind, on_host(start), on_host(std::max(start, end)),
                             command.bytes};
  if (command.counter != nullptr)
    command.counter->add_time(command.bytes, activity.end - activity.start);
  if (!traces_commands) return;
  try {
    const DeviceEngine device = command.engines->for_device(command.device);
    if (device.engine) device.engine->record(activity, command.name);
  } catch (const std::exception& error) {
    log(LogLevel::debug, std::string("a command is left out of the trace: ") + error.what());
  }
}

/// Oclgrind answers with zero until the command has run.
bool has_times(cl_event event) {
  cl_ulong end = 0;
  return read_time(event, CL_PROFILING_COMMAND_END, end) && end != 0;
}

/// Takes each queue's oldest commands for as long as they have ended. One that has failed never has
/// times, but asking for a status may make a driver flush, so that is done only now and then.
void collect(bool looks_for_failures) {
  constexpr std::size_t kLongBacklog = 1024;
  if (in_callback() || detail::process::driver_is_gone()) return;
  Unrecorded& all = unrecorded();
  ProfiledCommands ended;
  {
    const std::lock_guard lock(all.by_queue_mutex);
    for (const std::lock_guard arrivals_lock(all.arrivals_mutex); !all.arrivals.empty();) {
      ProfiledCommands& commands = all.by_queue[all.arrivals.front().queue];
      commands.splice(commands.end(), all.arrivals, all.arrivals.begin());
    }
    for (auto& [queue, commands] : all.by_queue) {
      while (!commands.empty()) {
        cl_event oldest = commands.front().event;
        const bool asks_status = looks_for_failures || commands.size() > kLongBacklog;
        if (!has_times(oldest) && !(asks_status && status_of(oldest) <= CL_COMPLETE)) break;
        ended.splice(ended.end(), commands, commands.begin());
      }
    }
    std::erase_if(all.by_queue, [](const auto& entry) { return entry.second.empty(); });
  }
  for (const ProfiledCommand& command : ended) {
    record_times(command);
    next.clReleaseEvent(command.event);
  }
}

}  // namespace

void profile(const Queue& queue, const CommandInfo& command, cl_event event,
             Clock::time_point issued) {
  [[maybe_unused]] static const bool registered =
      (detail::process::at_exit(collect_ended_commands), true);
  next.clRetainEvent(event);
  {
    const std::lock_guard lock(unrecorded().arrivals_mutex);
    unrecorded().arrivals.push_back(
        {queue.handle, queue.device, traces_commands ? queue.engines : nullptr, event, issued,
         command.kind, std::string(command.name), command.bytes, command.counter});
  }
  collect(/*looks_for_failures=*/false);
}

void collect_ended_commands() noexcept { collect(/*looks_for_failures=*/true); }

}  // namespace clferry::accelerator
