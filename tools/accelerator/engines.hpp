#pragma once

#include "ledger.hpp"

#include <clferry/engine.hpp>

#include <CL/cl.h>

#include <map>
#include <memory>
#include <mutex>

namespace clferry::accelerator {

/// The engines of one of the program's contexts, one for each device, each made when first needed.
/// The program's references to the context and its queues each own a share of this. The driver's
/// count would never reach zero, since an engine retains the context.
class Engines {
 public:
  struct Offer {
    std::shared_ptr<const Engine> engine;
    Verdict verdict;  ///< Why there is no engine, if there is none.
  };

  explicit Engines(cl_context context) : context_(context) {}
  Engines(const Engines&) = delete;
  Engines& operator=(const Engines&) = delete;
  ~Engines();

  [[nodiscard]] Offer for_device(cl_device_id device);

  /// Whether this thread is starting an engine, so that what it retains is not the program's.
  [[nodiscard]] static bool starting();

 private:
  cl_context context_;
  std::mutex mutex_;
  std::map<cl_device_id, Offer> offers_;
};

}  // namespace clferry::accelerator
