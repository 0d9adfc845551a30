#include "device.hpp"

#include "image.hpp"
#include "porting/ported_function.hpp"
#include "system.hpp"
#include "usage.hpp"

#include <clferry/detail/quirks.hpp>

#include <algorithm>

namespace clferry::cal {
namespace {

/// Programs that generate kernels without end must not fill memory with old ones.
constexpr std::size_t kMaxCachedSources = 256;

void count_copy(const Activity& activity) {
  if (activity.kind == Activity::Kind::kernel) return;
  count_usage(Usage::Table::copies, to_string(activity.kind),
              {.bytes = activity.bytes, .time = activity.end - activity.start});
}

Engine open_engine(const ListedDevice& listed, bool profiling) {
  Options options{.profiling = profiling};
  if (Usage::of_process() != nullptr) options.on_activity = count_copy;
  return Engine::open(std::to_string(listed.index), options);
}

/// A driver for the CPU keeps a group's arrays on the stack of one of its threads. That stack has
/// the default size, which glibc sets to only 2 MiB under `ulimit -s unlimited`.
std::size_t room_for_arrays(const DeviceInfo& info) {
  const std::size_t stack_bytes = default_stack_bytes();
  if (info.kind != DeviceKind::cpu || stack_bytes == 0) return il::kMaxGroupArrayBytes;
  return std::min(stack_bytes / 2, il::kMaxGroupArrayBytes);
}

}  // namespace

Device::Device(CALuint ordinal, const ListedDevice& listed, KernelFolders folders)
    : ordinal_(ordinal),
      folders_(std::move(folders)),
      // A driver that allows only one queue cannot have a second engine for timestamps.
      times_everything_(listed.info.queues == QueueMode::single || Usage::of_process() != nullptr),
      engine_(open_engine(listed, times_everything_)),
      memory_(std::make_shared<Budget>("local memory", listed.info.memory_bytes,
                                       "free other resources first")),
      max_group_threads_(
          query<std::size_t>(clGetDeviceInfo, engine_.device(), CL_DEVICE_MAX_WORK_GROUP_SIZE)),
      group_array_bytes_(room_for_arrays(listed.info)),
      quirks_(detail::quirks_of(engine_.device())) {
  if (!times_everything_ && setting("CLFERRY_TRACE").empty())
    burst_ = std::make_shared<LaunchBurst>(engine_, kernel_queue());
}

const Engine& Device::timed_engine() {
  if (times_everything_) return engine_;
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
    loaded_.push_front({object.language, object.source, load_anew(object)});
    if (loaded_.size() > kMaxCachedSources) loaded_.pop_back();
  }
  return loaded_.front().functions;
}

Functions Device::load_anew(const Object& object) const {
  if (object.language != CAL_LANGUAGE_IL)
    return load_opencl_c(engine_, object.source, exact_divide_option(engine_.device()));
  const std::shared_ptr<Function> translated = load_il(engine_, object.source);
  return {folders_.any() ? with_porting_tools(translated, engine_, object.source, folders_)
                         : translated};
}

}  // namespace clferry::cal
