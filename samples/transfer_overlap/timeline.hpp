#pragma once

#include <clferry/activity.hpp>

#include <CL/cl.h>

#include <array>
#include <chrono>
#include <deque>
#include <optional>
#include <vector>

namespace overlap {

using Clock = std::chrono::steady_clock;

/// The kinds of work that can run side by side.
using Lane = clferry::Activity::Kind;
inline constexpr std::array kLanes = {Lane::host_copy, Lane::upload, Lane::kernel, Lane::download};

/// In seconds from the start of a loop.
struct Bar {
  Lane lane = Lane::kernel;
  double start = 0;
  double end = 0;
};

/// What happened in one loop.
struct Timeline {
  double seconds = 0;
  std::vector<Bar> bars = {};

  /// How long `lane`, or without it any lane, was busy between `from` and `to`.
  [[nodiscard]] double busy_seconds(std::optional<Lane> lane, double from, double to) const;
  [[nodiscard]] double busy_seconds(std::optional<Lane> lane) const;

  /// Of the work outside the busiest lane, the share that was hidden behind other work: 0 for one
  /// step after another, 1 for a perfect pipeline. Empty when there is next to nothing to hide.
  [[nodiscard]] std::optional<double> overlap() const;
};

/// Collects a loop's timeline from profiled commands and from work on the host.
class Recorder {
 public:
  void start();

  /// Where the command that is being enqueued should store its event, which stays the recorder's.
  [[nodiscard]] cl_event* event_for(Lane lane);

  void add(const clferry::Activity& activity) { activities_.push_back(activity); }

  /// Call when all commands have completed.
  [[nodiscard]] Timeline stop();

  Recorder() = default;
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder() { forget(); }

 private:
  struct Command {
    Lane lane;
    Clock::time_point enqueued;
    cl_event event;
  };

  void forget();

  Clock::time_point start_;
  std::deque<Command> commands_;
  std::vector<clferry::Activity> activities_;
};

}  // namespace overlap
