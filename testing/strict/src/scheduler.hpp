#pragma once

#include <memory>
#include <vector>

#include "command.hpp"

namespace clferry::strict {

/// The device: runs flushed commands late, in seeded random order, one kernel at a time.
class Scheduler {
 public:
  /// Checks the common arguments and queues the work. A blocking call also waits for it.
  std::shared_ptr<Event> enqueue(const Enqueue& call, Work work);
  void flush(Queue& queue);
  /// Flushes the event's queue and sleeps until the event has ended.
  void wait(Event& event);
  /// Ends a user event or a command, and releases what waited for it.
  void end(Event& event, cl_int status);
  /// Tells a deferred command that something needs it.
  void stop_deferring(Event& command);

  /// Notes that the host has properly synchronised with `event`, and so with all that ended before.
  void synchronise(const Event& event);
  void synchronise_with_all() { synchronised_up_to_ = ended_count_; }
  bool synchronised(const Event& event) const { return event.ended_as <= synchronised_up_to_; }

  void set_paused(bool paused);
  /// Ends a freeze, and lets the next one happen.
  void unfreeze();
  /// Sleeps until nothing is running or able to.
  void wait_until_idle();

 private:
  void depend(const std::shared_ptr<Event>& command, Event& prerequisite, bool through_wait_list);
  void order_in_queue(const std::shared_ptr<Event>& command, bool has_wait_list);
  void unblock(const std::shared_ptr<Event>& command);
  void freeze_if_second_queue(const Event& command);
  /// A random command that may start now; if there is none, sleeps for a while and returns null.
  std::shared_ptr<Event> take_or_sleep();
  cl_int execute(Event& command);
  [[noreturn]] void work_forever();

  std::vector<std::shared_ptr<Event>> ready_;
  std::vector<std::shared_ptr<Event>> running_;
  std::condition_variable work_arrived_;
  std::condition_variable command_ended_;
  std::optional<Clock::time_point> frozen_until_;
  /// The last queue to flush a read or write. Only compared, since it may be gone.
  const Queue* last_transfer_queue_ = nullptr;
  std::uint64_t ended_count_ = 0;
  std::uint64_t synchronised_up_to_ = 0;
  /// Workers that are copying or briefly idle, and will soon look for work unasked.
  int awake_workers_ = 0;
  bool started_ = false;
  bool paused_ = false;
};

Scheduler& scheduler();

}  // namespace clferry::strict
