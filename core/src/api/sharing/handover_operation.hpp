#pragma once

// An acquire or a release as a step among the engine's work.

#include "api/sharing/graphics_resource.hpp"
#include "api/sharing/import.hpp"
#include "memory/ownership.hpp"
#include "work/operation.hpp"

#include <memory>
#include <vector>

namespace clferry::detail {

class Core;

/// What the handovers of one resource work on. It outlives them.
struct Sharing {
  std::shared_ptr<Core> core;
  std::unique_ptr<GraphicsResource> graphics;
  /// Null if the bytes come through host memory.
  std::unique_ptr<Import> import;
  std::vector<ResourcePlane> planes;
  Route route;
  /// The memory that the caller uses, where that is not the import's and so takes a copy.
  std::vector<DeviceSurface> copy = {};
  std::shared_ptr<Ownership> ownership = {};
  /// Whether the driver counts the import as acquired.
  bool import_is_acquired = false;
};

/// It starts once `previous`, which may be null, has ended, and does not inherit its failure.
[[nodiscard]] std::shared_ptr<Operation> make_handover(Sharing& sharing, Handover handover,
                                                       std::shared_ptr<Operation> previous,
                                                       Prerequisites after);

}  // namespace clferry::detail
