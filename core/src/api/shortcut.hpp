#pragma once

// A program that copies now and then finds the caches cold, and pays up to a microsecond for each
// page of code on its way. So the commonest small copies skip the general checks and plans, and
// what they still call is marked `gnu::hot`, which has the linker keep it together.

#include <clferry/engine.hpp>

#include "api/access.hpp"
#include "api/event_state.hpp"
#include "copy/express.hpp"
#include "copy/routed_copy.hpp"

#include <optional>
#include <span>

namespace clferry::detail {

/// Does a small contiguous copy just as the general way would. Returns nothing, with nothing done,
/// for any other copy and for wrong arguments.
template <Direction direction, class Byte>
[[nodiscard]] std::optional<Event> try_shortcut(const Engine& engine, const BufferView& view,
                                                std::span<Byte> host, const WaitList& after) {
  const std::shared_ptr<Core>& core = Access::core(engine);
  if (host.empty() || host.size() > express_limit_bytes(direction, /*is_lone=*/true) ||
      host.size() > view.size() || host.data() == nullptr || !after.entries().empty()) {
    return std::nullopt;
  }
  const BufferState& buffer = *Access::state(view);
  if (buffer.core != core || buffer.storage->is_mapped() || core->logger.admits(LogLevel::debug) ||
      !may_overtake(*core)) {
    return std::nullopt;
  }
  const PinnedPool::Lease block = core->pinned.find(host);
  const bool is_pinned = block && block->is_pinned;
  const CopyFacts facts = {.direction = direction,
                           .bytes = host.size(),
                           .host_is_pinned = is_pinned,
                           .is_lone = !is_pinned && would_be_lone(*core, direction, host.size())};
  if (facts.bytes > express_limit_bytes(direction, facts.is_lone)) return std::nullopt;

  EventState& done = core->done_events.of(facts);
  const Route route = done.route();
  cl_command_queue queue = core->queues[small_role(direction)];
  const auto enqueue = [&](cl_event* event) {
    constexpr auto kCall = [] {
      if constexpr (direction == Direction::upload) {
        return clEnqueueWriteBuffer;
      } else {
        return clEnqueueReadBuffer;
      }
    }();
    return kCall(queue, buffer.storage->native(), CL_TRUE, Access::offset(view), host.size(),
                 host.data(), 0, nullptr, event);
  };
  try {
    finish_express(*core, Command::issue(queue, command_name(direction), enqueue), facts,
                   route.path);
  } catch (const Error& error) {
    return settled(core, route, {},
                   std::make_exception_ptr(within(describe_copy(direction, host.size()), error)));
  }
  return Access::make<Event>(std::shared_ptr<EventState>(core, &done));
}

}  // namespace clferry::detail
