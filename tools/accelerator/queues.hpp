#pragma once

// The program's contexts and queues.

#include "copy_worker.hpp"
#include "engines.hpp"
#include "write_run.hpp"

#include <clferry/detail/quirks.hpp>

#include <CL/cl_icd.h>

#include <atomic>
#include <memory>
#include <shared_mutex>
#include <vector>

namespace clferry::accelerator {

struct Queue {
  cl_command_queue handle = nullptr;
  cl_context context = nullptr;
  cl_device_id device = nullptr;
  bool in_order = true;
  detail::Quirks quirks;
  bool shares_host_memory = false;
  /// The layer has turned profiling on, and hides that from the program.
  bool has_added_profiling = false;
  /// The list that the program gave to `clCreateCommandQueueWithProperties`, with its final zero.
  std::vector<cl_queue_properties> properties;

  std::shared_ptr<Engines> engines;
  std::shared_ptr<CopyWorker> worker;
  WriteRun write_run;

  // The state of the locks in queue_lock.hpp.
  std::shared_mutex mutex;
  std::atomic<bool> is_locked_exclusively = false;
  std::atomic<unsigned> callbacks_waiting = 0;
};

void intercept_queues(cl_icd_dispatch& table);

/// Null for the engines' own queues, and for a handle that the layer never saw made.
[[nodiscard]] std::shared_ptr<Queue> find_queue(cl_command_queue handle);

/// Null if the program holds no reference to the context.
[[nodiscard]] std::shared_ptr<Engines> find_engines(cl_context context);

}  // namespace clferry::accelerator
