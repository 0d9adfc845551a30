#pragma once

/// @file
/// Sharing with Direct3D 11, on Windows.

#include <clferry/engine.hpp>
#include <clferry/export.hpp>
#include <clferry/options.hpp>
#include <clferry/shared_resource.hpp>

#include <cstdint>

struct ID3D11Device;
struct ID3D11Resource;

namespace clferry::d3d11 {

/// A buffer, or the first mip level of one slice of a 2D texture.
struct ResourceInfo {
  ID3D11Resource* resource = nullptr;
  std::uint32_t array_slice = 0;
};

/// Opens the OpenCL device that is the same hardware as `device`, in a context that is made for
/// sharing with it. If there is no such device, opens the one that `Engine::open` takes.
[[nodiscard]] CLFERRY_API Engine open_engine(ID3D11Device* device, const Options& options = {});

/// Shares a resource with any engine, in the way that copies least, and holds a reference to it.
///
/// The engine's threads use the immediate context, so this turns its multithread protection on.
/// That context alone orders the two sides: give no `SyncPoint`, and wait for the `Event` of a
/// release before Direct3D uses the resource again.
[[nodiscard]] CLFERRY_API SharedResource share(const Engine& engine, const ResourceInfo& resource,
                                               const SharingOptions& options = {});

}  // namespace clferry::d3d11
