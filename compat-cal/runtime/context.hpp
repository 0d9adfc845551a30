#pragma once

#include "counter.hpp"
#include "device.hpp"
#include "event_queue.hpp"
#include "handle_table.hpp"
#include "module.hpp"
#include "resource.hpp"

#include <memory>
#include <utility>

namespace clferry::cal {

/// What a CALcontext stands for. Its handles live in its own tables, where no other context finds
/// them. Dropping it waits for its commands.
struct Context {
  Context(CALcontext handle, std::shared_ptr<Device> owner)
      : device(std::move(owner)), events(handle) {}

  std::shared_ptr<Device> device;
  HandleTable<Resource> mems{
      "a CALmem of this context: it was released, or is another context's; get one with "
      "calCtxGetMem"};
  HandleTable<Module> modules{
      "a module of this context: it was unloaded, or is another context's; load one with "
      "calModuleLoad"};
  HandleTable<Entry> entries{
      "a function of this context: its module was unloaded, or is another context's; get one with "
      "calModuleGetEntry"};
  HandleTable<Name> names{
      "a name of this context: its module was unloaded, or is another context's; get one with "
      "calModuleGetName"};
  HandleTable<Counter> counters{
      "a counter of this context: it was destroyed, or is another context's; make one with "
      "calCtxCreateCounter"};
  EventQueue events;

  /// Copies reach any resource, but kernels not the local ones of another device.
  void check_reachable(const Resource& resource) const {
    if (resource.is_local() && resource.device() != device) {
      refuse(CAL_RESULT_ERROR,
             "the resource is local to device {}, and the context's kernels run on device {}; "
             "bring it over with calMemCopy",
             resource.device()->ordinal(), device->ordinal());
    }
  }

  /// Ends a CALmem, and a loan made under it.
  void release_mem(CALmem mem) {
    const std::shared_ptr<Resource> resource = mems.remove(mem);
    --resource->mem_count;
    if (resource->lent_as == mem) resource->lent_as = 0;
  }
};

}  // namespace clferry::cal
