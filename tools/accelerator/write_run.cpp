#include "write_run.hpp"

#include "events.hpp"
#include "host_memory.hpp"
#include "layer.hpp"
#include "memory.hpp"
#include "profiler.hpp"
#include "queue_lock.hpp"

#include <clferry/detail/process.hpp>
#include <clferry/log.hpp>

#include <string>
#include <utility>

namespace clferry::accelerator {
namespace {

/// From this size on, a write gains more by being cut into pieces, as the engine does.
constexpr std::size_t kRunsBelowBytes = std::size_t{2} << 20;
/// A queue's first writes are passed on, so that a program with only a few pays for no pinning.
constexpr unsigned kWritesBeforeStaging = 8;
/// After a longer pause the copy threads have to wake, and the driver is faster.
constexpr std::chrono::milliseconds kLongestPause{2};

bool stage(Queue& queue, const Request& request, const Call& call) {
  const std::size_t bytes = request.region[0];
  const DeviceEngine device = queue.engines->for_device(queue.device);
  if (device.decision != Decision::taken_over) return false;
  const ExclusiveQueueLock lock(queue, {}, CommandKind::plain_write);
  if (!lock || !queue.write_run.admits_write(queue.handle)) return false;

  const Clock::time_point start = Clock::now();
  PinnedMemory block = device.staging->take(*device.engine, bytes);
  if (block.bytes().empty()) return false;
  device.engine->copy_host_rect({block.bytes().data()}, {request.host}, {bytes}).wait();

  cl_event written = nullptr;
  const cl_int status = enqueue_profiled(
      queue, {Activity::Kind::upload, "staged write", bytes}, &written, [&](cl_event* done) {
        return next.clEnqueueWriteBuffer(queue.handle, request.memory, CL_FALSE,
                                         request.in_memory.origin[0], bytes, block.bytes().data(),
                                         0, nullptr, done);
      });
  if (status != CL_SUCCESS) return false;
  next.clFlush(queue.handle);
  if (call.done != nullptr) next.clRetainEvent(*call.done = written);
  device.staging->keep_until(written, std::move(block));
  counters()
      .at(Method::copy, Decision::taken_over, Direction::to_device)
      .add_time(bytes, Clock::now() - start);
  return true;
}

}  // namespace

CommandKind kind_of(const Request& request, const Call& call) {
  return request.type == CL_COMMAND_WRITE_BUFFER && call.count == 0 && call.after == nullptr
             ? CommandKind::plain_write
             : CommandKind::other;
}

bool WriteRun::admits_write(cl_command_queue queue) {
  const Clock::time_point previous = std::exchange(last_write_, Clock::now());
  if (interrupted_.exchange(false)) {
    state_ = State::needs_marker;
    return false;
  }
  if (last_write_ - previous > kLongestPause) return false;
  if (writes_in_runs_ < kWritesBeforeStaging) {
    ++writes_in_runs_;
    return false;
  }
  if (state_ == State::needs_marker && replace_marker(queue)) state_ = State::waits_for_marker;
  // A poll alone does not make what earlier reads have written visible to this thread.
  if (state_ == State::waits_for_marker && status_of(marker_) == CL_COMPLETE &&
      next.clWaitForEvents(1, &marker_) == CL_SUCCESS) {
    state_ = State::only_writes_left;
  }
  return state_ == State::only_writes_left;
}

bool WriteRun::replace_marker(cl_command_queue queue) {
  if (marker_ != nullptr) {
    // It is held until it has ended, because PoCL aborts when an event that nobody holds fails.
    if (status_of(marker_) > CL_COMPLETE) return false;
    next.clReleaseEvent(std::exchange(marker_, nullptr));
  }
  return next.clEnqueueMarkerWithWaitList(queue, 0, nullptr, &marker_) == CL_SUCCESS &&
         next.clFlush(queue) == CL_SUCCESS;
}

WriteRun::~WriteRun() {
  if (marker_ != nullptr) next.clReleaseEvent(marker_);
}

bool stage_write(Queue& queue, const Request& request, const Call& call) {
  const std::size_t bytes = request.region[0];
  if (bytes < least_run_bytes || bytes >= kRunsBelowBytes || call.blocking != CL_FALSE ||
      kind_of(request, call) != CommandKind::plain_write || !queue.in_order || in_callback() ||
      detail::process::exit_has_begun()) {
    return false;
  }
  const std::optional<MemoryFacts> facts = facts_of(request.memory);
  if (!facts || !validate(request, *facts) || driver_knows(request.host)) return false;
  try {
    return stage(queue, request, call);
  } catch (const std::exception& error) {
    log(LogLevel::debug, std::string("a write goes to the driver: ") + error.what());
    return false;
  }
}

}  // namespace clferry::accelerator
