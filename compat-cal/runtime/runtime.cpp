#include "runtime.hpp"

#include <chrono>
#include <utility>

namespace clferry::cal {
namespace {

struct GuardedRuntime {
  GuardedRuntime() { detail::process::hold_across_fork(mutex); }

  std::timed_mutex mutex;
  Runtime runtime;
};

GuardedRuntime& the_runtime() {
  static GuardedRuntime& instance = *new GuardedRuntime;
  return instance;
}

thread_local bool thread_is_in_call = false;

/// The handles for which `is_chosen(object)`, so that the table can change while they are visited.
template <class Object, class Predicate>
std::vector<CALuint> handles_where(const HandleTable<Object>& table, const Predicate& is_chosen) {
  std::vector<CALuint> handles;
  for (const auto& [handle, object] : table.all()) {
    if (is_chosen(*object)) handles.push_back(handle);
  }
  return handles;
}

Resource& resource_to_map(const Runtime& runtime, CALresource handle) {
  Resource& resource = *runtime.resources.at(handle);
  if (resource.is_mapped()) {
    refuse(CAL_RESULT_ERROR,
           "resource {} is mapped already, and maps do not nest; call calResUnmap first", handle);
  }
  resource.check_not_lent();
  return resource;
}

}  // namespace

const ListedDevice& Runtime::listed_device(CALuint ordinal) const {
  if (ordinal >= listed.size()) {
    refuse(CAL_RESULT_ERROR,
           "there is no device {}: ordinals run from 0 to {}; `clferry devices` lists what "
           "CLFERRY_DEVICE can choose",
           ordinal, listed.size() - 1);
  }
  return listed[ordinal];
}

Call::ReentryGuard::ReentryGuard() {
  if (std::exchange(thread_is_in_call, true)) {
    refuse(CAL_RESULT_ERROR,
           "a signal handler has interrupted another CAL call on this thread; let the handler set "
           "a flag, and make this call from the main loop");
  }
}

Call::ReentryGuard::~ReentryGuard() { thread_is_in_call = false; }

Call::Call() : runtime_(the_runtime().runtime), lock_(the_runtime().mutex, std::defer_lock) {
  if (!driver_is_gone()) {
    lock_.lock();
  } else if (!lock_.try_lock_for(std::chrono::seconds(1))) {
    // After a fork or late in exit, the thread that holds the lock may never run again.
    require_driver();
  }
}

void Call::check_initialized() const {
  if (!runtime_.initialized)
    refuse(CAL_RESULT_NOT_INITIALIZED,
           "CAL is not initialized, or has been shut down; call calInit first");
}

void Call::wait(std::span<const OperationPtr> operations) {
  if (operations.empty()) return;
  unlocked([&] {
    for (const OperationPtr& operation : operations) operation->wait();
  });
}

Context& Call::context_for_command(CALcontext handle) {
  require_driver();
  for (;;) {
    Context& context = *runtime_.contexts.at(handle);
    const OperationPtr oldest = context.events.backpressure(dropped_);
    if (!oldest) return context;
    wait({&oldest, 1});
  }
}

CALevent Call::issue(CALcontext handle) {
  Context& context = *runtime_.contexts.at(handle);
  if (LaunchBurst* const burst = context.device->burst(); burst && !submission_.stays_on_device)
    burst->end();
  return context.events.add(std::move(submission_));
}

OperationPtr Call::poll(CALcontext handle, CALevent event) {
  return runtime_.contexts.at(handle)->events.poll(event, dropped_);
}

void Call::add_mirror(Resource& resource, Mirror::Kind kind, std::shared_ptr<Device> device) {
  drop_later(resource.shared_from_this());
  const auto mirror = unlocked(
      [&] { return std::make_shared<Mirror>(std::move(device), resource.layout().bytes()); });
  drop_later(mirror);
  resource.mirrors().add(kind, mirror);
}

Resource& Call::map(CALresource handle) {
  Resource& resource = resource_to_map(runtime_, handle);
  drop_later(resource.shared_from_this());
  if (resource.host().empty()) {
    const auto shadow = unlocked([&] {
      return std::make_shared<PinnedMemory>(
          resource.device()->engine().allocate_pinned(resource.layout().bytes()));
    });
    drop_later(shadow);
    if (resource_to_map(runtime_, handle).host().empty()) {
      resource.set_shadow(std::move(*shadow));
      runtime_.addresses.add(resource);
    }
  }

  resource.begin_map();
  std::vector<OperationPtr> pending;
  resource.collect_pending(pending);
  wait(pending);
  runtime_.resources.at(handle);  // Another thread may have freed it.
  resource.finish_map();
  return resource;
}

void Call::free_resource(CALresource handle) {
  const std::shared_ptr<Resource> resource = runtime_.resources.remove(handle);
  drop_later(resource);
  runtime_.addresses.remove(*resource);
}

void Call::destroy_context(CALcontext handle) {
  const std::shared_ptr<Context> context = runtime_.contexts.remove(handle);
  drop_later(context);
  while (!context->mems.all().empty()) context->release_mem(context->mems.all().begin()->first);
}

void Call::close_device(CALdevice handle) {
  const std::shared_ptr<Device> device = runtime_.devices.remove(handle);
  drop_later(device);
  for (const CALcontext context : handles_where(runtime_.contexts, [&](const Context& candidate) {
         return candidate.device == device;
       })) {
    destroy_context(context);
  }

  for (const auto& [unused, resource] : runtime_.resources.all())
    std::erase(resource->owners, handle);
  const auto is_orphan = [](const Resource& resource) { return resource.owners.empty(); };
  for (const CALresource resource : handles_where(runtime_.resources, is_orphan))
    free_resource(resource);
  for (const auto& [unused, context] : runtime_.contexts.all()) {
    for (const CALmem mem : handles_where(context->mems, is_orphan)) context->release_mem(mem);
  }
}

}  // namespace clferry::cal
