#include "exit.hpp"

#include "runtime.hpp"

#include <map>

namespace clferry::cal {
namespace {

void finish_commands() {
  DropList dropped;
  Call call;
  std::vector<OperationPtr> operations;
  for (const auto& [handle, context] : call->contexts.all())
    context->events.collect_pending(operations);
  for (const auto& [handle, resource] : call->resources.all())
    resource->collect_pending(operations);
  call.wait(operations);
  for (const auto& [handle, context] : call->contexts.all()) context->events.retire_ended(dropped);
}

/// Static destructors may still map results when the driver has gone. Downloading all of a large
/// device would make every exit slow, so this stops at a limit, and takes the small ones first.
void download_local_resources() {
  constexpr std::size_t kMaxDownloadedBytes = std::size_t{64} << 20;
  Call call;
  std::multimap<std::size_t, CALresource> by_size;
  for (const auto& [handle, resource] : call->resources.all()) {
    if (!resource->on_host() && !resource->host_is_current() && resource->lent_as == 0)
      by_size.emplace(resource->layout().bytes(), handle);
  }
  std::size_t total_bytes = 0;
  for (const auto& [bytes, handle] : by_size) {
    total_bytes += bytes;
    if (total_bytes > kMaxDownloadedBytes) return;
    guarded("exit", [&call, res = handle] {
      Resource& resource = call.map(res);
      resource.defer_uploads();
      resource.unmap();
    });
  }
}

}  // namespace

void finish_at_exit() {
  detail::process::at_exit([]() noexcept {
    guarded("exit", finish_commands);
    guarded("exit", download_local_resources);
  });
}

}  // namespace clferry::cal
