#include "copy/detours.hpp"

#include "api/core.hpp"
#include "copy/relay.hpp"
#include "copy/transfer.hpp"
#include "work/operation_group.hpp"

namespace clferry::detail {
namespace {

bool lacks_last_pitch(const Endpoint& end, const Extent& extent) {
  if (end.is_host() || end.is_image()) return false;
  const auto whole_pitches = static_cast<std::size_t>(
      extent.slices > 1 ? end.pitches.slice * static_cast<std::ptrdiff_t>(extent.slices)
                        : end.pitches.row * static_cast<std::ptrdiff_t>(extent.rows));
  const auto size =
      query<std::size_t>(clGetMemObjectInfo, end.memory, CL_MEM_SIZE, "asking about a buffer");
  return whole_pitches > size - end.offset;
}

bool needs_split(const Core& core, const CopyRequest& request) {
  return core.device.quirks.rect_needs_whole_pitches &&
         request.extent.rows * request.extent.slices > 1 &&
         (lacks_last_pitch(request.destination, request.extent) ||
          lacks_last_pitch(request.source, request.extent));
}

bool wants_relay(const Core& core, const RoutedCopy& copy) {
  const CopyRequest& request = copy.request;
  return copy.flips_on_device ||
         needs_relay(request.destination, request.source, request.extent,
                     copy.route.path == Path::staged, core.device.quirks.rect_pitch_multiple);
}

std::shared_ptr<Operation> unsplit(Core& core, RoutedCopy copy, Prerequisites after) {
  if (wants_relay(core, copy)) return relay(core, std::move(copy), std::move(after));
  return std::make_shared<Transfer>(core, std::move(copy), std::move(after));
}

}  // namespace

bool needs_detour(const Core& core, const RoutedCopy& copy) {
  return wants_relay(core, copy) || needs_split(core, copy.request);
}

std::shared_ptr<Operation> operation_for(Core& core, RoutedCopy copy, Prerequisites after) {
  const CopyRequest& whole = copy.request;
  if (!needs_split(core, whole)) return unsplit(core, std::move(copy), std::move(after));
  Operations parts;
  for (const Box& box : with_last_row_apart(whole.extent)) {
    const CopyRequest part{whole.destination.at(box), whole.source.at(box), box.extent,
                           whole.storage, whole.pipelined};
    parts.push_back(unsplit(core, RoutedCopy(core, part), {}));
  }
  return make_group(core, "a pitched copy", std::move(parts), std::move(after));
}

}  // namespace clferry::detail
