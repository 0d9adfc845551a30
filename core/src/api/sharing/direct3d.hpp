#pragma once

// What the parts for Direct3D 11 and 12 share: COM's references, DXGI's formats and its errors.

#include <d3d11.h>
#include <d3d12.h>
#include <dxgi.h>
#include <wrl/client.h>

#include "api/sharing/resource_shape.hpp"

#include <array>
#include <cstdint>
#include <string_view>

namespace clferry::detail {

using Microsoft::WRL::ComPtr;

/// Throws for a failed call; `what` reads as in "<what> failed".
void check_hresult(HRESULT result, std::string_view what);

/// Null if the object has no such interface.
template <class Interface>
[[nodiscard]] ComPtr<Interface> interface_of(IUnknown* object) {
  ComPtr<Interface> found;
  object->QueryInterface(IID_PPV_ARGS(found.GetAddressOf()));
  return found;
}

/// One slice of a 2D texture.
struct TextureSlice {
  DXGI_FORMAT format;
  std::size_t width_pixels;
  std::size_t height_pixels;
  unsigned samples;
  unsigned slice;
  unsigned slice_count;
};

/// Throws, with the cause, for one that cannot be shared.
[[nodiscard]] ResourceShape shape_of(const TextureSlice& texture);

}  // namespace clferry::detail
