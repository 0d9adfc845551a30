#include "copy/routed_copy.hpp"

#include <clferry/size.hpp>

#include "api/core.hpp"
#include "copy/express.hpp"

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

bool counts_as_lone(const Core& core, const RoutedCopy& copy) {
  const CopyRequest& request = copy.request;
  return request.destination.is_host() != request.source.is_host() && !copy.pinned[0] &&
         !copy.pinned[1] && dimensions_of(request.extent) == 1 &&
         would_be_lone(core, copy.direction, volume(request.extent));
}

/// Kernels must heed a buffer's access flags, which copies ignore, and are slow in host memory.
bool suits_kernel(const RoutedCopy& copy) {
  const bool uploading = copy.direction == Direction::upload;
  const std::shared_ptr<Storage>& storage = copy.request.storage[uploading ? 0 : 1];
  if (copy.device().is_image() || !storage || storage->placement() == Placement::host) return false;
  const auto flags = query<cl_mem_flags>(clGetMemObjectInfo, storage->native(), CL_MEM_FLAGS,
                                         "asking about a buffer");
  return (flags & (uploading ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY)) == 0;
}

bool can_flip_on_device(const Core& core, const RoutedCopy& copy) {
  const Extent& extent = copy.request.extent;
  if (copy.direction == Direction::on_host || !(copy.pinned[0] || copy.pinned[1]) ||
      copy.host().pitches.row > 0 || dimensions_of(extent) != 2 ||
      volume(extent) < tuning::kFlipFromBytes || extent.row_bytes < tuning::kFlipFromRowBytes ||
      !copy.request.may_flip || core.device.in_place) {
    return false;
  }
  const Endpoint packed_on_device{.memory = copy.device().memory, .pitches = packed(extent)};
  return !needs_repacking(packed_on_device, copy.host().last_row_first(extent), extent,
                          core.device.quirks.rect_pitch_multiple) &&
         suits_kernel(copy);
}

}  // namespace

std::array<Storage::Claim, 2> claim_ends(const CopyRequest& request) {
  std::array<Storage::Claim, 2> claims;
  for (std::size_t i = 0; i < claims.size(); ++i) {
    if (request.storage[i])
      claims[i] = Storage::claim(request.storage[i], Storage::Use::copy, "when its turn came");
  }
  return claims;
}

RoutedCopy::RoutedCopy(Core& core, CopyRequest checked, bool may_block)
    : request(std::move(checked)), direction(direction_of(request.destination, request.source)) {
  if (!request.destination.is_image() && !request.source.is_image()) {
    collapse(request.extent, request.destination.pitches, request.source.pitches);
  }
  pinned.blocks = {find_pinned(core.pinned, request.destination, request.extent),
                   find_pinned(core.pinned, request.source, request.extent)};
  is_lone = may_block && counts_as_lone(core, *this);
  flips_on_device = can_flip_on_device(core, *this);
  route = choose_route({
      .direction = direction,
      .bytes = volume(request.extent),
      .host_is_pinned = pinned[0] || pinned[1],
      .memory_is_shared = core.device.in_place.has_value(),
      .needs_repacking = needs_repacking(request.destination, request.source, request.extent,
                                         core.device.quirks.rect_pitch_multiple),
      .flips_on_device = flips_on_device,
      .is_lone = is_lone,
  });
  if (core.logger.admits(LogLevel::debug)) {
    core.logger.write(LogLevel::debug, fmt::format("{}: {} path ({})", describe(),
                                                   to_string(route.path), route.reason));
  }
}

std::string describe_copy(Direction direction, std::size_t bytes) {
  return fmt::format("the {} of {}", to_string(activity_kind(direction)), format_size(bytes));
}

std::string RoutedCopy::describe() const {
  return describe_copy(direction, volume(request.extent));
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
  finish_express(core,
                 issue_copy(core.queues[small_role(copy.direction)], request.destination,
                            request.source, request.extent, /*blocking=*/true),
                 {.direction = copy.direction, .bytes = bytes, .is_lone = copy.is_lone},
                 copy.route.path);
  return true;
}

}  // namespace clferry::detail
