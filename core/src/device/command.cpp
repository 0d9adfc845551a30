#include "device/command.hpp"

#include <thread>
#include "base/system.hpp"

namespace clferry::detail {
namespace {

cl_int read_state(cl_event event, cl_int& state) {
  return clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(state), &state, nullptr);
}

}  // namespace

void Command::note(cl_int status) noexcept {
  if (status_ == CL_SUCCESS) status_ = status;
}

void Command::flush() noexcept {
  const cl_int status = clFlush(queue_);
  if (status == CL_SUCCESS) return;
  note(status);
  wait();
}

bool Command::poll() noexcept {
  if (ended_) return true;
  cl_int state = CL_QUEUED;
  const cl_int status = read_state(event(), state);
  if (status == CL_SUCCESS && state > CL_COMPLETE) return false;
  note(status);
  // Seeing CL_COMPLETE does not make the command's writes visible; waiting for it does.
  await(/*has_succeeded=*/status == CL_SUCCESS && state == CL_COMPLETE);
  return true;
}

void Command::wait() noexcept {
  if (!ended_) await(/*has_succeeded=*/false);
}

void Command::collect() noexcept {
  if (ended_) return;
  cl_int state = CL_QUEUED;
  ended_ = read_state(event(), state) == CL_SUCCESS && state == CL_COMPLETE;
  wait();
}

void Command::await(bool has_succeeded) noexcept {
  ended_ = true;
  const cl_int status = clWaitForEvents(1, &event_());
  if (has_succeeded && status == CL_SUCCESS) return;
  // Asked even after a good wait: NVIDIA's can succeed on an event that has failed.
  cl_int state = CL_QUEUED;
  const cl_int reading = read_state(event(), state);
  if (reading == CL_SUCCESS && state < CL_COMPLETE) {
    note(state);
    return;
  }
  if (status == CL_SUCCESS) {
    note(reading);
    return;
  }
  // The wait failed, not the command, which may therefore still be running.
  note(status);
  clFinish(queue_);
}

void Command::finish(const Logger& logger) {
  flush();
  const Backoff backoff;
  StallWatch stall;
  while (!poll()) {
    const Clock::time_point now = Clock::now();
    if (stall.is_due(now)) stall.warn(logger, what_, StallWatch::kDeviceAdvice);
    system::sleep_until(backoff.next_poll(now, tuning::kBriefSpin));
  }
  check_status();
}

std::optional<Activity> Command::activity(Activity::Kind kind, std::size_t bytes) const noexcept {
  cl_ulong queued = 0;
  cl_ulong start = 0;
  cl_ulong end = 0;
  const auto read = [&](cl_profiling_info moment, cl_ulong& time) {
    return clGetEventProfilingInfo(event(), moment, sizeof(time), &time, nullptr) == CL_SUCCESS;
  };
  if (!read(CL_PROFILING_COMMAND_QUEUED, queued) || !read(CL_PROFILING_COMMAND_START, start) ||
      !read(CL_PROFILING_COMMAND_END, end)) {
    return std::nullopt;
  }
  // The moment of queueing is known on both clocks.
  const auto on_host = [&](cl_ulong time) {
    return issued_ + std::chrono::nanoseconds(static_cast<std::int64_t>(time - queued));
  };
  return Activity{kind, on_host(start), on_host(std::max(start, end)), bytes};
}

}  // namespace clferry::detail
