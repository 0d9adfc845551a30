#pragma once

#include <deque>
#include <functional>

#include "arena.hpp"

namespace clferry::hostile {

/// Work in flight. Each step waits for exactly the earlier steps that it conflicts with, so that
/// everything else is free to overlap.
class WorkGraph {
 public:
  /// The bytes of an arena that a step reads or writes.
  struct Touch {
    const Arena* arena;
    std::pair<std::size_t, std::size_t> bounds;
    bool writes;

    bool conflicts_with(const Touch& other) const;
  };
  /// Bytes that a step fetches, and what they must be if it and all before it succeed.
  struct Observation {
    Bytes actual;
    Bytes expected;
  };

  WorkGraph(const Engine& engine, Dice& dice, Outcome& outcome);
  /// Lets held work go, so that the events can end.
  ~WorkGraph();
  WorkGraph(const WorkGraph&) = delete;
  WorkGraph& operator=(const WorkGraph&) = delete;

  /// Calls `start` with the step's wait list. That sometimes names earlier steps by their native
  /// event, and sometimes holds a user event that is set a few steps later.
  void add(std::string name, std::vector<Touch> touches,
           const std::function<Event(const WaitList&)>& start, Observation observation = {});
  /// Cancels one of the last few steps.
  void cancel_recent();
  /// Waits until the host may make this access. False if a step on the way has failed.
  bool wait_for(const Touch& touch);
  /// Waits for everything. Throws `Mismatch` if a step succeeded with wrong bytes, or although a
  /// step on its wait list failed.
  void finish();

 private:
  struct Step {
    std::string name;
    std::vector<Touch> touches;
    std::vector<Step*> after_events{};
    std::vector<Step*> after_native_events{};
    Observation observation{};
    Event event{};
    bool judged = false;
    bool succeeded = false;
    /// It succeeded, and so did everything that its bytes came from.
    bool sound = false;
  };

  void judge(Step& step);
  void open_gate();

  const Engine& engine_;
  Dice& dice_;
  Outcome& outcome_;
  std::deque<Step> steps_;
  cl_event gate_ = nullptr;
};

}  // namespace clferry::hostile
