// Copies between the buffers of two engines.

#include <clferry/engine.hpp>

#include "api/access.hpp"
#include "api/copies.hpp"
#include "api/core.hpp"
#include "api/event_state.hpp"
#include "copy/peer_copy.hpp"

namespace clferry {
namespace detail {
namespace {

Event start_peer_copy(const Engine& caller, const BufferView& destination, const BufferView& source,
                      const WaitList& after) {
  constexpr std::string_view kCall = "copy_peer";
  const auto& core = Access::core(caller);
  if (source.size() > destination.size()) {
    reject("{}: the source has {} bytes but the destination has {}", kCall, source.size(),
           destination.size());
  }
  if (source.size() == 0) return event_without_work(core, kNothingToCopy, prerequisites_of(after));

  // Null for a buffer that this engine reaches as well as its own engine does.
  const auto other_engine_of = [&](const BufferView& view) {
    const std::shared_ptr<Core>& owner = Access::state(view)->core;
    const bool is_here =
        owner->context() == core->context() && owner->device.info.id == core->device.info.id;
    return is_here ? nullptr : owner;
  };
  const std::shared_ptr<Core> from = other_engine_of(source);
  const std::shared_ptr<Core> to = other_engine_of(destination);
  if (!from && !to) return caller.copy(destination, source, after);
  if (from && to)
    reject("{}: neither buffer is this engine's; call it on the engine of one", kCall);
  const BufferView written = destination.slice(0, source.size());
  if (share_bytes(written, source)) reject("{}: the source and the destination overlap", kCall);

  const auto half = [&](const std::shared_ptr<Core>& other, Direction direction,
                        const BufferView& view) {
    Core& engine = other ? *other : *core;
    return PeerHalf{engine.copier, *engine.scheduler,
                    checked_buffer_copy(engine, kCall, direction, view)};
  };
  // The task keeps the other engine alive. This one waits for its own operations anyway.
  auto task = [other = from ? from : to, &own = *core,
               download = half(from, Direction::download, source),
               upload = half(to, Direction::upload, written)](BackgroundTask& self) {
    // Memory is pinned for one driver only, so for the one that needs it.
    const Core& pinning = own.device.in_place ? *other : own;
    copy_between_engines(download, upload, *pinning.pinned, pinning.tuning, self);
  };
  return start(core,
               std::make_shared<BackgroundTask>(
                   *core->scheduler, core->callback_threads, "the copy between two engines",
                   std::move(task), prerequisites_of(after),
                   Route{Path::staged, "the bytes pass through host memory, piece by piece"}));
}

}  // namespace
}  // namespace detail

Event Engine::copy_peer(const BufferView& destination, const BufferView& source,
                        const WaitList& after) const {
  return detail::start_peer_copy(*this, destination, source, after);
}

}  // namespace clferry
