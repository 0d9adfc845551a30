#pragma once

// The half of a random program that orders its commands: three queues, wait lists, barriers and
// user events. It draws nothing itself, so no status can change what the program does next.

#include "session.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace clferry::accelerator::test {

/// The last command that used a resource, which the next must follow.
struct LastUse {
  cl_event event = nullptr;
  std::size_t queue = 0;
};

/// How one command is enqueued.
struct Manner {
  std::size_t queue = 0;
  bool blocking = false;
  bool gated = false;       ///< Behind a user event, unless it blocks.
  bool by_barrier = false;  ///< Where a barrier can order it as well as a wait list.
  bool malformed = false;   ///< With a wrong count for its wait list.
};

/// The arguments that all commands share.
struct Call {
  cl_command_queue queue;
  cl_bool blocking;
  cl_uint count;
  const cl_event* after;
  cl_event* done;
};

struct Command {
  std::vector<LastUse*> resources;
  std::function<cl_int(const Call&)> enqueue;
  /// Writes the command's source. It is called as late as the rules allow.
  std::function<void()> fill_source = [] {};
};

class Order {
 public:
  static constexpr std::size_t kQueues = 3;

  explicit Order(const Session& session)
      : session_(session),
        queues_{session.queue(), session.queue(CL_QUEUE_PROFILING_ENABLE),
                session.queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)} {}

  [[nodiscard]] cl_command_queue first_queue() const { return queues_[0].get(); }

  /// Returns what the program could see of the call, in words.
  std::string issue(const Command& command, const Manner& manner) {
    std::vector<cl_event> after = order_after(command.resources, manner);
    if (manner.blocking) open_gates();
    if (manner.gated && !manner.blocking) {
      gates_.push_back({session_.user_event(), command.fill_source});
      after.push_back(gates_.back().event.get());
    } else {
      command.fill_source();
    }

    cl_event done = nullptr;
    Call call = {queues_.at(manner.queue).get(), manner.blocking,
                 static_cast<cl_uint>(after.size()), after.empty() ? nullptr : after.data(), &done};
    if (manner.malformed) call.count = after.empty() ? 1 : 0;
    const cl_int status = command.enqueue(call);
    if (status != CL_SUCCESS) {
      open_gates();  // Nothing now orders a later use of the source after its filling.
      return fmt::format("on queue {}: {}", manner.queue, status);
    }
    events_.emplace_back(done);
    for (LastUse* use : command.resources) *use = {done, manner.queue};
    return fmt::format("on queue {}: 0, type {:#x}, its queue {}", manner.queue,
                       event_info<cl_command_type>(done, CL_EVENT_COMMAND_TYPE),
                       event_info<cl_command_queue>(done, CL_EVENT_COMMAND_QUEUE) == call.queue);
  }

  /// The last first.
  void open_gates() {
    for (; !gates_.empty(); gates_.pop_back()) {
      gates_.back().fill_source();
      check(clSetUserEventStatus(gates_.back().event.get(), CL_COMPLETE), "clSetUserEventStatus");
    }
  }

  /// Waits for everything, and returns the statuses of the events since the last time.
  std::string finish() {
    open_gates();
    for (const auto& queue : queues_) check(clFlush(queue.get()), "clFlush");
    for (const auto& queue : queues_) check(clFinish(queue.get()), "clFinish");
    std::string statuses;
    for (; reported_ < events_.size(); ++reported_) {
      statuses += fmt::format(" {}", status_of(events_[reported_].get()));
    }
    return statuses;
  }

 private:
  static constexpr std::size_t kOutOfOrder = 2;

  struct Gate {
    Owned<cl_event> event;
    std::function<void()> fill_source;
  };

  /// The least that orders a command after the last uses of `resources`.
  std::vector<cl_event> order_after(const std::vector<LastUse*>& resources, const Manner& manner) {
    std::vector<cl_event> after;
    for (const LastUse* use : resources) {
      const bool same_queue = use->queue == manner.queue;
      if (use->event == nullptr || (same_queue && manner.queue != kOutOfOrder)) continue;
      cl_command_queue queue = queues_.at(use->queue).get();
      if (same_queue && manner.by_barrier) {
        check(clEnqueueBarrierWithWaitList(queue, 0, nullptr, nullptr), "a barrier");
      } else {
        check(clFlush(queue), "clFlush");
        after.push_back(use->event);
      }
    }
    return after;
  }

  const Session& session_;
  std::array<Owned<cl_command_queue>, kQueues> queues_;
  std::vector<Gate> gates_;
  std::vector<Owned<cl_event>> events_;
  std::size_t reported_ = 0;
};

}  // namespace clferry::accelerator::test
