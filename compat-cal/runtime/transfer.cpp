#include "transfer.hpp"

#include <optional>

namespace clferry::cal {
namespace {

/// One end of a copy.
struct Endpoint {
  const Engine* engine = nullptr;  ///< Null on the host.
  HostSurface host;
  BufferSurface device;
};

Endpoint host_endpoint(std::byte* first_row, std::size_t pitch_bytes) {
  return {nullptr, {first_row, static_cast<std::ptrdiff_t>(pitch_bytes)}, {}};
}

Endpoint device_endpoint(const Device& device, const Buffer& buffer, std::size_t offset_bytes,
                         std::size_t pitch_bytes) {
  return {&device.engine(),
          {},
          {buffer.slice(offset_bytes, buffer.size() - offset_bytes), pitch_bytes}};
}

/// A single row may be longer than the resource's pitch, and needs none.
std::size_t pitch_for(const Resource& resource, const Region& region) {
  return region.extent.rows > 1 ? resource.layout().pitch_bytes() : 0;
}

Endpoint endpoint_in(const Resource& resource, const Region& region) {
  return resource.on_host() ? host_endpoint(resource.host().data() + region.offset_bytes,
                                            pitch_for(resource, region))
                            : device_endpoint(*resource.device(), resource.buffer(),
                                              region.offset_bytes, pitch_for(resource, region));
}

Endpoint endpoint_in(const Mirror& mirror, const Resource& resource, const Region& region) {
  return device_endpoint(*mirror.device, mirror.buffer, region.offset_bytes,
                         pitch_for(resource, region));
}

Event copy_between(const Engine& engine, const Endpoint& to, const Endpoint& from,
                   const Extent& extent, const WaitList& after) {
  if (to.engine == nullptr) {
    return from.engine == nullptr ? engine.copy_host_rect(to.host, from.host, extent, after)
                                  : from.engine->download_rect(to.host, from.device, extent, after);
  }
  return from.engine == nullptr ? to.engine->upload_rect(to.device, from.host, extent, after)
                                : to.engine->copy_rect(to.device, from.device, extent, after);
}

Access writing(const Resource& resource, const Region& region) {
  return region.covers(resource.layout()) ? Access::overwrite : Access::write;
}

/// Nothing for a copy that is long enough to hide a wait for the one before it, or that cannot take
/// part in a run of copies.
std::optional<CopyFootprint> footprint_of(const Resource& destination, std::size_t offset_bytes,
                                          Resource& source, const Region& region) {
  constexpr std::size_t kSmallCopyBytes = std::size_t{256} << 10;
  if (region.bytes() > kSmallCopyBytes || destination.on_host() == source.on_host() ||
      destination.has_aliases()) {
    return std::nullopt;
  }
  const Extent& extent = region.extent;
  const std::size_t span_bytes =
      (extent.rows - 1) * pitch_for(destination, region) + extent.row_bytes;
  return CopyFootprint{offset_bytes, offset_bytes + span_bytes, source.version(),
                       region.offset_bytes, extent.rows};
}

}  // namespace

bool Region::covers(const Layout& layout) const {
  return offset_bytes == 0 && (extent.rows == 1 ? extent.row_bytes >= layout.used_bytes()
                                                : extent.rows == layout.height &&
                                                      extent.row_bytes >= layout.row_bytes());
}

bool needs_staging(const Resource& destination, const Resource& source) {
  if (&destination == &source) return true;
  if (destination.on_host() != source.on_host()) return false;
  return source.on_host() ? source.overlaps(destination) : source.device() != destination.device();
}

void copy_region(Submission& submission, const Engine& engine, Resource& destination,
                 std::size_t offset_bytes, Resource& source, const Region& region) {
  if (region.empty()) return;
  const Region target{offset_bytes, region.extent};
  const Access access = writing(destination, target);
  submission.writes_exposed_memory |= destination.is_exposed();

  source.update_buffer();
  destination.update_buffer();

  Endpoint from = endpoint_in(source, region);
  Dependencies after;
  source.order(Access::read, after);
  const bool staged = needs_staging(destination, source);
  if (staged) {
    const Endpoint staging =
        host_endpoint(submission.staging->bytes().data(), region.extent.row_bytes);
    const OperationPtr fetched =
        submission.add(copy_between(engine, staging, from, region.extent, wait_list(after)));
    source.record(Access::read, fetched);
    from = staging;
    after = {fetched};
  }

  const auto footprint = footprint_of(destination, offset_bytes, source, region);
  if (footprint) {
    destination.order_copy(access, *footprint, after);
  } else {
    destination.order(access, after);
  }
  const OperationPtr copied = submission.add(copy_between(engine, endpoint_in(destination, target),
                                                          from, region.extent, wait_list(after)));
  if (!staged) source.record(Access::read, copied);
  if (footprint) {
    destination.record_copy(access, *footprint, copied);
  } else {
    destination.record(access, copied);
  }
}

void upload_to_mirror(Submission& submission, Mirror& mirror, Resource& resource,
                      const Region& region) {
  Dependencies after;
  resource.order(Access::read, after);
  mirror.hazards.order(Access::overwrite, after);
  const OperationPtr operation =
      submission.add(copy_between(mirror.device->engine(), endpoint_in(mirror, resource, region),
                                  endpoint_in(resource, region), region.extent, wait_list(after)));
  resource.record(Access::read, operation);
  mirror.hazards.record(Access::overwrite, operation);
}

void download_from_mirror(Submission& submission, Resource& resource, Mirror& mirror,
                          const Region& region) {
  const Access access = writing(resource, region);
  submission.writes_exposed_memory |= resource.is_exposed();
  Dependencies after;
  mirror.hazards.order(Access::read, after);
  resource.order(access, after);
  const OperationPtr operation = submission.add(
      copy_between(mirror.device->engine(), endpoint_in(resource, region),
                   endpoint_in(mirror, resource, region), region.extent, wait_list(after)));
  mirror.hazards.record(Access::read, operation);
  resource.record(access, operation);
}

}  // namespace clferry::cal
