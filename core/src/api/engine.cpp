#include <clferry/engine.hpp>

#include "api/access.hpp"
#include "api/core.hpp"
#include "api/event_state.hpp"
#include "compute/launch.hpp"

#include <algorithm>

namespace clferry {
namespace detail {
namespace {

void require_member(cl_context context, cl_device_id device) {
  constexpr std::string_view kWhat = "Engine::attach: asking about the context";
  std::vector<cl_device_id> members(
      query<cl_uint>(clGetContextInfo, context, CL_CONTEXT_NUM_DEVICES, kWhat));
  check(clGetContextInfo(context, CL_CONTEXT_DEVICES, members.size() * sizeof(cl_device_id),
                         members.data(), nullptr),
        kWhat);
  // PoCL lists the parent of a sub-device that the context was made from.
  while (std::find(members.begin(), members.end(), device) == members.end()) {
    device = query<cl_device_id>(clGetDeviceInfo, device, CL_DEVICE_PARENT_DEVICE, kWhat);
    if (device == nullptr) reject("Engine::attach: the device is not one of the context's");
  }
}

}  // namespace

const std::shared_ptr<Core>& Access::core(const Engine& engine) {
  process::require_driver();
  if (!engine.core_) reject("this Engine has been moved from");
  return engine.core_;
}

void require_same_context(cl_context own, cl_context owner, std::string_view call,
                          std::string_view what) {
  if (owner != own) {
    reject(
        "{}: {} belongs to another context; make it with this engine, or open the engine in "
        "that context with Engine::attach",
        call, what);
  }
}

}  // namespace detail

using detail::Access;

Engine::Engine(std::shared_ptr<detail::Core> core) noexcept : core_(std::move(core)) {}

Engine Engine::open(std::string_view selector, const Options& options) {
  cl_device_id id = select_device(selector, options).id;
  const std::array<cl_context_properties, 3> properties = {
      CL_CONTEXT_PLATFORM,
      reinterpret_cast<cl_context_properties>(detail::query<cl_platform_id>(
          clGetDeviceInfo, id, CL_DEVICE_PLATFORM, "asking the driver about a device")),
      0};
  cl_int status = CL_SUCCESS;
  cl::Context context(clCreateContext(properties.data(), 1, &id, nullptr, nullptr, &status));
  detail::check(status, "creating a context");
  return Engine(detail::Core::create(std::move(context), id, options));
}

Engine Engine::attach(cl_context context, cl_device_id device, const Options& options) {
  detail::process::require_driver();
  if (context == nullptr || device == nullptr) {
    detail::reject("Engine::attach: the {} is null", context == nullptr ? "context" : "device");
  }
  detail::require_member(context, device);
  return Engine(detail::Core::create(
      detail::retained<cl::Context>(clRetainContext, context, "retaining the context"), device,
      options));
}

cl_context Engine::context() const { return Access::core(*this)->context(); }

cl_device_id Engine::device() const { return info().id; }

const DeviceInfo& Engine::info() const { return Access::core(*this)->device.info; }

Statistics Engine::statistics() const { return Access::core(*this)->statistics(); }

void Engine::record(const Activity& activity, std::string_view name) const {
  if (activity.end < activity.start) detail::reject("record: the activity ends before it starts");
  Access::core(*this)->trace.record(activity, {name});
}

void Engine::trim() const { Access::core(*this)->device_memory.trim(); }

Event Engine::enqueue(std::function<cl_int(cl_command_queue, cl_event*)> commands,
                      const WaitList& after) const {
  return enqueue(std::move(commands), after, {});
}

Event Engine::enqueue(std::function<cl_int(cl_command_queue, cl_event*)> commands,
                      const WaitList& after, std::string_view name) const {
  const auto& core = Access::core(*this);
  if (!commands) detail::reject("enqueue: the callback is empty");
  auto fill_batch = [commands = std::move(commands),
                     label = std::string(core->trace.enabled() ? name : "")](
                        detail::ComputeBatch& batch) {
    detail::Command last(batch.queue(), "running the kernels");
    detail::check(commands(batch.queue(), last.event_slot()), "the callback of Engine::enqueue");
    if (last.event() == nullptr) return false;
    batch.add(std::move(last), /*is_kernel=*/true, label);
    return true;
  };
  const auto launch =
      std::make_shared<detail::Launch>(core->compute, "a step on the compute queue",
                                       std::move(fill_batch), detail::prerequisites_of(after));
  launch->try_early_start();
  return detail::start(core, launch);
}

}  // namespace clferry
