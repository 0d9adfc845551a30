#pragma once

#include "counters.hpp"
#include "polling.hpp"
#include "transfer.hpp"

#include <clferry/engine.hpp>

#include <CL/cl.h>

#include <chrono>
#include <exception>
#include <memory>
#include <optional>

namespace clferry::accelerator {

/// A read or write that the engine makes in the driver's place.
///
/// Two markers stand for it in the program's queue. The start marker has the program's wait list,
/// and completes when the copy may begin. The end marker waits for a user event that is set when
/// the copy has ended, so whatever would have waited for the copy waits for that marker. A caller
/// that locks the queue for the whole copy needs no user event: it enqueues the end marker
/// afterwards.
class Copy {
 public:
  /// Retains the memory object. Throws if the engine cannot take it.
  Copy(std::shared_ptr<const Engine> engine, const Request& request, const Transfer& transfer);
  Copy(const Copy&) = delete;
  Copy& operator=(const Copy&) = delete;
  ~Copy();

  /// Enqueues both markers, with a user event between them. False if the driver refuses, and then
  /// nothing in the queue waits for the copy.
  [[nodiscard]] bool enqueue_markers(cl_command_queue queue, const Call& call);

  /// One marker at a time, with no user event.
  [[nodiscard]] bool enqueue_start_marker(cl_command_queue queue, const Call& call);
  [[nodiscard]] bool enqueue_end_marker(cl_command_queue queue);

  /// The end marker's event, which from now on answers queries as the copy's own would. The program
  /// owns the reference.
  [[nodiscard]] cl_event event_for_program() const;

  [[nodiscard]] cl_int start_marker_status() const;

  /// Whether the start marker has ended, so that `start` would not block.
  [[nodiscard]] bool may_start() const { return start_marker_status() <= CL_COMPLETE; }

  /// Waits for the start marker, and hands the bytes to the engine unless the marker has failed.
  void start();

  /// In place of `start`: the copy fails without moving a byte.
  void abandon();

  [[nodiscard]] bool started() const { return started_.has_value(); }

  /// Whether `finish` would not block, after waiting at most `timeout` for that.
  [[nodiscard]] bool wait_for(std::chrono::nanoseconds timeout) const;

  /// Waits for the bytes, sets the user event, and returns what a blocking call would.
  cl_int finish();

  void wait_for_end_marker() const;

 private:
  [[nodiscard]] bool has_user_event() const { return user_event_ != nullptr; }
  [[nodiscard]] cl_int enqueue_timed_marker(cl_command_queue queue, cl_event after,
                                            cl_event* done) const;
  [[nodiscard]] Event submit() const;
  void fail(const std::exception& error);

  std::shared_ptr<const Engine> engine_;
  Request request_;
  Transfer transfer_;
  DeviceSurface surface_;
  /// Retained to the end. The program may release it the moment that the user event is set, while
  /// this thread is still inside that call, and the specification does not say that events keep it.
  cl_context context_;
  /// Not released before the user event is set, which the specification leaves undefined.
  cl_mem scratch_ = nullptr;
  // All are held to the end, because PoCL aborts when an event that nobody holds fails.
  cl_event untimed_start_marker_ = nullptr;
  cl_event start_marker_ = nullptr;
  cl_event user_event_ = nullptr;
  cl_event end_marker_ = nullptr;
  std::optional<Clock::time_point> started_;
  Event moved_;
  cl_int status_ = CL_COMPLETE;  ///< For the user event.
  cl_int result_ = CL_SUCCESS;   ///< For a blocking call.
};

}  // namespace clferry::accelerator
