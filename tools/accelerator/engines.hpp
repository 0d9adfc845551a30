#pragma once

#include "counters.hpp"
#include "staging_blocks.hpp"

#include <clferry/engine.hpp>

#include <CL/cl.h>

#include <map>
#include <memory>
#include <mutex>

namespace clferry::accelerator {

struct DeviceEngine {
  /// `Decision::taken_over`, or why the engine must not be given transfers.
  Decision decision;
  /// Null if it is of no use, either for transfers or for the trace.
  std::shared_ptr<const Engine> engine = nullptr;
  std::shared_ptr<StagingBlocks> staging = nullptr;
};

/// The engines of one of the program's contexts, one for each device, each made when first needed.
/// The program's references to the context and its queues each own a share of this. The driver's
/// count would never reach zero, since an engine retains the context.
class Engines {
 public:
  explicit Engines(cl_context context) : context_(context) {}
  Engines(const Engines&) = delete;
  Engines& operator=(const Engines&) = delete;
  ~Engines();

  [[nodiscard]] DeviceEngine for_device(cl_device_id device);

  /// Whether this thread is starting an engine, so that what it retains is not the program's.
  [[nodiscard]] static bool starting();

 private:
  cl_context context_;
  std::mutex mutex_;
  std::map<cl_device_id, DeviceEngine> by_device_;
};

}  // namespace clferry::accelerator
