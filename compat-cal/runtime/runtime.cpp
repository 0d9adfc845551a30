#include "runtime.hpp"

#include <chrono>
#include <map>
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

void finish_commands() {
  Call call;
  std::vector<OperationPtr> operations;
  for (const auto& [handle, context] : call->contexts.all())
    context->events.collect_pending(operations);
  for (const auto& [handle, resource] : call->resources.all())
    resource->collect_pending(operations);
  call.wait(operations);
}

/// Static destructors may still map results when the driver has gone. Fetching all of a large
/// device would make every exit slow, so this stops at a limit, and takes the small ones first.
void download_local_resources() {
  constexpr std::size_t kMaxDownloadedBytes = std::size_t{64} << 20;
  const Call call;
  std::multimap<std::size_t, Resource*> by_size;
  for (const auto& [handle, resource] : call->resources.all()) {
    if (!resource->on_host() && !resource->host_is_current() && resource->lent_as == 0) {
      by_size.emplace(resource->layout().bytes(), resource.get());
    }
  }
  std::size_t total_bytes = 0;
  for (const auto& [bytes, resource] : by_size) {
    total_bytes += bytes;
    if (total_bytes > kMaxDownloadedBytes) return;
    guarded("exit", [fetched = resource] { fetched->fetch_shadow(); });
  }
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

void Call::wait(const std::vector<OperationPtr>& operations) {
  if (operations.empty()) return;
  unlocked([&] {
    for (const OperationPtr& operation : operations) operation->wait();
  });
}

std::shared_ptr<Context> Call::context_for_command(CALcontext handle) {
  require_driver();
  while (OperationPtr oldest = runtime_.contexts.at(handle)->events.backpressure()) wait({oldest});
  return runtime_.contexts.at(handle);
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
    drop_later(runtime_.resources.remove(resource));
  for (const auto& [unused, context] : runtime_.contexts.all()) {
    for (const CALmem mem : handles_where(context->mems, is_orphan)) context->release_mem(mem);
  }
}

void finish_at_exit() {
  detail::process::at_exit([]() noexcept {
    guarded("exit", finish_commands);
    guarded("exit", download_local_resources);
  });
}

}  // namespace clferry::cal
