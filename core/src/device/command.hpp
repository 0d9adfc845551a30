#pragma once

#include <clferry/activity.hpp>

#include "base/logger.hpp"
#include "base/opencl.hpp"
#include "device/backoff.hpp"

#include <optional>
#include <string_view>

namespace clferry::detail {

/// A command in one of the driver's queues. Whatever call fails on the way, it counts as ended only
/// when the driver is done with its memory.
class Command {
 public:
  /// A command that is yet to be enqueued, with `event_slot()` for its event.
  Command(cl_command_queue queue, std::string_view what) : queue_(queue), what_(what) {}

  /// Runs `enqueue(cl_event*)`, and throws if that fails. `what` has static storage.
  template <class Enqueue>
  static Command issue(cl_command_queue queue, std::string_view what, Enqueue&& enqueue) {
    Command command(queue, what);
    check(enqueue(command.event_slot()), what);
    return command;
  }

  /// Must precede `poll`: an unflushed command need never start.
  void flush() noexcept;

  /// Whether the command has ended. After `true`, the host sees what it wrote.
  [[nodiscard]] bool poll() noexcept;

  /// Waits in the driver, which spins: only for a command that has ended or is about to.
  void wait() noexcept;

  /// A cheaper `wait`, once a later command of the same in-order queue has been seen to succeed.
  void collect() noexcept;

  /// Flushes, waits without keeping a core busy, and throws if the command failed.
  void finish(const Logger& logger);

  /// Throws if the command, which has ended, failed.
  void check_status() const { check(status_, what_); }

  [[nodiscard]] cl_event event() const noexcept { return event_(); }
  [[nodiscard]] cl_event* event_slot() noexcept { return &event_(); }

  /// When the command ran, if its queue has profiling and it has ended well.
  [[nodiscard]] std::optional<Activity> activity(Activity::Kind kind,
                                                 std::size_t bytes) const noexcept;

 private:
  void note(cl_int status) noexcept;
  void await(bool has_succeeded) noexcept;

  cl_command_queue queue_;
  std::string_view what_;
  cl::Event event_;
  Clock::time_point issued_ = Clock::now();
  cl_int status_ = CL_SUCCESS;
  bool ended_ = false;
};

}  // namespace clferry::detail
