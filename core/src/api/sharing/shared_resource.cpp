#include "api/sharing/shared_resource.hpp"

#include "api/access.hpp"
#include "api/core.hpp"
#include "api/event_state.hpp"
#include "api/sharing/handover_operation.hpp"
#include "api/sharing/view.hpp"

#include <mutex>
#include <thread>
#include <tuple>

namespace clferry {
namespace detail {

struct SharedResourceState {
  std::mutex mutex = {};
  /// Null once it is detached.
  std::unique_ptr<Sharing> sharing = {};
  View view = {};
  SharedAccess access = SharedAccess::read_write;
  std::uint64_t handovers = 0;
  std::shared_ptr<Operation> latest = {};
  int exceptions_at_birth = std::uncaught_exceptions();

  Event hand_over(const SyncPoint& sync, const WaitList& after) {
    const Handover handover{handovers + 1, access};
    const auto operation = make_handover(*sharing, handover, latest, prerequisites_of(after));
    sharing->graphics->submit(handover, sync);
    handovers = handover.number;
    latest = operation;
    sharing->ownership->set_requested(handover.is_acquire());
    return start(sharing->core, operation);
  }

  /// Ends the sharing once the last handover has ended.
  void finish() noexcept {
    if (latest) latest->await(Clock::time_point::max());
    view = {};
    sharing.reset();
  }

  /// For the last handle.
  void give_back() noexcept {
    if (!sharing) return;
    try {
      if (sharing->ownership->is_requested()) {
        latest->cancel();
        std::ignore = hand_over({0U, 0}, {});
        std::ignore = latest->await(Clock::time_point::max()) ? latest->take_error() : nullptr;
      }
    } catch (const std::exception& error) {
      sharing->core->logger.write(LogLevel::error, error.what());
    }
    finish();
  }
};

namespace {

void destroy_shared_resource(SharedResourceState* state) noexcept {
  if (process::driver_is_gone()) return process::abandon(state);
  const auto destroy = [state] {
    state->give_back();
    delete state;
  };
  if (!state->latest) return destroy();
  if (std::uncaught_exceptions() > state->exceptions_at_birth) state->latest->cancel();
  if (!state->latest->needs_this_thread()) return destroy();
  // A callback held the last handle, and the release waits for that callback.
  try {
    std::thread(destroy).detach();
  } catch (const std::exception&) {
    process::abandon(state);
  }
}

/// The state of a resource that is still shared, locked for one call.
class LockedResource {
 public:
  LockedResource(const SharedResource& resource, std::string_view call)
      : state_(Access::state(resource).get()) {
    process::require_driver();
    if (state_ == nullptr) reject("{}: the SharedResource is empty", call);
    lock_ = std::unique_lock(state_->mutex);
    if (!state_->sharing) reject("{}: the resource has been detached", call);
  }

  SharedResourceState* operator->() const noexcept { return state_; }
  [[nodiscard]] bool is_acquired() const { return state_->sharing->ownership->is_requested(); }

 private:
  SharedResourceState* state_;
  std::unique_lock<std::mutex> lock_;
};

template <class Kind>
Kind view_as(const SharedResource& resource, std::string_view call) {
  const LockedResource state(resource, call);
  if (const Kind* const view = std::get_if<Kind>(&state->view)) return *view;
  constexpr std::array kAdvice = {"a buffer; use buffer()", "a plain texture; use image()",
                                  "a video frame; use frame()"};
  reject("{}: the resource is {}", call, kAdvice[state->view.index()]);
}

}  // namespace

std::unique_ptr<Import> ShareRequest::try_import(
    const std::function<std::unique_ptr<Import>()>& import, Obstacle& obstacle) const {
  try {
    return import();
  } catch (const Error& error) {
    Access::core(engine)->logger.write(LogLevel::warn, error.what());
    obstacle = {"the driver refused to share it, although all that it is known to need is there",
                error.status()};
    return nullptr;
  }
}

void ShareRequest::allow_copy(const Obstacle& obstacle) const {
  if (!options.require_zero_copy) return;
  throw Error(ErrorCode::invalid_argument,
              fmt::format("the resource cannot be shared without a copy: {}", obstacle.reason),
              obstacle.status);
}

SharedResource ShareRequest::finish(std::unique_ptr<GraphicsResource> graphics,
                                    std::unique_ptr<Import> import, Route route) const {
  auto sharing = std::make_unique<Sharing>(Sharing{Access::core(engine), std::move(graphics),
                                                   std::move(import), planes_of(shape), route});
  if (route.path != Path::zero_copy) allow_copy({route.reason});
  const Obstacle obstacle =
      sharing->import ? obstacle_to_view(*this, sharing->import->planes) : Obstacle{route.reason};
  if (obstacle) {
    allow_copy(obstacle);
    if (route.path == Path::zero_copy) sharing->route = {Path::on_device, obstacle.reason};
    sharing->copy = allocate_planes(*this);
  }
  const std::shared_ptr<SharedResourceState> state(new SharedResourceState,
                                                   destroy_shared_resource);
  std::tie(state->view, sharing->ownership) =
      guarded_view(*this, obstacle ? sharing->copy : sharing->import->planes);
  Access::core(engine)->logger.write(
      LogLevel::info, fmt::format("a shared resource: {} path ({})", to_string(sharing->route.path),
                                  sharing->route.reason));
  state->access = options.access;
  state->sharing = std::move(sharing);
  return Access::make<SharedResource>(state);
}

SharedResource sharing_call(std::string_view call, const std::function<SharedResource()>& body) {
  process::require_driver();
  try {
    return body();
  } catch (const Error& error) {
    throw within(call, error);
  }
}

}  // namespace detail

using detail::LockedResource;

Buffer SharedResource::buffer() const { return detail::view_as<Buffer>(*this, "buffer"); }

Image SharedResource::image() const { return detail::view_as<Image>(*this, "image"); }

Frame SharedResource::frame() const { return detail::view_as<Frame>(*this, "frame"); }

Route SharedResource::route() const { return LockedResource(*this, "route")->sharing->route; }

Event SharedResource::acquire(const SyncPoint& wait, const WaitList& after) const {
  const LockedResource state(*this, "acquire");
  if (state.is_acquired()) detail::reject("acquire: the resource is acquired; release it first");
  return state->hand_over(wait, after);
}

Event SharedResource::release(const SyncPoint& signal, const WaitList& after) const {
  const LockedResource state(*this, "release");
  if (!state.is_acquired()) detail::reject("release: the resource is not acquired");
  detail::require_unmapped(state->view, "release");
  return state->hand_over(signal, after);
}

std::uint64_t SharedResource::native_integer() const {
  return LockedResource(*this, "native")->sharing->graphics->native();
}

std::uint64_t SharedResource::detach_integer() const {
  std::unique_ptr<detail::Sharing> sharing;
  {
    const LockedResource state(*this, "detach");
    if (state.is_acquired()) detail::reject("detach: the resource is acquired; release it first");
    if (state->latest && state->latest->needs_this_thread())
      detail::reject("detach: the release waits for this callback, which would never end");
    state->view = {};
    sharing = std::move(state->sharing);
  }
  // Without the lock, which a callback that the release waits for may need.
  if (state_->latest) state_->latest->await(detail::Clock::time_point::max());
  sharing->graphics->retain_native();
  return sharing->graphics->native();
}

}  // namespace clferry
