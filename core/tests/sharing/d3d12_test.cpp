#include <clferry/d3d12.hpp>

#include "api/sharing/direct3d.hpp"
#include "fixture.hpp"
#include "sharing_driver.hpp"

#include <bit>

namespace clferry::test {
namespace {

using detail::check_hresult;
using detail::ComPtr;

class D3d12 : public ::testing::Test {
 protected:
  static constexpr UINT kSide = 256;

  void SetUp() override {
    if (FAILED(D3D12CreateDevice(nullptr, D3D_FEATURE_LEVEL_11_0,
                                 IID_PPV_ARGS(device.GetAddressOf()))))
      GTEST_SKIP() << "there is no Direct3D 12 device; Wine needs a display and Vulkan";
    const D3D12_COMMAND_QUEUE_DESC direct = {};
    check_hresult(device->CreateCommandQueue(&direct, IID_PPV_ARGS(queue.GetAddressOf())),
                  "CreateCommandQueue");
    check_hresult(device->CreateFence(0, {}, IID_PPV_ARGS(fence.GetAddressOf())), "CreateFence");
  }
  void TearDown() override { sharing_driver.finish(); }

  /// A buffer of `kSide` x `kSide` bytes, or with `slices` a texture with slices of that size.
  ComPtr<ID3D12Resource> make(UINT16 slices = 0, D3D12_HEAP_FLAGS flags = {},
                              D3D12_HEAP_TYPE type = D3D12_HEAP_TYPE_DEFAULT) {
    const D3D12_HEAP_PROPERTIES heap = {type, {}, {}, 0, 0};
    const D3D12_RESOURCE_DESC buffer = {
        D3D12_RESOURCE_DIMENSION_BUFFER, 0, kSide * kSide, 1, 1, 1, {}, {1, 0},
        D3D12_TEXTURE_LAYOUT_ROW_MAJOR,  {}};
    const D3D12_RESOURCE_DESC texture = {D3D12_RESOURCE_DIMENSION_TEXTURE2D,
                                         0,
                                         kSide,
                                         kSide,
                                         slices,
                                         1,
                                         DXGI_FORMAT_R8_UNORM,
                                         {1, 0},
                                         {},
                                         {}};
    const auto state = type == D3D12_HEAP_TYPE_UPLOAD ? D3D12_RESOURCE_STATE_GENERIC_READ
                                                      : D3D12_RESOURCE_STATE_COPY_DEST;
    ComPtr<ID3D12Resource> resource;
    check_hresult(
        device->CreateCommittedResource(&heap, flags, slices == 0 ? &buffer : &texture, state,
                                        nullptr, IID_PPV_ARGS(resource.GetAddressOf())),
        "CreateCommittedResource");
    return resource;
  }

  /// Copies between a buffer and a resource that is, and stays, in the state of a copy's
  /// destination.
  void copy(ID3D12Resource* buffer, ID3D12Resource* resource, UINT slice, bool reads) {
    ComPtr<ID3D12CommandAllocator> allocator;
    ComPtr<ID3D12GraphicsCommandList> list;
    device->CreateCommandAllocator({}, IID_PPV_ARGS(allocator.GetAddressOf()));
    device->CreateCommandList(0, {}, allocator.Get(), nullptr, IID_PPV_ARGS(list.GetAddressOf()));
    D3D12_RESOURCE_BARRIER barrier = {};
    barrier.Transition = {resource, slice, D3D12_RESOURCE_STATE_COPY_DEST,
                          D3D12_RESOURCE_STATE_COPY_SOURCE};
    if (reads) list->ResourceBarrier(1, &barrier);
    if (resource->GetDesc().Dimension == D3D12_RESOURCE_DIMENSION_BUFFER) {
      list->CopyBufferRegion(reads ? buffer : resource, 0, reads ? resource : buffer, 0,
                             kSide * kSide);
    } else {
      D3D12_TEXTURE_COPY_LOCATION texture = {
          resource, D3D12_TEXTURE_COPY_TYPE_SUBRESOURCE_INDEX, {}};
      texture.SubresourceIndex = slice;
      const D3D12_TEXTURE_COPY_LOCATION rows = {
          buffer,
          D3D12_TEXTURE_COPY_TYPE_PLACED_FOOTPRINT,
          {{0, {DXGI_FORMAT_R8_UNORM, kSide, kSide, 1, kSide}}}};
      list->CopyTextureRegion(reads ? &rows : &texture, 0, 0, 0, reads ? &texture : &rows, nullptr);
    }
    std::swap(barrier.Transition.StateBefore, barrier.Transition.StateAfter);
    if (reads) list->ResourceBarrier(1, &barrier);
    check_hresult(list->Close(), "Close");
    ID3D12CommandList* const lists = list.Get();
    queue->ExecuteCommandLists(1, &lists);
    queue->Signal(fence.Get(), ++copies);
    while (fence->GetCompletedValue() < copies) Sleep(1);
  }

  static std::uint8_t* mapped(ID3D12Resource* buffer) {
    void* start = nullptr;
    check_hresult(buffer->Map(0, nullptr, &start), "Map");
    return static_cast<std::uint8_t*>(start);
  }

  void write(ID3D12Resource* resource, UINT slice, const Bytes& bytes) {
    const auto upload = make(0, {}, D3D12_HEAP_TYPE_UPLOAD);
    std::ranges::copy(bytes, mapped(upload.Get()));
    copy(upload.Get(), resource, slice, /*reads=*/false);
  }

  Bytes read(ID3D12Resource* resource, UINT slice) {
    const auto readback = make(0, {}, D3D12_HEAP_TYPE_READBACK);
    copy(readback.Get(), resource, slice, /*reads=*/true);
    const std::uint8_t* const start = mapped(readback.Get());
    return {start, start + kSide * kSide};
  }

  SharedResource share(const Engine& engine, ID3D12Resource* resource, UINT slice = 0,
                       const SharingOptions& options = {}) {
    return d3d12::share(engine, queue.Get(), {resource, slice, D3D12_RESOURCE_STATE_COPY_DEST},
                        options);
  }

  static Bytes contents(std::uint32_t seed) { return pattern<Bytes>(kSide * kSide, seed); }

  /// Wine cannot export a resource. This has its device give out some other kind of handle.
  void pretend_to_export() {
    constexpr std::size_t kCreateSharedHandle = 31;
    void** const method = *reinterpret_cast<void***>(device.Get()) + kCreateSharedHandle;
    ASSERT_TRUE(set_writable(method, sizeof *method, true));
    *method = reinterpret_cast<void*>(+[](void*, void*, void*, DWORD, void*, HANDLE* handle) {
      exported().push_back(*handle = CreateEventW(nullptr, FALSE, FALSE, nullptr));
      return S_OK;
    });
    sharing_driver.extensions = "cl_khr_external_memory_dx";
    sharing_driver.luid = std::bit_cast<std::uint64_t>(device->GetAdapterLuid());
  }

  static std::vector<HANDLE>& exported() {
    static std::vector<HANDLE> handles;
    return handles;
  }

  ComPtr<ID3D12Device> device;
  ComPtr<ID3D12CommandQueue> queue;
  ComPtr<ID3D12Fence> fence;
  UINT64 copies = 0;
};

TEST_F(D3d12, ABufferIsStagedBothWaysAgainAndAgain) {
  const Engine engine = d3d12::open_engine(device.Get());
  const auto buffer = make();
  const SharedResource shared = share(engine, buffer.Get());
  EXPECT_THAT(shared, Takes(Path::staged, "imports no Direct3D 12 memory"));
  for (const std::uint32_t seed : {1, 3, 5}) {
    write(buffer.Get(), 0, contents(seed));
    exchange_contents(engine, shared, planes_in(shared.buffer()), contents(seed),
                      contents(seed + 1));
    EXPECT_TRUE(read(buffer.Get(), 0) == contents(seed + 1));
  }
}

TEST_F(D3d12, OneSliceOfATextureIsStagedBothWays) {
  const Engine engine = d3d12::open_engine(device.Get());
  const auto texture = make(2);
  for (const UINT slice : {0, 1}) write(texture.Get(), slice, contents(slice));
  const SharedResource shared = share(engine, texture.Get(), 1);
  exchange_contents(engine, shared, planes_in(shared.image()), contents(1), contents(7));
  EXPECT_TRUE(read(texture.Get(), 0) == contents(0));
  EXPECT_TRUE(read(texture.Get(), 1) == contents(7));
}

TEST_F(D3d12, FencesOrderBothSides) {
  const Engine engine = d3d12::open_engine(device.Get());
  const auto buffer = make();
  ComPtr<ID3D12Fence> own;
  device->CreateFence(0, {}, IID_PPV_ARGS(own.GetAddressOf()));
  const SharedResource shared = share(engine, buffer.Get());
  const Event acquired = shared.acquire({own.Get(), 5});
  const Event released =
      shared.release({own.Get(), 9}, {engine.fill(shared.buffer(), std::uint8_t{7}, {acquired})});
  EXPECT_FALSE(acquired.wait_for(std::chrono::milliseconds(20)));
  own->Signal(5);
  // The queue holds this back, with no wait for the release.
  EXPECT_TRUE(read(buffer.Get(), 0) == Bytes(kSide * kSide, 7));
  EXPECT_EQ(own->GetCompletedValue(), 9U);
  released.wait();
}

TEST_F(D3d12, BadResourcesAreNamedInC) {
  clferry_engine* engine = nullptr;
  ASSERT_EQ(clferry_d3d12_open_engine(device.Get(), nullptr, &engine), CLFERRY_SUCCESS);
  const auto error_for = [&](ID3D12Resource* resource, UINT slice) {
    clferry_shared_resource* shared = nullptr;
    EXPECT_EQ(clferry_d3d12_share(engine, queue.Get(), resource, slice, 0, nullptr, &shared),
              CLFERRY_ERROR_INVALID_ARGUMENT);
    return std::string(clferry_last_error());
  };
  EXPECT_THAT(error_for(nullptr, 0), ::testing::HasSubstr("null"));
  EXPECT_THAT(error_for(make(2).Get(), 2), ::testing::HasSubstr("no slice 2"));
  EXPECT_THAT(error_for(make(0, {}, D3D12_HEAP_TYPE_UPLOAD).Get(), 0),
              ::testing::HasSubstr("upload"));
  clferry_engine_release(engine);
}

TEST_F(D3d12, ExternalMemoryImportsTheResourceOrACopyOnTheDevice) {
  pretend_to_export();
  const Engine engine = d3d12::open_engine(device.Get());
  const auto expect = [&](ID3D12Resource* resource, Path path, const char* reason,
                          const char* object) {
    sharing_driver.calls.clear();
    const SharedResource shared = share(engine, resource);
    EXPECT_THAT(shared, Takes(path, reason));
    EXPECT_FALSE(CloseHandle(exported().back())) << "the handle has leaked";
    shared.release({shared.acquire()}).wait();
    EXPECT_THAT(sharing_driver.calls, ::testing::ElementsAre(object, "acquire 1", "release 1"));
  };
  expect(make(0, D3D12_HEAP_FLAG_SHARED).Get(), Path::zero_copy, "imports", "buffer");
  expect(make(1, D3D12_HEAP_FLAG_SHARED).Get(), Path::zero_copy, "imports", "image");
  expect(make(0).Get(), Path::on_device, "D3D12_HEAP_FLAG_SHARED", "buffer");
  expect(make(2, D3D12_HEAP_FLAG_SHARED).Get(), Path::on_device, "slice", "buffer");
  sharing_driver.is_same_adapter = false;
  EXPECT_THAT(share(engine, make(0, D3D12_HEAP_FLAG_SHARED).Get()),
              Takes(Path::staged, "another adapter"));
}

}  // namespace
}  // namespace clferry::test
