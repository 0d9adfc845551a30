#include <clferry/mirrored_buffer.hpp>

#include "api/access.hpp"
#include "api/core.hpp"

#include <optional>
#include <utility>

namespace clferry {
namespace detail {

struct MirrorState {
  Engine engine;
  std::span<std::byte> host;
  std::optional<Buffer> device = {};
  /// Without a device side, the host.
  std::optional<Side> dirty = Side::host;

  /// Readies `side` for `access`. The device side exists, unless the host is the dirty one.
  void turn_to(Side side, MapAccess access, const WaitList& after) {
    if (dirty && *dirty != side && access != MapAccess::overwrite) {
      const BufferView part = device->slice(0, host.size());
      (side == Side::host ? engine.download(host, part, after) : engine.upload(part, host, after))
          .wait();
      dirty.reset();
    } else {
      engine.copy({}, {}, after).wait();
    }
    if (access != MapAccess::read) dirty = side;
  }
};

namespace {

MirrorState& require_mirror(const std::shared_ptr<MirrorState>& state) {
  if (!state) reject("this MirroredBuffer has been moved from");
  return *state;
}

}  // namespace
}  // namespace detail

std::shared_ptr<detail::MirrorState> MirroredBuffer::make_state(const Engine& engine,
                                                                std::span<std::byte> host) {
  using detail::Access;
  return detail::process::make_guarded<detail::MirrorState>(
      Access::make_engine(Access::core(engine)), host);
}

std::span<std::byte> MirroredBuffer::on_host(MapAccess access, const WaitList& after) {
  detail::MirrorState& state = detail::require_mirror(state_);
  state.turn_to(Side::host, access, after);
  return state.host;
}

Buffer MirroredBuffer::on_device(MapAccess access, const WaitList& after) {
  detail::MirrorState& state = detail::require_mirror(state_);
  if (!state.device) state.device = state.engine.allocate(state.host.size());
  state.turn_to(Side::device, access, after);
  return *state.device;
}

bool MirroredBuffer::is_dirty(Side side) const noexcept { return state_ && state_->dirty == side; }

void MirroredBuffer::wrap(cl_mem buffer, Side current) {
  detail::MirrorState& state = detail::require_mirror(state_);
  if (state.device) {
    detail::reject("MirroredBuffer::wrap: there is a device side already; detach it first");
  }
  Buffer wrapped = state.engine.wrap(buffer);
  if (wrapped.size() < state.host.size()) {
    detail::reject("MirroredBuffer::wrap: the cl_mem has {} bytes but the host memory has {}",
                   wrapped.size(), state.host.size());
  }
  state.device = std::move(wrapped);
  state.dirty = current;
}

cl_mem MirroredBuffer::native() const noexcept {
  return state_ && state_->device ? state_->device->native() : nullptr;
}

Buffer MirroredBuffer::detach(const WaitList& after) {
  detail::MirrorState& state = detail::require_mirror(state_);
  state.turn_to(Side::host, MapAccess::read_write, after);
  return std::exchange(state.device, std::nullopt).value_or(Buffer());
}

}  // namespace clferry
