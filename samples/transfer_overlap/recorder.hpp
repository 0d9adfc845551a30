#pragma once

#include <clferry/activity.hpp>
#include <support/timeline.hpp>

#include <CL/cl.h>

#include <chrono>
#include <deque>
#include <vector>

namespace overlap {

using Clock = std::chrono::steady_clock;

using Kind = clferry::Activity::Kind;
using clferry::support::Timeline;

/// Collects a loop's timeline from profiled commands and from work on the host.
class Recorder {
 public:
  void start();

  /// Where the command that is being enqueued should store its event, which stays the recorder's.
  [[nodiscard]] cl_event* event_for(Kind kind);

  void add(const clferry::Activity& activity) { activities_.push_back(activity); }

  /// Call when all commands have completed.
  [[nodiscard]] Timeline stop();

  Recorder() = default;
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder() { forget(); }

 private:
  struct Command {
    Kind kind;
    Clock::time_point enqueued;
    cl_event event;
  };

  void forget();

  Clock::time_point start_;
  std::deque<Command> commands_;
  std::vector<clferry::Activity> activities_;
};

}  // namespace overlap
