#include "copy/routed_copy.hpp"

#include <clferry/size.hpp>

#include "core.hpp"

namespace clferry::detail {
namespace {

int dimensions_of(const Extent& extent) {
  if (extent.slices > 1) return 3;
  return extent.rows > 1 ? 2 : 1;
}

PinnedPool::Lease find_pinned(const PinnedPool& pool, const Endpoint& end, const Extent& extent) {
  if (!end.is_host()) return nullptr;
  const Footprint span = footprint(extent, end.pitches);
  return pool.find({end.host + span.lowest, span.bytes});
}

/// With one queue, a blocking command would wait for all the other work.
bool may_overtake(const Core& core) { return !core.queues.is_single() || core.scheduler->idle(); }

bool counts_as_lone(const Core& core, const RoutedCopy& copy) {
  const CopyRequest& request = copy.request;
  const std::size_t bytes = volume(request.extent);
  return bytes > tuning::kExpressBytes && bytes <= express_limit_bytes(copy.direction, true) &&
         core.device.quirks.driver_wins_lone_copies && core.settings.path == PathMode::automatic &&
         request.destination.is_host() != request.source.is_host() && !copy.pinned[0] &&
         !copy.pinned[1] && dimensions_of(request.extent) == 1 && core.copy_threads.at_rest() &&
         may_overtake(core);
}

}  // namespace

RoutedCopy::RoutedCopy(Core& core, CopyRequest checked, bool may_block)
    : request(std::move(checked)), direction(direction_of(request.destination, request.source)) {
  if (!request.destination.is_image() && !request.source.is_image()) {
    collapse(request.extent, request.destination.pitches, request.source.pitches);
  }
  pinned.blocks = {find_pinned(core.pinned, request.destination, request.extent),
                   find_pinned(core.pinned, request.source, request.extent)};
  is_lone = may_block && counts_as_lone(core, *this);
  route = choose_route({
      .direction = direction,
      .bytes = volume(request.extent),
      .host_is_pinned = pinned[0] || pinned[1],
      .memory_is_shared = core.device.in_place.has_value(),
      .needs_repacking = needs_repacking(request.destination, request.source, request.extent,
                                         core.device.quirks.rect_pitch_multiple),
      .is_lone = is_lone,
  });
  if (core.logger.admits(LogLevel::debug)) {
    core.logger.write(LogLevel::debug, fmt::format("{}: {} path ({})", describe(),
                                                   to_string(route.path), route.reason));
  }
}

std::string RoutedCopy::describe() const {
  return fmt::format("the {} of {}", to_string(activity_kind(direction)),
                     format_size(volume(request.extent)));
}

bool try_express(Core& core, const RoutedCopy& copy) {
  const CopyRequest& request = copy.request;
  const std::size_t bytes = volume(request.extent);
  if (bytes > express_limit_bytes(copy.direction, copy.is_lone) ||
      (copy.route.path != Path::pinned && copy.route.path != Path::driver) ||
      command_dimensions(request.destination, request.source, request.extent) <
          dimensions_of(request.extent) ||
      !may_overtake(core)) {
    return false;
  }
  Command command = issue_copy(core.queues[Lane::express], request.destination, request.source,
                               request.extent, /*blocking=*/true);
  // Before OpenCL 2, a blocking write promises only that its source may be reused.
  command.settle();
  command.check_status();
  core.count(copy.route.path, bytes);
  core.record(command, activity_kind(copy.direction), bytes);
  if (copy.is_lone) core.copy_threads.note_bypassed();
  return true;
}

}  // namespace clferry::detail
