#include <clferry/d3d11.hpp>

#include "api/sharing/direct3d.hpp"
#include "fixture.hpp"
#include "sharing_driver.hpp"

namespace clferry::test {
namespace {

using detail::check_hresult;
using detail::ComPtr;
using ::testing::ElementsAre;

constexpr UINT kWidth = 70;
constexpr UINT kHeight = 34;

class D3d11 : public ::testing::Test {
 protected:
  void SetUp() override {
    if (device() == nullptr) GTEST_SKIP() << "there is no Direct3D 11 device; Wine needs a display";
    device()->GetImmediateContext(context.GetAddressOf());
  }
  void TearDown() override { sharing_driver.finish(); }

  static ID3D11Device* device() {
    static ID3D11Device* const made = [] {
      ID3D11Device* result = nullptr;
      D3D11CreateDevice(nullptr, D3D_DRIVER_TYPE_HARDWARE, nullptr, 0, nullptr, 0,
                        D3D11_SDK_VERSION, &result, nullptr, nullptr);
      return result;
    }();
    return made;
  }

  static ComPtr<ID3D11Buffer> make_buffer(const Bytes& bytes,
                                          D3D11_USAGE usage = D3D11_USAGE_DEFAULT) {
    const bool stages = usage == D3D11_USAGE_STAGING;
    const D3D11_BUFFER_DESC wanted = {UINT(bytes.size()),
                                      usage,
                                      stages ? 0 : UINT{D3D11_BIND_VERTEX_BUFFER},
                                      stages ? UINT{D3D11_CPU_ACCESS_READ} : 0,
                                      0,
                                      0};
    const D3D11_SUBRESOURCE_DATA contents = {bytes.data(), 0, 0};
    ComPtr<ID3D11Buffer> buffer;
    check_hresult(device()->CreateBuffer(&wanted, &contents, buffer.GetAddressOf()),
                  "CreateBuffer");
    return buffer;
  }

  static ComPtr<ID3D11Texture2D> make_texture(DXGI_FORMAT format, UINT slices = 1,
                                              D3D11_USAGE usage = D3D11_USAGE_DEFAULT,
                                              UINT flags = D3D11_RESOURCE_MISC_SHARED) {
    const bool stages = usage == D3D11_USAGE_STAGING;
    const D3D11_TEXTURE2D_DESC wanted = {
        kWidth,
        kHeight,
        1,
        slices,
        format,
        {1, 0},
        usage,
        0,
        stages ? D3D11_CPU_ACCESS_READ | D3D11_CPU_ACCESS_WRITE : 0U,
        stages ? 0 : flags};
    ComPtr<ID3D11Texture2D> texture;
    check_hresult(device()->CreateTexture2D(&wanted, nullptr, texture.GetAddressOf()),
                  "CreateTexture2D");
    return texture;
  }

  /// Returns the packed rows of a staging resource, and then replaces them if there is a `next`.
  Bytes swap_rows(ID3D11Resource* staging, std::size_t row_bytes, std::size_t rows,
                  const Bytes& next = {}) {
    D3D11_MAPPED_SUBRESOURCE mapped = {};
    check_hresult(
        context->Map(staging, 0, next.empty() ? D3D11_MAP_READ : D3D11_MAP_READ_WRITE, 0, &mapped),
        "Map");
    Bytes bytes(row_bytes * rows);
    for (std::size_t row = 0; row < rows; ++row) {
      std::uint8_t* const start = static_cast<std::uint8_t*>(mapped.pData) + row * mapped.RowPitch;
      std::copy_n(start, row_bytes, &bytes[row * row_bytes]);
      if (!next.empty()) std::copy_n(&next[row * row_bytes], row_bytes, start);
    }
    context->Unmap(staging, 0);
    return bytes;
  }

  static Engine engine_with_driver(const std::string& extensions) {
    sharing_driver.extensions = "cl_khr_d3d11_sharing " + extensions;
    return d3d11::open_engine(device());
  }

  ComPtr<ID3D11DeviceContext> context;
};

TEST_F(D3d11, ABufferIsStagedBothWays) {
  const Engine engine = d3d11::open_engine(device());
  const auto buffer = make_buffer(pattern<Bytes>(100'003, 1));
  const SharedResource shared = d3d11::share(engine, {buffer.Get()});
  EXPECT_THAT(shared, Takes(Path::staged, "lacks cl_khr_d3d11_sharing"));
  for (const std::uint32_t seed : {1, 2})
    exchange_contents(engine, shared, planes_in(shared.buffer()), pattern<Bytes>(100'003, seed),
                      pattern<Bytes>(100'003, seed + 1));
  const auto staging = make_buffer(Bytes(100'003), D3D11_USAGE_STAGING);
  context->CopyResource(staging.Get(), buffer.Get());
  EXPECT_TRUE(swap_rows(staging.Get(), 100'003, 1) == pattern<Bytes>(100'003, 3));
}

TEST_F(D3d11, OneSliceOfATextureIsStagedBothWays) {
  const Engine engine = d3d11::open_engine(device());
  for (const auto& [format, pixel_bytes] : {std::pair{DXGI_FORMAT_R8_UNORM, 1U},
                                            {DXGI_FORMAT_R16_UNORM, 2U},
                                            {DXGI_FORMAT_R8G8B8A8_UNORM, 4U}}) {
    const UINT row_bytes = kWidth * pixel_bytes;
    const auto contents = [&](std::uint32_t seed) {
      return pattern<Bytes>(row_bytes * kHeight, seed);
    };
    const auto texture = make_texture(format, 3);
    for (const UINT slice : {0, 1, 2})
      context->UpdateSubresource(texture.Get(), slice, nullptr, contents(slice).data(), row_bytes,
                                 0);
    const SharedResource shared = d3d11::share(engine, {texture.Get(), 1});
    exchange_contents(engine, shared, planes_in(shared.image()), contents(1), contents(7));
    const auto staging = make_texture(format, 1, D3D11_USAGE_STAGING);
    for (const UINT slice : {0, 1, 2}) {
      context->CopySubresourceRegion(staging.Get(), 0, 0, 0, 0, texture.Get(), slice, nullptr);
      EXPECT_TRUE(swap_rows(staging.Get(), row_bytes, kHeight) == contents(slice == 1 ? 7 : slice));
    }
  }
}

// Wine copies no other kind of NV12 texture correctly.
TEST_F(D3d11, TheChromaOfAStagingTextureFollowsItsLuma) {
  const Engine engine = d3d11::open_engine(device());
  const auto texture = make_texture(DXGI_FORMAT_NV12, 1, D3D11_USAGE_STAGING);
  constexpr std::size_t kRows = kHeight * 3 / 2;
  swap_rows(texture.Get(), kWidth, kRows, pattern<Bytes>(kWidth * kRows, 1));
  const SharedResource shared = d3d11::share(engine, {texture.Get()});
  exchange_contents(engine, shared, planes_in(shared.frame()), pattern<Bytes>(kWidth * kRows, 1),
                    pattern<Bytes>(kWidth * kRows, 2));
  EXPECT_TRUE(swap_rows(texture.Get(), kWidth, kRows) == pattern<Bytes>(kWidth * kRows, 2));
}

TEST_F(D3d11, BadResourcesAreNamed) {
  const Engine engine = d3d11::open_engine(device());
  const auto refuses = [&](const std::string& text, ID3D11Resource* resource, UINT slice = 0) {
    return rejects(text, [&] { return d3d11::share(engine, {resource, slice}); });
  };
  EXPECT_TRUE(refuses("null", nullptr));
  EXPECT_TRUE(
      refuses("no slice 2 in a texture of 2", make_texture(DXGI_FORMAT_R8_UNORM, 2).Get(), 2));
  EXPECT_TRUE(refuses("not supported", make_texture(DXGI_FORMAT_R10G10B10A2_UNORM).Get()));
  EXPECT_TRUE(refuses("immutable", make_buffer(Bytes(16), D3D11_USAGE_IMMUTABLE).Get()));
  const SharedResource shared = d3d11::share(engine, {make_buffer(Bytes(16)).Get()});
  EXPECT_TRUE(rejects("no SyncPoint", [&] { return shared.acquire({device(), 1}); }));
}

TEST_F(D3d11, DetachingFromCHandsOverTheReference) {
  clferry_engine* engine = nullptr;
  clferry_shared_resource* shared = nullptr;
  ASSERT_EQ(clferry_d3d11_open_engine(device(), nullptr, &engine), CLFERRY_SUCCESS);
  ASSERT_EQ(clferry_d3d11_share(engine, make_buffer(Bytes(16)).Get(), 0, nullptr, &shared),
            CLFERRY_SUCCESS);
  std::uint64_t native = 0;
  ASSERT_EQ(clferry_shared_resource_detach(shared, &native), CLFERRY_SUCCESS);
  clferry_shared_resource_release(shared);
  clferry_engine_release(engine);
  EXPECT_EQ(reinterpret_cast<ID3D11Resource*>(native)->AddRef(), 2U);
}

TEST_F(D3d11, EachExtensionIsCalledAsItsSpecificationSays) {
  const auto calls_for = [](const std::string& extensions, ID3D11Resource* resource, UINT slice) {
    {
      const SharedResource shared = d3d11::share(engine_with_driver(extensions), {resource, slice},
                                                 {.require_zero_copy = true});
      shared.release({shared.acquire()}).wait();
    }
    std::vector<std::string> calls = sharing_driver.calls;
    sharing_driver.finish();
    return calls;
  };
  EXPECT_THAT(calls_for("", make_buffer(Bytes(16)).Get(), 0),
              ElementsAre("buffer", "acquire 1", "release 1"));
  EXPECT_THAT(calls_for("", make_texture(DXGI_FORMAT_R8_UNORM, 3).Get(), 2),
              ElementsAre("texture 2", "acquire 1", "release 1"));
  const auto video = make_texture(DXGI_FORMAT_NV12, 3);
  EXPECT_THAT(calls_for("cl_amd_planar_yuv", video.Get(), 2),
              ElementsAre("texture 2", "plane 0", "plane 1", "acquire 1", "release 1"));
  EXPECT_THAT(calls_for("cl_intel_d3d11_nv12_media_sharing", video.Get(), 2),
              ElementsAre("texture 4", "texture 5", "acquire 2", "release 2"));
}

TEST_F(D3d11, WhatADriverWouldAnswerWithANumberGetsItsCause) {
  const auto refuses = [](const std::string& text, const Engine& engine, ID3D11Resource* resource) {
    return rejects(text,
                   [&] { return d3d11::share(engine, {resource}, {.require_zero_copy = true}); });
  };
  const auto video = make_texture(DXGI_FORMAT_NV12);
  EXPECT_TRUE(refuses("no extension for the planes", engine_with_driver(""), video.Get()));
  const Engine engine = engine_with_driver("cl_amd_planar_yuv");
  EXPECT_TRUE(refuses("not made for this Direct3D device", Engine::open(), video.Get()));
  EXPECT_TRUE(refuses("D3D11_RESOURCE_MISC_SHARED", engine,
                      make_texture(DXGI_FORMAT_NV12, 1, D3D11_USAGE_DEFAULT, 0).Get()));
  EXPECT_TRUE(refuses("no images of the texture's format", engine,
                      make_texture(DXGI_FORMAT_R16_UNORM).Get()));
  EXPECT_TRUE(
      refuses("D3D11_USAGE_DEFAULT", engine, make_buffer(Bytes(16), D3D11_USAGE_STAGING).Get()));
  sharing_driver.is_same_adapter = false;
  EXPECT_TRUE(refuses("another adapter", engine, video.Get()));
  EXPECT_THAT(sharing_driver.calls, ::testing::IsEmpty());
}

TEST_F(D3d11, NothingLeaksWhenTheSecondPlaneFails) {
  for (const auto& [extension, objects] :
       {std::pair{"cl_amd_planar_yuv", 2}, {"cl_intel_d3d11_nv12_media_sharing", 1}}) {
    sharing_driver.objects_until_refusal = objects;
    EXPECT_THAT(d3d11::share(engine_with_driver(extension), {make_texture(DXGI_FORMAT_NV12).Get()}),
                Takes(Path::staged, "the driver refused"));
    EXPECT_EQ(std::ssize(sharing_driver.objects), objects);
    sharing_driver.finish();
  }
}

}  // namespace
}  // namespace clferry::test
