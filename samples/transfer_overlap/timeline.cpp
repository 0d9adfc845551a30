#include "timeline.hpp"

#include <support/plain_opencl.hpp>

#include <algorithm>
#include <limits>

namespace overlap {
namespace {

double seconds_between(Clock::time_point from, Clock::time_point to) {
  return std::chrono::duration<double>(to - from).count();
}

cl_ulong timestamp_ns(cl_event event, cl_profiling_info which) {
  cl_ulong time = 0;
  clferry::support::check(clGetEventProfilingInfo(event, which, sizeof time, &time, nullptr),
                          "clGetEventProfilingInfo");
  return time;
}

}  // namespace

double Timeline::busy_seconds(std::optional<Lane> lane, double from, double to) const {
  double busy = 0;
  for (const Bar& bar : bars) {
    const double start = std::max(bar.start, from);
    const double end = std::min(bar.end, to);
    if (end <= start || bar.lane != lane.value_or(bar.lane)) continue;
    busy += end - start;
    from = end;  // The bars are sorted by start, so no moment counts twice.
  }
  return busy;
}

double Timeline::busy_seconds(std::optional<Lane> lane) const {
  return busy_seconds(lane, 0, seconds);
}

std::optional<double> Timeline::overlap() const {
  double all_lanes = 0;
  double busiest_lane = 0;
  for (const Lane lane : kLanes) {
    all_lanes += busy_seconds(lane);
    busiest_lane = std::max(busiest_lane, busy_seconds(lane));
  }
  const double could_hide = all_lanes - busiest_lane;
  if (could_hide <= seconds / 100) return std::nullopt;
  return std::clamp((all_lanes - busy_seconds(std::nullopt)) / could_hide, 0.0, 1.0);
}

void Recorder::start() {
  forget();
  start_ = Clock::now();
}

cl_event* Recorder::event_for(Lane lane) {
  commands_.push_back({lane, Clock::now(), nullptr});
  return &commands_.back().event;
}

Timeline Recorder::stop() {
  Timeline timeline = {.seconds = seconds_between(start_, Clock::now())};
  for (const clferry::Activity& activity : activities_) {
    timeline.bars.push_back({activity.kind, seconds_between(start_, activity.start),
                             seconds_between(start_, activity.end)});
  }

  // The device has its own clock. Each command was queued just after the host time noted for it,
  // so the largest difference between the two is the closest to the clocks' offset.
  const auto device_seconds = [&](const Command& command, cl_profiling_info which) {
    const cl_ulong origin = timestamp_ns(commands_.front().event, CL_PROFILING_COMMAND_QUEUED);
    return static_cast<double>(static_cast<cl_long>(timestamp_ns(command.event, which) - origin)) /
           1e9;
  };
  double offset = std::numeric_limits<double>::lowest();
  for (const Command& command : commands_) {
    offset = std::max(offset, seconds_between(start_, command.enqueued) -
                                  device_seconds(command, CL_PROFILING_COMMAND_QUEUED));
  }
  for (const Command& command : commands_) {
    timeline.bars.push_back({command.lane,
                             offset + device_seconds(command, CL_PROFILING_COMMAND_START),
                             offset + device_seconds(command, CL_PROFILING_COMMAND_END)});
  }

  std::sort(timeline.bars.begin(), timeline.bars.end(),
            [](const Bar& left, const Bar& right) { return left.start < right.start; });
  return timeline;
}

void Recorder::forget() {
  for (const Command& command : commands_) {
    if (command.event != nullptr) clReleaseEvent(command.event);
  }
  commands_.clear();
  activities_.clear();
}

}  // namespace overlap
