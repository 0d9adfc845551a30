// A frame's copy is one pitched copy for each plane, all checked before any starts.

#include "api/access.hpp"
#include "api/copies.hpp"
#include "api/core.hpp"
#include "api/event_state.hpp"
#include "api/frame_state.hpp"
#include "plan/frame_layout.hpp"
#include "work/operation_group.hpp"

namespace clferry {
namespace detail {
namespace {

/// Collects `request_for(core, plane, index)` over the planes of a frame that has `shape`.
template <class RequestFor>
std::vector<CopyRequest> for_each_plane(const Frame& frame, const FrameShape& shape,
                                        std::string_view call, const RequestFor& request_for) {
  process::require_driver();
  const auto& state = Access::state(frame);
  if (!state) reject("{}: the Frame is empty", call);
  if (shape != state->shape) {
    reject("{}: the host's frame is {} but the device's is {}", call, describe(shape),
           describe(state->shape));
  }
  std::vector<CopyRequest> requests;
  try {
    for (const PlaneState& plane : state->planes) {
      requests.push_back(request_for(*state->core, plane, requests.size()));
    }
  } catch (const Error& error) {
    throw within(fmt::format("{}: plane {}", call, requests.size()), error);
  }
  return requests;
}

RowSet rows_written_by(const CopyRequest& download) {
  const CopyShape& shape = download.shape;
  return {shape.extent, reinterpret_cast<std::uintptr_t>(shape.destination.host),
          shape.destination.pitches};
}

Event start_planes(const Frame& frame, std::string_view name, std::vector<CopyRequest> requests,
                   const WaitList& after) {
  const std::shared_ptr<Core>& core = Access::state(frame)->core;
  Prerequisites before = prerequisites_of(after);
  Operations copies;
  for (CopyRequest& request : requests)
    copies.push_back(core->copier.prepare(std::move(request), {}));
  return start(core, make_group(*core->scheduler, name, std::move(copies), std::move(before)));
}

}  // namespace

std::vector<CopyRequest> plane_uploads(const Frame& destination, const ConstHostFrame& source,
                                       std::string_view call) {
  return for_each_plane(destination, source.shape, call,
                        [&](const Core& core, const PlaneState& plane, std::size_t index) {
                          return checked_upload(core, "upload", plane.surface, source.planes[index],
                                                plane.shape.extent());
                        });
}

std::vector<CopyRequest> plane_downloads(const HostFrame& destination, const Frame& source,
                                         std::string_view call) {
  std::vector<CopyRequest> requests =
      for_each_plane(source, destination.shape, call,
                     [&](const Core& core, const PlaneState& plane, std::size_t index) {
                       return checked_download(core, "download", destination.planes[index],
                                               plane.surface, plane.shape.extent());
                     });
  for (std::size_t later = 1; later < requests.size(); ++later) {
    for (std::size_t earlier = 0; earlier < later; ++earlier) {
      if (overlap(rows_written_by(requests[earlier]), rows_written_by(requests[later]))) {
        reject("{}: planes {} and {} of the destination overlap", call, earlier, later);
      }
    }
  }
  return requests;
}

}  // namespace detail

Event Frame::upload(const ConstHostFrame& source, const WaitList& after) const {
  return detail::start_planes(*this, "the upload of a frame",
                              detail::plane_uploads(*this, source, "Frame::upload"), after);
}

Event Frame::download(const HostFrame& destination, const WaitList& after) const {
  return detail::start_planes(*this, "the download of a frame",
                              detail::plane_downloads(destination, *this, "Frame::download"),
                              after);
}

}  // namespace clferry
