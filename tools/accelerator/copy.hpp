#pragma once

#include "transfer.hpp"

#include <clferry/engine.hpp>

#include <CL/cl.h>

#include <chrono>
#include <exception>
#include <memory>

namespace clferry::accelerator {

/// A copy that the engine makes in the driver's place.
///
/// Two commands hold its place in the program's queue. The head has the program's wait list, and
/// completes when the copy may begin. The tail waits for a user event that is set when the copy
/// has ended, so whatever would have waited for the copy waits for the tail. A caller that keeps
/// the queue to itself meanwhile needs no user event: it enqueues the tail afterwards.
class Copy {
 public:
  /// Retains the memory object. Throws if the engine cannot take it.
  Copy(std::shared_ptr<const Engine> engine, const Request& request, const Transfer& transfer);
  Copy(const Copy&) = delete;
  Copy& operator=(const Copy&) = delete;
  ~Copy();

  /// Enqueues head and tail. False if the driver refuses, and then nothing that matters is in the
  /// queue.
  [[nodiscard]] bool hold_place(cl_command_queue queue, cl_uint count, const cl_event* after,
                                bool event_wanted);

  /// The two halves of that, with no user event between them.
  [[nodiscard]] bool enqueue_head(cl_command_queue queue, cl_uint count, const cl_event* after,
                                  bool event_wanted);
  [[nodiscard]] bool enqueue_tail(cl_command_queue queue);

  /// The tail, disguised for the program, which owns the reference.
  [[nodiscard]] cl_event share_event() const;

  [[nodiscard]] cl_int head_status() const;

  /// Whether the head has ended, so that `start` would not block.
  [[nodiscard]] bool may_start() const { return head_status() <= CL_COMPLETE; }

  /// Waits for the head, and hands the bytes to the engine unless that has failed.
  void start();

  /// In place of `start`: the copy fails without moving a byte.
  void abandon();

  [[nodiscard]] bool started() const { return started_; }

  /// Whether `finish` would not block, after waiting at most `timeout` for that.
  [[nodiscard]] bool wait_for(std::chrono::nanoseconds timeout) const;

  /// Waits for the bytes, lets the tail go, and returns what a blocking call would.
  cl_int finish();

  void wait_for_tail() const;

 private:
  [[nodiscard]] bool is_held() const { return ended_ != nullptr; }
  [[nodiscard]] cl_int stamp(cl_command_queue queue, cl_event after, cl_event* done) const;
  [[nodiscard]] Event submit() const;
  void fail(const std::exception& error);

  std::shared_ptr<const Engine> engine_;
  Request request_;
  Transfer transfer_;
  DeviceSurface surface_;
  /// Retained to the end. The program may release it the moment that `ended_` is set, while this
  /// thread is still inside that call, and the specification does not say that events keep it.
  cl_context context_;
  /// Not released before `ended_` is set, which the specification leaves undefined.
  cl_mem scratch_ = nullptr;
  // All are held to the end: PoCL aborts when an event that nobody holds fails.
  cl_event before_head_ = nullptr;
  cl_event head_ = nullptr;
  cl_event ended_ = nullptr;
  cl_event tail_ = nullptr;
  bool started_ = false;
  Event moved_;
  cl_int status_ = CL_COMPLETE;  ///< For the tail.
  cl_int result_ = CL_SUCCESS;   ///< For a blocking call.
};

}  // namespace clferry::accelerator
