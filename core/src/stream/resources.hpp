#pragma once

#include "compute/resources.hpp"
#include "copy/copier.hpp"
#include "memory/device_memory.hpp"
#include "memory/pinned_pool.hpp"

namespace clferry::detail {

/// What streams run on.
struct StreamResources {
  const Device& device;
  PinnedPool& pinned;
  DeviceMemory& device_memory;
  Copier& copier;
  ComputeResources& compute;
};

}  // namespace clferry::detail
