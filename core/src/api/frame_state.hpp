#pragma once

// What is behind Frame and Plane.

#include <clferry/frame.hpp>

#include "copy/planned_copy.hpp"

#include <memory>
#include <string_view>
#include <vector>

namespace clferry::detail {

class Core;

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

/// The format of a plane that is an image.
[[nodiscard]] cl_image_format image_format_of(const PlaneShape& plane);

/// A buffer of its own over `bytes`, whose offset is a multiple of `base_alignment_bytes`.
[[nodiscard]] Buffer sub_buffer(const Engine& engine, const BufferView& bytes);
[[nodiscard]] std::size_t base_alignment_bytes(const Core& core);

/// One checked copy for each plane. They throw, beginning with `call`.
[[nodiscard]] std::vector<CopyRequest> plane_uploads(const Frame& destination,
                                                     const ConstHostFrame& source,
                                                     std::string_view call);
[[nodiscard]] std::vector<CopyRequest> plane_downloads(const HostFrame& destination,
                                                       const Frame& source, std::string_view call);

}  // namespace clferry::detail
