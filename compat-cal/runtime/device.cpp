#include "device.hpp"

#include "image.hpp"

#include <algorithm>

namespace clferry::cal {
namespace {

/// Programs that generate kernels without end must not fill memory with old ones.
constexpr std::size_t kMaxCachedSources = 256;

/// A driver that allows only one queue cannot have a second engine for timestamps.
bool times_everything(const DeviceInfo& info) { return info.queues == QueueMode::single; }

}  // namespace

Device::Device(CALuint ordinal, const ListedDevice& listed)
    : ordinal_(ordinal),
      engine_(
          Engine::open(std::to_string(listed.index), {.profiling = times_everything(listed.info)})),
      memory_(std::make_shared<Budget>("local memory", listed.info.memory_bytes,
                                       "free other resources first")),
      max_group_threads_(
          query<std::size_t>(clGetDeviceInfo, engine_.device(), CL_DEVICE_MAX_WORK_GROUP_SIZE)) {}

const Engine& Device::timed_engine() {
  if (times_everything(engine_.info())) return engine_;
  const std::lock_guard lock(lazy_mutex_);
  if (!timed_engine_) {
    timed_engine_ =
        Engine::attach(engine_.context(), engine_.device(), {.threads = 1, .profiling = true});
  }
  return *timed_engine_;
}

cl_command_queue Device::kernel_queue() {
  require_driver();
  const std::lock_guard lock(lazy_mutex_);
  if (!kernel_queue_) {
    const auto keep_queue = [this](cl_command_queue queue, cl_event* /*last*/) {
      const cl_int status = clRetainCommandQueue(queue);
      if (status == CL_SUCCESS) kernel_queue_.reset(queue);
      return status;
    };
    engine_.enqueue(keep_queue).wait();
  }
  return kernel_queue_.get();
}

Functions Device::load(const Object& object) {
  require_driver();
  const std::lock_guard lock(loaded_mutex_);
  const auto found = std::ranges::find_if(loaded_, [&](const Loaded& loaded) {
    return loaded.language == object.language && loaded.source == object.source;
  });
  if (found != loaded_.end()) {
    loaded_.splice(loaded_.begin(), loaded_, found);
  } else {
    const auto load_source = object.language == CAL_LANGUAGE_IL ? load_il : load_opencl_c;
    loaded_.push_front({object.language, object.source, load_source(engine_, object.source)});
    if (loaded_.size() > kMaxCachedSources) loaded_.pop_back();
  }
  return loaded_.front().functions;
}

}  // namespace clferry::cal
