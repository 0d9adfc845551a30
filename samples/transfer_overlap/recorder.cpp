#include "recorder.hpp"

#include <support/plain_opencl.hpp>

#include <algorithm>
#include <limits>

namespace overlap {
namespace {

using clferry::support::Bar;
using clferry::support::category_of;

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

void Recorder::start() {
  forget();
  start_ = Clock::now();
}

cl_event* Recorder::event_for(Kind kind) {
  commands_.push_back({kind, Clock::now(), nullptr});
  return &commands_.back().event;
}

Timeline Recorder::stop() {
  const double seconds = seconds_between(start_, Clock::now());
  std::vector<Bar> bars;
  bars.reserve(activities_.size() + commands_.size());
  for (const clferry::Activity& activity : activities_) {
    bars.push_back({category_of(activity.kind), seconds_between(start_, activity.start),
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
    bars.push_back({category_of(command.kind),
                    offset + device_seconds(command, CL_PROFILING_COMMAND_START),
                    offset + device_seconds(command, CL_PROFILING_COMMAND_END)});
  }

  std::sort(bars.begin(), bars.end(),
            [](const Bar& left, const Bar& right) { return left.start < right.start; });
  Timeline timeline;
  timeline.extend_to(seconds);
  // The two clocks agree only roughly, and a loop's time is what the host has measured.
  for (const Bar& bar : bars)
    timeline.add({bar.category, std::max(bar.start, 0.0), std::min(bar.end, seconds)});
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
