#pragma once

#include "compute/burst.hpp"
#include "device/queues.hpp"
#include "work/callback_threads.hpp"
#include "work/meter.hpp"
#include "work/scheduler.hpp"

namespace clferry::detail {

/// What an engine's kernels run on.
struct ComputeResources {
  cl_context context;
  cl_device_id device;
  Queues& queues;
  Scheduler& scheduler;
  CallbackThreads& callback_threads;
  Meter& meter;
  Burst burst = {};
};

}  // namespace clferry::detail
