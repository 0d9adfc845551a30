// Engine's copies: each checks its arguments, then hands one CopyRequest to the Copier.

#include <clferry/engine.hpp>

#include "api/access.hpp"
#include "api/copies.hpp"
#include "api/core.hpp"
#include "api/event_state.hpp"

namespace clferry {
namespace detail {
namespace {

/// One end of a copy that is being checked.
struct End {
  Endpoint endpoint;
  std::shared_ptr<Storage> storage;
};

/// Who asks, for the messages.
struct Role {
  std::string_view call;
  std::string_view side;
};

End resolve(const Core& /*core*/, const ConstHostSurface& surface, const Extent& extent,
            Role role) {
  if (surface.first_row == nullptr) reject("{}: the {} is a null pointer", role.call, role.side);
  return {{.host = static_cast<std::byte*>(const_cast<void*>(surface.first_row)),
           .pitches =
               validated(extent, {surface.row_pitch_bytes, surface.slice_pitch_bytes}, role.side)},
          nullptr};
}

End resolve(const Core& core, const BufferSurface& surface, const Extent& extent, Role role) {
  const Pitches pitches = validated(extent,
                                    {static_cast<std::ptrdiff_t>(surface.row_pitch_bytes),
                                     static_cast<std::ptrdiff_t>(surface.slice_pitch_bytes)},
                                    role.side);
  if (pitches.row < 0 || pitches.slice < 0) {
    reject("{}: the {}'s pitch is negative, which only host memory allows", role.call, role.side);
  }
  const std::size_t needed = footprint(extent, pitches).bytes;
  if (needed > surface.bytes.size()) {
    reject(
        "{}: the copy spans {} bytes but the {} has {}; use a larger buffer, or a smaller part of "
        "the other side",
        role.call, needed, role.side, surface.bytes.size());
  }
  const BufferState& state = *Access::state(surface.bytes);
  require_same_context(core.context(), state.core->context(), role.call, "the buffer");
  state.storage->require_unmapped(role.call);
  return {{.memory = state.storage->native(),
           .offset = Access::offset(surface.bytes),
           .pitches = pitches,
           .buffer_bytes = state.storage->bytes()},
          state.storage};
}

End resolve(const Core& core, const ImageSurface& surface, const Extent& extent, Role role) {
  const auto& state = Access::state(surface.image);
  if (!state) reject("{}: the {} is an empty Image", role.call, role.side);
  require_same_context(core.context(), state->core->context(), role.call, "the image");
  state->storage->require_unmapped(role.call);
  if (extent.row_bytes % state->pixel_bytes != 0) {
    reject("{}: a row of {} bytes is no whole number of the {}'s {}-byte pixels", role.call,
           extent.row_bytes, role.side, state->pixel_bytes);
  }
  const ImageShape& shape = state->shape;
  const std::size_t width = extent.row_bytes / state->pixel_bytes;
  const auto fits = [](std::size_t at, std::size_t size, std::size_t limit) {
    return at <= limit && size <= limit - at;
  };
  if (!fits(surface.x_pixels, width, shape.width_pixels) ||
      !fits(surface.y_pixels, extent.rows, shape.height_pixels) ||
      !fits(surface.z_pixels, extent.slices, shape.depth_pixels)) {
    reject("{}: {} x {} x {} pixels at ({}, {}, {}) do not fit the {}, an image of {} x {} x {}",
           role.call, width, extent.rows, extent.slices, surface.x_pixels, surface.y_pixels,
           surface.z_pixels, role.side, shape.width_pixels, shape.height_pixels,
           shape.depth_pixels);
  }
  return {{.memory = state->storage->native(),
           .pixel_bytes = state->pixel_bytes,
           .origin_pixels = {surface.x_pixels, surface.y_pixels, surface.z_pixels}},
          state->storage};
}

End resolve(const Core& core, const DeviceSurface& surface, const Extent& extent, Role role) {
  return std::visit([&](const auto& either) { return resolve(core, either, extent, role); },
                    surface);
}

/// For two boxes in host memory, or in one root object.
bool boxes_overlap(const End& to, const End& from, const Extent& extent) {
  if (to.endpoint.is_image()) {
    const std::array size = {extent.row_bytes / to.endpoint.pixel_bytes, extent.rows,
                             extent.slices};
    return std::ranges::all_of(std::array{0, 1, 2}, [&](int axis) {
      const auto [low, high] =
          std::minmax(to.endpoint.origin_pixels[axis], from.endpoint.origin_pixels[axis]);
      return high - low < size[axis];
    });
  }
  const auto first_byte = [](const End& end) {
    return end.endpoint.is_host() ? reinterpret_cast<std::uintptr_t>(end.endpoint.host)
                                  : end.storage->root_offset() + end.endpoint.offset;
  };
  return overlap(extent, first_byte(to), to.endpoint.pitches, first_byte(from),
                 from.endpoint.pitches);
}

void require_apart(const End& to, const End& from, const Extent& extent, std::string_view call) {
  const auto root = [](const End& end) { return end.storage ? end.storage->root() : nullptr; };
  if (root(to) == root(from) && boxes_overlap(to, from, extent))
    reject("{}: the source and the destination overlap; copy by way of other memory", call);
}

template <class Destination, class Source>
CopyRequest checked_request(const Core& core, std::string_view call, const Destination& destination,
                            const Source& source, const Extent& extent) {
  End to = resolve(core, destination, extent, {call, "destination"});
  End from = resolve(core, source, extent, {call, "source"});
  require_apart(to, from, extent, call);
  return {{to.endpoint, from.endpoint, extent}, {std::move(to.storage), std::move(from.storage)}};
}

template <class Destination, class Source>
Event start_copy(const Engine& engine, std::string_view call, const Destination& destination,
                 const Source& source, const Extent& extent, const WaitList& list) {
  const std::shared_ptr<Core>& core = Access::core(engine);
  if (extent.row_bytes == 0 || extent.rows == 0 || extent.slices == 0) {
    return event_without_work(core, kNothingToCopy, prerequisites_of(list));
  }
  CopyRequest request = checked_request(*core, call, destination, source, extent);
  Copier::Started copy = core->copier.start(std::move(request), prerequisites_of(list));
  return copy.operation ? event_for(core, std::move(copy.operation))
                        : event_without_work(core, copy.route, {}, copy.error);
}

}  // namespace

CopyRequest checked_upload(const Core& core, std::string_view call,
                           const DeviceSurface& destination, const ConstHostSurface& source,
                           const Extent& extent) {
  return checked_request(core, call, destination, source, extent);
}

CopyRequest checked_download(const Core& core, std::string_view call,
                             const HostSurface& destination, const DeviceSurface& source,
                             const Extent& extent) {
  return checked_request(core, call, ConstHostSurface(destination), source, extent);
}

CopyRequest checked_device_copy(const Core& core, std::string_view call,
                                const DeviceSurface& destination, const DeviceSurface& source,
                                const Extent& extent) {
  return checked_request(core, call, destination, source, extent);
}

CopyRequest checked_buffer_copy(const Core& core, std::string_view call, Direction direction,
                                const BufferView& view) {
  End buffer = resolve(core, BufferSurface{view}, {view.size()}, {call, "buffer"});
  CopyRequest request{
      linear_copy(direction, nullptr, buffer.endpoint.memory, buffer.endpoint.offset, view.size())};
  request.storage[direction == Direction::upload ? 0 : 1] = std::move(buffer.storage);
  return request;
}

bool share_bytes(const BufferView& a, const BufferView& b) {
  if (a.size() == 0 || b.size() == 0) return false;
  const auto storage = [](const BufferView& view) { return Access::state(view)->storage.get(); };
  const auto start = [&](const BufferView& view) {
    return storage(view)->root_offset() + Access::offset(view);
  };
  return storage(a)->root() == storage(b)->root() && start(a) < start(b) + b.size() &&
         start(b) < start(a) + a.size();
}

}  // namespace detail

using detail::start_copy;

Event Engine::upload_bytes(const BufferView& destination, std::span<const std::byte> source,
                           const WaitList& after) const {
  return start_copy(*this, "upload", BufferSurface{destination}, ConstHostSurface{source.data()},
                    {source.size()}, after);
}

Event Engine::download_bytes(std::span<std::byte> destination, const BufferView& source,
                             const WaitList& after) const {
  if (source.size() > destination.size()) {
    detail::reject(
        "download: the source has {} bytes but the destination has {}; use a larger "
        "destination, or buffer.slice(0, {})",
        source.size(), destination.size(), destination.size());
  }
  return start_copy(*this, "download", ConstHostSurface{destination.data()}, BufferSurface{source},
                    {source.size()}, after);
}

Event Engine::copy(const BufferView& destination, const BufferView& source,
                   const WaitList& after) const {
  return start_copy(*this, "copy", BufferSurface{destination}, BufferSurface{source},
                    {source.size()}, after);
}

Event Engine::upload_rect(const DeviceSurface& destination, const ConstHostSurface& source,
                          const Extent& extent, const WaitList& after) const {
  return start_copy(*this, "upload_rect", destination, source, extent, after);
}

Event Engine::download_rect(const HostSurface& destination, const DeviceSurface& source,
                            const Extent& extent, const WaitList& after) const {
  return start_copy(*this, "download_rect", ConstHostSurface(destination), source, extent, after);
}

Event Engine::copy_rect(const DeviceSurface& destination, const DeviceSurface& source,
                        const Extent& extent, const WaitList& after) const {
  const auto* const to = std::get_if<ImageSurface>(&destination);
  const auto* const from = std::get_if<ImageSurface>(&source);
  if (to != nullptr && from != nullptr) {
    const cl_image_format a = to->image.shape().format;
    const cl_image_format b = from->image.shape().format;
    if (a.image_channel_order != b.image_channel_order ||
        a.image_channel_data_type != b.image_channel_data_type) {
      detail::reject("copy_rect: the two images' formats differ; copy by way of a buffer");
    }
  }
  return start_copy(*this, "copy_rect", destination, source, extent, after);
}

Event Engine::copy_host_rect(const HostSurface& destination, const ConstHostSurface& source,
                             const Extent& extent, const WaitList& after) const {
  return start_copy(*this, "copy_host_rect", ConstHostSurface(destination), source, extent, after);
}

}  // namespace clferry
