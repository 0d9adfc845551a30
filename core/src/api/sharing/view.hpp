#pragma once

// What the caller gets of a shared resource: the imported planes where they fit, or else a copy.

#include <clferry/frame.hpp>

#include "api/sharing/shared_resource.hpp"
#include "memory/ownership.hpp"

#include <memory>
#include <span>
#include <utility>
#include <variant>
#include <vector>

namespace clferry::detail {

using View = std::variant<Buffer, Image, Frame>;

/// Why `imported` cannot be the caller's own planes.
[[nodiscard]] Obstacle obstacle_to_view(const ShareRequest& request,
                                        std::span<const DeviceSurface> imported);

/// Planes of the engine's own, as the caller wants them.
[[nodiscard]] std::vector<DeviceSurface> allocate_planes(const ShareRequest& request);

/// New handles to `planes`, which the engine refuses until the `Ownership` says otherwise. The
/// handles in `planes` stay free of that check, for the copies of a handover.
[[nodiscard]] std::pair<View, std::shared_ptr<Ownership>> guarded_view(
    const ShareRequest& request, std::span<const DeviceSurface> planes);

/// Throws, beginning with `call`, if a `Mapping` of the view exists.
void require_unmapped(const View& view, std::string_view call);

}  // namespace clferry::detail
