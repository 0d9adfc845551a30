#include "queues.hpp"

#include "events.hpp"
#include "layer.hpp"
#include "pause.hpp"
#include "registry.hpp"

#include <clferry/log.hpp>

#include <utility>

namespace clferry::accelerator {
namespace {

constexpr cl_uint kNvidia = 0x10DE;

using Contexts = Registry<cl_context, Engines>;
using Queues = Registry<cl_command_queue, Queue>;

/// The queue that this thread has claimed. A driver may run the program's callbacks inside any
/// call.
thread_local const Queue* claimed_queue = nullptr;

using Clock = std::chrono::steady_clock;

/// A callback may be running on the very thread of the driver that the claimant's copy needs.
void lock_in_callback(Queue& queue, std::shared_lock<std::shared_mutex>& lock) {
  if (lock.try_lock()) return;
  ++queue.callbacks_waiting;
  const Clock::time_point start = Clock::now();
  while (!lock.try_lock() && Clock::now() - start < std::chrono::seconds(5))
    pause_after(Clock::now() - start);
  --queue.callbacks_waiting;
  if (!lock) log(LogLevel::warn, "a callback's command goes ahead of a copy that has stalled");
}

template <auto kEntry, class... Arguments>
cl_context CL_API_CALL create_context(Arguments... arguments) {
  cl_context context = (next.*kEntry)(arguments...);
  if (context != nullptr) Contexts::instance().add(context, std::make_shared<Engines>(context));
  return context;
}

cl_int CL_API_CALL retain_context(cl_context context) {
  if (!Engines::starting()) Contexts::instance().retain(context);
  return next.clRetainContext(context);
}

cl_int CL_API_CALL release_context(cl_context context) {
  if (!Engines::starting()) Contexts::instance().release(context);
  return next.clReleaseContext(context);
}

template <auto kEntry, class... Arguments>
cl_command_queue CL_API_CALL create_queue(cl_context context, cl_device_id device,
                                          Arguments... arguments) {
  cl_command_queue handle = (next.*kEntry)(context, device, arguments...);
  if (handle == nullptr || Engines::starting()) return handle;
  const auto properties =
      query<cl_command_queue_properties>(next.clGetCommandQueueInfo, handle, CL_QUEUE_PROPERTIES);
  if ((properties & CL_QUEUE_ON_DEVICE) != 0) return handle;

  auto queue = std::make_shared<Queue>();
  queue->handle = handle;
  queue->context = context;
  queue->device = device;
  queue->engines = Contexts::instance().find(context);
  // The program may have released the context, and found it again through another object.
  if (!queue->engines) queue->engines = std::make_shared<Engines>(context);
  queue->on_nvidia = query<cl_uint>(next.clGetDeviceInfo, device, CL_DEVICE_VENDOR_ID) == kNvidia;
  const bool in_order = (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
  queue->courier = std::make_shared<Courier>(in_order);
  Queues::instance().add(handle, std::move(queue));
  return handle;
}

cl_int CL_API_CALL retain_queue(cl_command_queue handle) {
  Queues::instance().retain(handle);
  return next.clRetainCommandQueue(handle);
}

cl_int CL_API_CALL release_queue(cl_command_queue handle) {
  Queues::instance().release(handle);
  return next.clReleaseCommandQueue(handle);
}

template <auto kEntry, class... Arguments>
cl_int CL_API_CALL enqueue(cl_command_queue handle, Arguments... arguments) {
  const EnqueueGuard guard(handle);
  return (next.*kEntry)(handle, arguments...);
}

template <auto... kEntries>
void guard_enqueues(cl_icd_dispatch& table) {
  (intercept(table.*kEntries, enqueue<kEntries>), ...);
}

}  // namespace

std::shared_ptr<Queue> find_queue(cl_command_queue handle) {
  return Queues::instance().find(handle);
}

EnqueueGuard::EnqueueGuard(std::shared_ptr<Queue> queue) : queue_(std::move(queue)) {
  if (!queue_ || queue_.get() == claimed_queue) return;
  lock_ = std::shared_lock(queue_->gate, std::defer_lock);
  in_callback() ? lock_in_callback(*queue_, lock_) : lock_.lock();
}

QueueClaim::QueueClaim(Queue& queue, std::chrono::nanoseconds patience)
    : queue_(queue), lock_(queue.gate, std::defer_lock) {
  if (claimed_queue != nullptr) return;
  const Clock::time_point start = Clock::now();
  Clock::time_point deadline = start + patience;
  while (queue.callbacks_waiting != 0 || !lock_.try_lock()) {
    const Clock::time_point now = Clock::now();
    if (queue.is_claimed) deadline = now + patience;
    if (now >= deadline) return;
    pause_after(now - start);
  }
  queue.is_claimed = true;
  claimed_queue = &queue;
}

QueueClaim::~QueueClaim() {
  if (!lock_.owns_lock()) return;
  queue_.is_claimed = false;
  claimed_queue = nullptr;
}

void intercept_queues(cl_icd_dispatch& table) {
  using Table = cl_icd_dispatch;
  intercept(table.clCreateContext, create_context<&Table::clCreateContext>);
  intercept(table.clCreateContextFromType, create_context<&Table::clCreateContextFromType>);
  intercept(table.clRetainContext, retain_context);
  intercept(table.clReleaseContext, release_context);
  intercept(table.clCreateCommandQueue, create_queue<&Table::clCreateCommandQueue>);
  intercept(table.clCreateCommandQueueWithProperties,
            create_queue<&Table::clCreateCommandQueueWithProperties>);
  intercept(table.clRetainCommandQueue, retain_queue);
  intercept(table.clReleaseCommandQueue, release_queue);
  // Reads, writes, maps and SVM frees have hooks of their own.
  guard_enqueues<
      &Table::clEnqueueNDRangeKernel, &Table::clEnqueueTask, &Table::clEnqueueNativeKernel,
      &Table::clEnqueueCopyBuffer, &Table::clEnqueueCopyBufferRect, &Table::clEnqueueCopyImage,
      &Table::clEnqueueCopyImageToBuffer, &Table::clEnqueueCopyBufferToImage,
      &Table::clEnqueueFillBuffer, &Table::clEnqueueFillImage, &Table::clEnqueueMigrateMemObjects,
      &Table::clEnqueueMarker, &Table::clEnqueueMarkerWithWaitList, &Table::clEnqueueBarrier,
      &Table::clEnqueueBarrierWithWaitList, &Table::clEnqueueWaitForEvents,
      &Table::clEnqueueSVMMemcpy, &Table::clEnqueueSVMMemFill, &Table::clEnqueueSVMMap,
      &Table::clEnqueueSVMUnmap, &Table::clEnqueueSVMMigrateMem, &Table::clEnqueueAcquireGLObjects,
      &Table::clEnqueueReleaseGLObjects, &Table::clEnqueueAcquireEGLObjectsKHR,
      &Table::clEnqueueReleaseEGLObjectsKHR>(table);
}

}  // namespace clferry::accelerator
