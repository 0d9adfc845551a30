#include "api/sharing/direct3d.hpp"

#include "base/check.hpp"

#include <algorithm>

namespace clferry::detail {
namespace {

struct DxgiFormat {
  DXGI_FORMAT dxgi;
  cl_image_format opencl;
};

// clang-format off
#define CLFERRY_FORMATS(order, bits8, bits16, bits32)          \
  {DXGI_FORMAT_##bits8##_UNORM, {order, CL_UNORM_INT8}},       \
  {DXGI_FORMAT_##bits8##_SNORM, {order, CL_SNORM_INT8}},       \
  {DXGI_FORMAT_##bits8##_UINT, {order, CL_UNSIGNED_INT8}},     \
  {DXGI_FORMAT_##bits8##_SINT, {order, CL_SIGNED_INT8}},       \
  {DXGI_FORMAT_##bits16##_UNORM, {order, CL_UNORM_INT16}},     \
  {DXGI_FORMAT_##bits16##_SNORM, {order, CL_SNORM_INT16}},     \
  {DXGI_FORMAT_##bits16##_UINT, {order, CL_UNSIGNED_INT16}},   \
  {DXGI_FORMAT_##bits16##_SINT, {order, CL_SIGNED_INT16}},     \
  {DXGI_FORMAT_##bits16##_FLOAT, {order, CL_HALF_FLOAT}},      \
  {DXGI_FORMAT_##bits32##_UINT, {order, CL_UNSIGNED_INT32}},   \
  {DXGI_FORMAT_##bits32##_SINT, {order, CL_SIGNED_INT32}},     \
  {DXGI_FORMAT_##bits32##_FLOAT, {order, CL_FLOAT}}
// clang-format on

constexpr DxgiFormat kDxgiFormats[] = {
    CLFERRY_FORMATS(CL_R, R8, R16, R32),
    CLFERRY_FORMATS(CL_RG, R8G8, R16G16, R32G32),
    CLFERRY_FORMATS(CL_RGBA, R8G8B8A8, R16G16B16A16, R32G32B32A32),
    {DXGI_FORMAT_R8G8B8A8_UNORM_SRGB, {CL_RGBA, CL_UNORM_INT8}},
    {DXGI_FORMAT_B8G8R8A8_UNORM, {CL_BGRA, CL_UNORM_INT8}},
    {DXGI_FORMAT_B8G8R8A8_UNORM_SRGB, {CL_BGRA, CL_UNORM_INT8}}};

#undef CLFERRY_FORMATS

}  // namespace

void check_hresult(HRESULT result, std::string_view what) {
  if (SUCCEEDED(result)) return;
  if (result == E_OUTOFMEMORY)
    throw Error(ErrorCode::out_of_memory,
                fmt::format("{} failed: Direct3D is out of memory", what));
  throw Error(ErrorCode::driver,
              result == DXGI_ERROR_DEVICE_REMOVED
                  ? fmt::format("{} failed: the Direct3D device has been removed", what)
                  : fmt::format("{} failed with HRESULT {:#x}", what, static_cast<ULONG>(result)));
}

ResourceShape shape_of(const TextureSlice& texture) {
  const auto [format, width, height, samples, slice, slice_count] = texture;
  if (samples > 1) reject("the texture is multisampled; resolve it first");
  if (slice >= slice_count)
    reject("there is no slice {} in a texture of {} slices", slice, slice_count);
  if (format == DXGI_FORMAT_NV12) return FrameShape{PixelFormat::nv12, width, height};
  if (format == DXGI_FORMAT_P010) return FrameShape{PixelFormat::p010, width, height};
  const auto* const found = std::ranges::find(kDxgiFormats, format, &DxgiFormat::dxgi);
  if (found == std::end(kDxgiFormats)) {
    reject(
        "DXGI_FORMAT {} is not supported; use NV12, P010, or 1, 2 or 4 typed channels of 8, 16 or "
        "32 bits",
        static_cast<int>(format));
  }
  return ImageShape{found->opencl, width, height};
}

}  // namespace clferry::detail
