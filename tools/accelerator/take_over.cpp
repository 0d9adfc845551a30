#include "take_over.hpp"

#include "events.hpp"
#include "host_memory.hpp"
#include "layer.hpp"
#include "memory.hpp"
#include "polling.hpp"
#include "queue_lock.hpp"

#include <clferry/detail/process.hpp>
#include <clferry/log.hpp>

#include <algorithm>
#include <climits>
#include <span>
#include <string>
#include <utility>

namespace clferry::accelerator {
namespace {

using namespace std::chrono_literals;

/// Drivers differ in what they make of a list that is malformed, or has failed already.
bool is_sound_wait_list(const Call& call) {
  if ((call.count == 0) != (call.after == nullptr)) return false;
  const std::span events(call.after, call.count);
  return std::all_of(events.begin(), events.end(),
                     [](cl_event event) { return event != nullptr && status_of(event) >= 0; });
}

bool suits_queue(const MemoryFacts& facts, const Queue& queue) {
  if (facts.context != queue.context) return false;
  // There the call waits for the copy, which a callback may not.
  if (queue.quirks.user_event_delays_errors && in_callback()) return false;
  if (facts.sub_buffer_offset == 0) return true;
  const std::size_t alignment =
      query<cl_uint>(next.clGetDeviceInfo, queue.device, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / CHAR_BIT;
  return alignment != 0 && facts.sub_buffer_offset % alignment == 0;
}

Outcome run_blocking(Queue& queue, Copy& copy, const Call& call, CommandKind kind) {
  {
    // Waiting costs little here: the call would wait behind the other thread's command anyway.
    const ExclusiveQueueLock lock(queue, 100ms, kind);
    if (!lock) return {Decision::queue_busy};
    if (!copy.enqueue_markers(queue.handle, call)) return {Decision::unsafe};
  }
  copy.start();
  const cl_int status = copy.finish();
  copy.wait_for_end_marker();
  if (status == CL_SUCCESS && call.done != nullptr) *call.done = copy.event_for_program();
  return {Decision::taken_over, status};
}

Outcome run_non_blocking(Queue& queue, std::unique_ptr<Copy> copy, const Call& call,
                         CommandKind kind) {
  // Held until the copy is submitted, so that the worker gets the copies in the queue's order.
  const ExclusiveQueueLock lock(queue, 1ms, kind);
  if (!lock) return {Decision::queue_busy};
  queue.worker->reserve();
  if (!copy->enqueue_markers(queue.handle, call)) {
    queue.worker->submit(nullptr);
    return {Decision::unsafe};
  }
  next.clFlush(queue.handle);
  if (call.done != nullptr) *call.done = copy->event_for_program();
  queue.worker->submit(std::move(copy));
  return {Decision::taken_over};
}

/// Whether the start marker succeeds in time. It may depend on the program in a way that the layer
/// does not see, such as a queue that it has yet to flush, or a callback that waits for our lock.
bool turn_comes(const Queue& queue, const Copy& copy, std::chrono::nanoseconds timeout) {
  const auto may_start = [&] { return copy.may_start(); };
  const auto must_stop = [&] { return may_start() || queue.callbacks_waiting != 0; };
  return (poll_until(may_start, kSpinTime) || poll_until(must_stop, timeout - kSpinTime)) &&
         copy.start_marker_status() == CL_COMPLETE;
}

// For NVIDIA's driver, on which a user event would hand the queue to a thread that reports errors
// late.
Outcome run_within_call(Queue& queue, Copy& copy, const Call& call, CommandKind kind,
                        std::size_t bytes) {
  const bool blocking = call.blocking != CL_FALSE;
  const ExclusiveQueueLock lock(queue, blocking ? 100ms : 1ms, kind);
  if (!lock) return {Decision::queue_busy};
  // The call waits for the copy's turn, which must not depend on what the program does next.
  if (has_unset_user_event(queue.context) || !copy.enqueue_start_marker(queue.handle, call) ||
      next.clFlush(queue.handle) != CL_SUCCESS) {
    return {Decision::unsafe};
  }
  if (!turn_comes(queue, copy, turn_timeout(bytes, blocking, non_blocking_wait)))
    return {Decision::queue_busy};
  copy.start();
  // Nothing has seen the copy yet, so after a failure the driver may as well make it again.
  if (copy.finish() != CL_SUCCESS) return {Decision::unsafe};
  if (call.done == nullptr) return {Decision::taken_over};
  if (!copy.enqueue_end_marker(queue.handle)) return {Decision::unsafe};
  copy.wait_for_end_marker();
  *call.done = copy.event_for_program();
  return {Decision::taken_over};
}

Outcome try_take_over(Queue& queue, const Request& request, const MemoryFacts& facts,
                      const Call& call) {
  const std::optional<Transfer> transfer = validate(request, facts);
  if (!transfer || !suits_queue(facts, queue) || !is_sound_wait_list(call) ||
      detail::process::exit_has_begun()) {
    return {Decision::unsafe};
  }
  if (driver_knows(static_cast<std::byte*>(request.host) + transfer->on_host.offset)) {
    return {Decision::pinned};
  }
  DeviceEngine device = queue.engines->for_device(queue.device);
  if (device.decision != Decision::taken_over) return {device.decision};

  auto copy = std::make_unique<Copy>(std::move(device.engine), request, *transfer);
  const CommandKind kind = kind_of(request, call);
  if (queue.quirks.user_event_delays_errors)
    return run_within_call(queue, *copy, call, kind, transfer->bytes());
  return call.blocking != CL_FALSE ? run_blocking(queue, *copy, call, kind)
                                   : run_non_blocking(queue, std::move(copy), call, kind);
}

}  // namespace

Outcome take_over(Queue& queue, const Request& request, const Call& call) {
  try {
    if (const auto facts = facts_of(request.memory))
      return try_take_over(queue, request, *facts, call);
  } catch (const std::exception& error) {
    log(LogLevel::debug, std::string("a copy goes to the driver: ") + error.what());
  }
  return {Decision::unsafe};
}

}  // namespace clferry::accelerator
