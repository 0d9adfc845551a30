#pragma once

// How a graphics API's part makes a SharedResource, once it has chosen a way.

#include <clferry/shared_resource.hpp>

#include "api/sharing/graphics_resource.hpp"
#include "api/sharing/import.hpp"
#include "api/sharing/resource_shape.hpp"

#include <functional>
#include <memory>
#include <string_view>

namespace clferry::detail {

/// Why a way of sharing is closed, as the reason of a `Route`. Empty if it is open.
struct Obstacle {
  std::string_view reason = {};
  cl_int status = CL_SUCCESS;

  explicit operator bool() const noexcept { return !reason.empty(); }
};

/// What is being shared, with whom, and how.
struct ShareRequest {
  const Engine& engine;
  const ResourceShape shape;
  const SharingOptions& options;

  /// What `import` returns. If the driver refuses, null, and `obstacle` says so.
  [[nodiscard]] std::unique_ptr<Import> try_import(
      const std::function<std::unique_ptr<Import>()>& import, Obstacle& obstacle) const;

  /// Throws, naming `obstacle`, if the caller wants no copy.
  void allow_copy(const Obstacle& obstacle) const;

  /// `route` is the way as far as `import`, or with no import as far as the engine. It changes if
  /// the imported planes cannot be what the caller gets.
  [[nodiscard]] SharedResource finish(std::unique_ptr<GraphicsResource> graphics,
                                      std::unique_ptr<Import> import, Route route) const;
};

inline constexpr Route kImported = {Path::zero_copy, "the OpenCL driver imports the memory"};

/// Runs the body of a `share` function, and begins its errors with `call`.
[[nodiscard]] SharedResource sharing_call(std::string_view call,
                                          const std::function<SharedResource()>& body);

}  // namespace clferry::detail
