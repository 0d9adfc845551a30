#pragma once

// Direct3D 11's side of a handover.

#include "api/sharing/direct3d.hpp"
#include "api/sharing/graphics_resource.hpp"

#include <memory>

namespace clferry::detail {

/// The caller's buffer or texture slice, once it has been checked.
struct D3d11Object {
  ComPtr<ID3D11Resource> resource;
  ComPtr<ID3D11Device> device = {};
  ResourceShape shape = {};
  UINT array_slice = 0;
  UINT subresource = 0;
  D3D11_USAGE usage = D3D11_USAGE_DEFAULT;
  UINT cpu_access = 0;
  UINT misc_flags = 0;
};

/// For an object that the OpenCL driver has imported, and so orders with Direct3D by itself.
[[nodiscard]] std::unique_ptr<GraphicsResource> imported_d3d11_resource(const D3d11Object& object);

/// For one whose bytes go through staging resources, one for each direction that `access` needs.
[[nodiscard]] std::unique_ptr<GraphicsResource> staged_d3d11_resource(const D3d11Object& object,
                                                                      SharedAccess access);

}  // namespace clferry::detail
