#include "work_graph.hpp"

#include <algorithm>

namespace clferry::hostile {

bool WorkGraph::Touch::conflicts_with(const Touch& other) const {
  return arena == other.arena && (writes || other.writes) && bounds.first < other.bounds.second &&
         other.bounds.first < bounds.second;
}

WorkGraph::WorkGraph(const Engine& engine, Dice& dice, Outcome& outcome)
    : engine_(engine), dice_(dice), outcome_(outcome) {}

WorkGraph::~WorkGraph() { open_gate(); }

void WorkGraph::add(std::string name, std::vector<Touch> touches,
                    const std::function<Event(const WaitList&)>& start, Observation observation) {
  Step step{"step " + std::to_string(steps_.size()) + ", " + std::move(name), std::move(touches)};
  step.observation = std::move(observation);
  WaitList after;
  for (Step& earlier : steps_) {
    const bool conflicts =
        std::find_first_of(step.touches.begin(), step.touches.end(), earlier.touches.begin(),
                           earlier.touches.end(),
                           std::mem_fn(&Touch::conflicts_with)) != step.touches.end();
    if (!conflicts) continue;
    // A pending native event sends kernels to a second queue, which the freezing APU cannot bear.
    if (dice_.one_in(12) && engine_.info().queues != QueueMode::single) {
      after.add(earlier.event.native());
      step.after_native_events.push_back(&earlier);
    } else {
      after.add(earlier.event);
      step.after_events.push_back(&earlier);
    }
  }
  if (dice_.one_in(4)) open_gate();
  if (dice_.one_in(10)) {
    if (gate_ == nullptr) gate_ = clCreateUserEvent(engine_.context(), nullptr);
    if (gate_ != nullptr) after.add(gate_);
  }
  step.event = start(after);
  steps_.push_back(std::move(step));
}

void WorkGraph::cancel_recent() {
  steps_[steps_.size() - 1 - dice_.below(std::min<std::size_t>(steps_.size(), 4))].event.cancel();
}

bool WorkGraph::wait_for(const Touch& touch) {
  open_gate();
  bool sound = true;
  for (Step& step : steps_) {
    if (std::none_of(step.touches.begin(), step.touches.end(),
                     [&](const Touch& earlier) { return touch.conflicts_with(earlier); })) {
      continue;
    }
    judge(step);
    sound = sound && step.sound;
  }
  return sound;
}

void WorkGraph::finish() {
  open_gate();
  std::for_each(steps_.rbegin(), steps_.rend(), [&](Step& step) { judge(step); });
}

void WorkGraph::judge(Step& step) {
  if (std::exchange(step.judged, true)) return;
  try {
    step.event.wait();
    step.succeeded = true;
  } catch (const Error& error) {
    outcome_.note_error(step.name + ": " + error.what());
    return;
  }
  // Taken before waiting for anything else, which might let missing bytes arrive.
  const Bytes arrived = step.observation.actual;
  step.sound = true;
  for (const auto* prerequisites : {&step.after_events, &step.after_native_events}) {
    for (Step* earlier : *prerequisites) {
      judge(*earlier);
      step.sound = step.sound && earlier->sound;
      // A native event completes even if its work fails.
      if (earlier->succeeded || prerequisites == &step.after_native_events) continue;
      throw Mismatch(step.name + " succeeded, though it waited for the failed " + earlier->name);
    }
  }
  if (step.sound) outcome_.check(arrived, step.observation.expected, step.name);
}

void WorkGraph::open_gate() {
  if (gate_ == nullptr) return;
  // Twice, because the first call may be the one that the strict driver fails.
  if (clSetUserEventStatus(gate_, CL_COMPLETE) != CL_SUCCESS) {
    clSetUserEventStatus(gate_, CL_COMPLETE);
  }
  clReleaseEvent(std::exchange(gate_, nullptr));
}

}  // namespace clferry::hostile
