// Checks a Direct3D 12 resource, and chooses the way to share it.

#include <clferry/d3d12.hpp>

#include "api/sharing/adapter.hpp"
#include "api/sharing/d3d12_resource.hpp"
#include "api/sharing/external_memory.hpp"
#include "api/sharing/shared_resource.hpp"

#include <bit>

namespace clferry {
namespace detail {
namespace {

ComPtr<ID3D12Device> device_of(ID3D12DeviceChild* child) {
  ComPtr<ID3D12Device> device;
  check_hresult(child->GetDevice(IID_PPV_ARGS(device.GetAddressOf())), "finding the device");
  return device;
}

Adapter adapter_of(ID3D12Device* device) {
  return {.luid = std::bit_cast<std::array<std::uint8_t, 8>>(device->GetAdapterLuid())};
}

struct Heap {
  D3D12_HEAP_PROPERTIES properties = {};
  D3D12_HEAP_FLAGS flags = D3D12_HEAP_FLAG_NONE;
};

/// Zeros for a reserved resource, which has no heap of its own.
Heap heap_of(ID3D12Resource* resource) {
  Heap heap;
  return SUCCEEDED(resource->GetHeapProperties(&heap.properties, &heap.flags)) ? heap : Heap();
}

D3d12Object checked_object(ID3D12CommandQueue* queue, const d3d12::ResourceInfo& info) {
  if (queue == nullptr || info.resource == nullptr) reject("the queue or the resource is null");
  D3d12Object object = {.resource = info.resource,
                        .queue = queue,
                        .device = device_of(queue),
                        .state = static_cast<D3D12_RESOURCE_STATES>(info.state)};
  if (device_of(info.resource).Get() != object.device.Get())
    reject("the resource and the queue belong to different devices");
  if (const D3D12_HEAP_TYPE type = heap_of(info.resource).properties.Type;
      type == D3D12_HEAP_TYPE_UPLOAD || type == D3D12_HEAP_TYPE_READBACK) {
    reject("the resource is in an upload or a readback heap; map it, and copy with the engine");
  }
  const D3D12_RESOURCE_DESC made = info.resource->GetDesc();
  const auto width = static_cast<std::size_t>(made.Width);
  if (made.Dimension == D3D12_RESOURCE_DIMENSION_BUFFER) {
    if (info.array_slice != 0) reject("a buffer has no slice {}", info.array_slice);
    object.shape = width;
  } else if (made.Dimension == D3D12_RESOURCE_DIMENSION_TEXTURE2D) {
    object.shape = shape_of(TextureSlice{made.Format, width, made.Height, made.SampleDesc.Count,
                                         info.array_slice, made.DepthOrArraySize});
  } else {
    reject("the resource is neither a buffer nor a 2D texture");
  }
  for (UINT plane = 0; plane < planes_of(object.shape).size(); ++plane)
    object.subresources.push_back((plane * made.DepthOrArraySize + info.array_slice) *
                                  made.MipLevels);
  return object;
}

Obstacle obstacle_between(const Engine& engine, ID3D12Device* device) {
  if (!ExternalMemory(engine, HandleType::d3d12_resource).is_available())
    return {"the OpenCL driver imports no Direct3D 12 memory (cl_khr_external_memory_dx)"};
  if (match_of(engine.device(), adapter_of(device)) != AdapterMatch::same)
    return {"the engine is on another adapter than Direct3D; use d3d12::open_engine"};
  return {};
}

Obstacle obstacle_in(const D3d12Object& object) {
  if ((heap_of(object.resource.Get()).flags & D3D12_HEAP_FLAG_SHARED) == 0)
    return {"the resource was created without D3D12_HEAP_FLAG_SHARED"};
  const D3D12_RESOURCE_DESC made = object.resource->GetDesc();
  if (object.subresources.size() > 1 || made.DepthOrArraySize > 1 || made.MipLevels > 1)
    return {"OpenCL cannot import one plane, slice or mip level of a Direct3D 12 texture"};
  return {};
}

/// `resource` is the object itself, or a buffer that holds a copy of it.
std::unique_ptr<Import> import_of(const Engine& engine, const D3d12Object& object,
                                  ID3D12Resource* resource) {
  HANDLE handle = nullptr;
  check_hresult(object.device->CreateSharedHandle(resource, nullptr, GENERIC_ALL, nullptr, &handle),
                "exporting the Direct3D 12 resource");
  ExternalMemory memory(engine, HandleType::d3d12_resource);
  if (resource->GetDesc().Dimension == D3D12_RESOURCE_DIMENSION_BUFFER) {
    const FrameLayout layout = copy_layout_of(object.shape);
    memory.add_linear(reinterpret_cast<std::intptr_t>(handle), layout.bytes, layout.planes);
  } else {
    memory.add_tiled(reinterpret_cast<std::intptr_t>(handle), std::get<ImageShape>(object.shape));
  }
  return memory.take();
}

/// Tries the ways in the order of their cost.
SharedResource share_d3d12(const ShareRequest& request, const D3d12Object& object) {
  const Obstacle between_devices = obstacle_between(request.engine, object.device.Get());
  Obstacle obstacle = between_devices ? between_devices : obstacle_in(object);
  const auto try_import = [&](ID3D12Resource* resource) {
    return request.try_import([&] { return import_of(request.engine, object, resource); },
                              obstacle);
  };
  if (auto import = obstacle ? nullptr : try_import(object.resource.Get()))
    return request.finish(std::make_unique<D3d12Resource>(object), std::move(import), kImported);
  request.allow_copy(obstacle);

  if (!between_devices) {
    auto on_device = std::make_unique<D3d12Resource>(object);
    if (auto import = try_import(on_device->add_copy(/*is_shared=*/true)))
      return request.finish(std::move(on_device), std::move(import),
                            {Path::on_device, obstacle.reason});
  }
  auto staged = std::make_unique<D3d12Resource>(object);
  staged->add_copy(/*is_shared=*/false);
  auto import = import_host_memory(request.engine, staged->mapped_planes());
  return request.finish(std::move(staged), std::move(import), {Path::staged, obstacle.reason});
}

}  // namespace
}  // namespace detail

Engine d3d12::open_engine(ID3D12Device* device, const Options& options) {
  if (device == nullptr) detail::reject("open_engine: the Direct3D device is null");
  return detail::open_engine_on(detail::adapter_of(device), options);
}

SharedResource d3d12::share(const Engine& engine, ID3D12CommandQueue* queue,
                            const ResourceInfo& resource, const SharingOptions& options) {
  return detail::sharing_call("sharing a Direct3D 12 resource", [&] {
    const detail::D3d12Object object = detail::checked_object(queue, resource);
    return detail::share_d3d12({engine, object.shape, options}, object);
  });
}

}  // namespace clferry
