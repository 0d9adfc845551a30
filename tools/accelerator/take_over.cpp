#include "take_over.hpp"

#include "events.hpp"
#include "exit_hold.hpp"
#include "layer.hpp"
#include "memory.hpp"
#include "pause.hpp"

#include <clferry/log.hpp>

#include <algorithm>
#include <climits>
#include <span>
#include <string>
#include <thread>
#include <utility>

namespace clferry::accelerator {
namespace {

using namespace std::chrono_literals;

/// Drivers differ in what they make of a list that is malformed, or has failed already.
bool is_sound_wait_list(const Call& call) {
  if ((call.count == 0) != (call.after == nullptr)) return false;
  const std::span events(call.after, call.count);
  return std::all_of(events.begin(), events.end(), [](cl_event event) {
    cl_int status = 0;
    return event != nullptr &&
           next.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status,
                               nullptr) == CL_SUCCESS &&
           status >= 0;
  });
}

bool suits_queue(const MemoryFacts& facts, const Queue& queue) {
  if (facts.context != queue.context) return false;
  // There the call waits for the copy, which a callback may not.
  if (queue.on_nvidia && in_callback()) return false;
  if (facts.sub_buffer_offset == 0) return true;
  const std::size_t alignment =
      query<cl_uint>(next.clGetDeviceInfo, queue.device, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / CHAR_BIT;
  return alignment != 0 && facts.sub_buffer_offset % alignment == 0;
}

Outcome run_blocking(Queue& queue, Copy& copy, const Call& call) {
  {
    // Waiting costs little here: the call would wait behind the other thread's command anyway.
    const QueueClaim claim(queue, 100ms);
    if (!claim) return {Verdict::queue_busy};
    if (!copy.hold_place(queue.handle, call.count, call.after, call.done != nullptr))
      return {Verdict::unproven};
  }
  copy.start();
  const cl_int status = copy.finish();
  copy.wait_for_tail();
  if (status == CL_SUCCESS && call.done != nullptr) *call.done = copy.share_event();
  return {Verdict::taken_over, status};
}

Outcome run_non_blocking(Queue& queue, std::unique_ptr<Copy> copy, const Call& call) {
  // Held until delivery, so that the courier gets the copies in the queue's order.
  const QueueClaim claim(queue, 1ms);
  if (!claim) return {Verdict::queue_busy};
  queue.courier->reserve();
  if (!copy->hold_place(queue.handle, call.count, call.after, call.done != nullptr)) {
    queue.courier->deliver(nullptr);
    return {Verdict::unproven};
  }
  next.clFlush(queue.handle);
  if (call.done != nullptr) *call.done = copy->share_event();
  queue.courier->deliver(std::move(copy));
  return {Verdict::taken_over};
}

/// Whether the head succeeds in time. It may depend on the program in a way that the layer does not
/// see, such as a queue that it has yet to flush, or a callback that is waiting for our claim.
bool turn_comes(const Queue& queue, const Copy& copy, std::chrono::nanoseconds patience) {
  const auto start = std::chrono::steady_clock::now();
  while (!copy.may_start()) {
    const auto waited = std::chrono::steady_clock::now() - start;
    if (waited > patience || (waited > kSpinTime && queue.callbacks_waiting != 0)) return false;
    waited < kSpinTime ? std::this_thread::yield() : pause_after(waited);
  }
  return copy.head_status() == CL_COMPLETE;
}

// For NVIDIA's driver, on which a user event would hand the queue to a thread that reports errors
// late.
Outcome run_within_call(Queue& queue, Copy& copy, const Call& call, std::size_t bytes) {
  const bool blocking = call.blocking != CL_FALSE;
  const QueueClaim claim(queue, blocking ? 100ms : 1ms);
  if (!claim) return {Verdict::queue_busy};
  // The call waits for the copy's turn, which must not depend on what the program does next.
  if (has_unset_user_event(queue.context) ||
      !copy.enqueue_head(queue.handle, call.count, call.after, call.done != nullptr) ||
      next.clFlush(queue.handle) != CL_SUCCESS) {
    return {Verdict::unproven};
  }
  if (!turn_comes(queue, copy, patience_for(bytes, blocking, non_blocking_wait)))
    return {Verdict::queue_busy};
  copy.start();
  // Nothing has seen the copy yet, so after a failure the driver may as well make it again.
  if (copy.finish() != CL_SUCCESS) return {Verdict::unproven};
  if (call.done == nullptr) return {Verdict::taken_over};
  if (!copy.enqueue_tail(queue.handle)) return {Verdict::unproven};
  copy.wait_for_tail();
  *call.done = copy.share_event();
  return {Verdict::taken_over};
}

Outcome try_take_over(Queue& queue, const Request& request, const MemoryFacts& facts,
                      const Call& call) {
  const std::optional<Transfer> transfer = validate(request, facts);
  if (!transfer || !suits_queue(facts, queue) || !is_sound_wait_list(call) || ExitHold::exiting()) {
    return {Verdict::unproven};
  }
  if (driver_knows(static_cast<std::byte*>(request.host) + transfer->on_host.offset)) {
    return {Verdict::pinned};
  }
  Engines::Offer offer = queue.engines->for_device(queue.device);
  if (!offer.engine) return {offer.verdict};

  auto copy = std::make_unique<Copy>(std::move(offer.engine), request, *transfer);
  const Extent& extent = transfer->extent;
  if (queue.on_nvidia)
    return run_within_call(queue, *copy, call, extent.row_bytes * extent.rows * extent.slices);
  return call.blocking != CL_FALSE ? run_blocking(queue, *copy, call)
                                   : run_non_blocking(queue, std::move(copy), call);
}

}  // namespace

Outcome take_over(Queue& queue, const Request& request, const Call& call) {
  try {
    if (const auto facts = facts_of(request.memory))
      return try_take_over(queue, request, *facts, call);
  } catch (const std::exception& error) {
    log(LogLevel::debug, std::string("a copy goes to the driver: ") + error.what());
  }
  return {Verdict::unproven};
}

}  // namespace clferry::accelerator
