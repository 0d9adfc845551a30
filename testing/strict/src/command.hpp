#pragma once

#include <array>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <vector>

#include "memory.hpp"
#include "object.hpp"

namespace clferry::strict {

struct Use {
  std::shared_ptr<Memory> memory;
  Access access;
};

/// What a command does. Every function may be empty; a marker has none.
struct Work {
  cl_command_type type = CL_COMMAND_MARKER;
  std::vector<Use> uses{};
  /// Runs just before `run`. Returns false to skip it.
  std::function<bool()> begin{};
  /// The work itself, without the mutex.
  std::function<cl_int()> run{};
  /// What a failure leaves behind, without the mutex.
  std::function<void()> corrupt{};
  /// Runs last, whatever the outcome.
  std::function<void(bool succeeded)> end{};
};

struct Event;

struct Queue : ObjectOf<cl_command_queue, CL_INVALID_COMMAND_QUEUE> {
  using ObjectOf::ObjectOf;
  ~Queue() override { driver().real->clReleaseCommandQueue(handle()); }

  std::shared_ptr<Context> context;
  cl_device_id device = nullptr;
  cl_command_queue_properties properties = 0;
  /// Commands that have not ended, oldest first.
  std::list<std::shared_ptr<Event>> pending;
  std::vector<std::shared_ptr<Event>> unflushed;
  std::weak_ptr<Event> last_barrier;
};

/// A command or a user event. The real driver never sees one, and no handle is used twice.
struct Event : ObjectOf<cl_event, CL_INVALID_EVENT> {
  struct Dependant {
    std::shared_ptr<Event> command;
    /// Only a wait list passes on a failure; a command that is merely next in the queue runs.
    bool through_wait_list;
  };
  struct Callback {
    cl_int status;
    void(CL_CALLBACK* function)(cl_event, cl_int, void*);
    void* data;
  };

  Event();
  ~Event() override;

  bool ended() const { return status <= CL_COMPLETE; }
  /// Moves on to `next`, notes the time, and posts the callbacks that are now due.
  void advance(cl_int next);
  /// Lowers the peak of live events to their number now.
  static void reset_peak();

  const char* call = current_call;
  cl_command_type type = CL_COMMAND_USER;
  std::shared_ptr<Context> context;
  /// Null for a user event.
  std::shared_ptr<Queue> queue;
  std::list<std::shared_ptr<Event>>::iterator place_in_queue;
  Work work;
  cl_int status = CL_QUEUED;
  /// Indexed by status.
  std::array<Clock::time_point, CL_QUEUED + 1> times{};
  std::vector<Callback> waiting_callbacks;

  /// Prerequisites that have not ended, and one more until the flush.
  std::size_t blockers = 1;
  std::vector<Dependant> dependants;
  bool prerequisite_failed = false;
  Clock::time_point not_before;
  /// Runs only once something needs it, or after a long delay.
  bool is_deferred = false;
  /// Its place in the order in which all commands ended.
  std::uint64_t ended_as = 0;

  std::optional<cl_int> last_polled_status;
  Clock::time_point first_polled;

 protected:
  void last_reference_gone() override;
};

/// The arguments that every clEnqueue* call has.
struct Enqueue {
  cl_command_queue queue = nullptr;
  cl_uint wait_count = 0;
  const cl_event* wait_list = nullptr;
  cl_event* event = nullptr;
  cl_bool blocking = CL_FALSE;
};

}  // namespace clferry::strict
