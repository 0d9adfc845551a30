#pragma once

// What is behind Frame and Plane.

#include <clferry/frame.hpp>

#include "copy/routed_copy.hpp"
#include "work/operation_group.hpp"

#include <memory>
#include <string_view>
#include <vector>

namespace clferry::detail {

struct PlaneState {
  PlaneShape shape;
  DeviceSurface surface;
  cl_mem memory = nullptr;
};

struct FrameState {
  std::shared_ptr<Core> core;
  FrameShape shape;
  /// What the planes are sub-buffers of.
  std::vector<Buffer> parents = {};
  std::vector<PlaneState> planes = {};
};

/// One checked copy for each plane. They throw, beginning with `call`.
[[nodiscard]] std::vector<CopyRequest> plane_uploads(const Frame& destination,
                                                     const ConstHostFrame& source,
                                                     std::string_view call);
[[nodiscard]] std::vector<CopyRequest> plane_downloads(const HostFrame& destination,
                                                       const Frame& source, std::string_view call);

/// The operations, not yet submitted, that do `requests` after `after`.
[[nodiscard]] Operations operations_for(Core& core, std::vector<CopyRequest> requests,
                                        const Operations& after, bool pipelined);

}  // namespace clferry::detail
