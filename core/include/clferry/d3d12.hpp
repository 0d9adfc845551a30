#pragma once

/// @file
/// Sharing with Direct3D 12, on Windows.

#include <clferry/engine.hpp>
#include <clferry/export.hpp>
#include <clferry/options.hpp>
#include <clferry/shared_resource.hpp>

#include <cstdint>

struct ID3D12CommandQueue;
struct ID3D12Device;
struct ID3D12Resource;

namespace clferry::d3d12 {

/// A buffer, or the first mip level of one slice of a 2D texture.
struct ResourceInfo {
  ID3D12Resource* resource = nullptr;
  std::uint32_t array_slice = 0;
  /// The `D3D12_RESOURCE_STATES` that it has at each acquire, and has again after each release.
  std::uint32_t state = 0;
};

/// Opens the OpenCL device that is the same hardware as `device`, or, if there is none, the one
/// that `Engine::open` takes.
[[nodiscard]] CLFERRY_API Engine open_engine(ID3D12Device* device, const Options& options = {});

/// Shares a resource with any engine, in the way that copies least, and holds a reference to it and
/// to `queue`. To share without a copy, commit the resource with `D3D12_HEAP_FLAG_SHARED`.
[[nodiscard]] CLFERRY_API SharedResource share(const Engine& engine, ID3D12CommandQueue* queue,
                                               const ResourceInfo& resource,
                                               const SharingOptions& options = {});

}  // namespace clferry::d3d12
