// Checks a Direct3D 11 resource, and imports it through cl_khr_d3d11_sharing where it can.

#include <clferry/d3d11.hpp>

#include "api/access.hpp"
#include "api/core.hpp"
#include "api/image.hpp"
#include "api/sharing/adapter.hpp"
#include "api/sharing/d3d11_resource.hpp"
#include "api/sharing/shared_resource.hpp"
#include "device/properties.hpp"

#include <CL/cl_d3d11.h>

#include <algorithm>
#include <bit>

namespace clferry {
namespace detail {
namespace {

D3d11Object checked_object(const d3d11::ResourceInfo& info, SharedAccess access) {
  if (info.resource == nullptr) reject("the resource is null");
  D3d11Object object = {.resource = info.resource, .array_slice = info.array_slice};
  info.resource->GetDevice(object.device.GetAddressOf());
  const auto take_flags = [&](const auto& made) {
    object.usage = made.Usage;
    object.cpu_access = made.CPUAccessFlags;
    object.misc_flags = made.MiscFlags;
  };
  if (const auto buffer = interface_of<ID3D11Buffer>(info.resource)) {
    if (info.array_slice != 0) reject("a buffer has no slice {}", info.array_slice);
    D3D11_BUFFER_DESC made = {};
    buffer->GetDesc(&made);
    take_flags(made);
    object.shape = std::size_t{made.ByteWidth};
  } else if (const auto texture = interface_of<ID3D11Texture2D>(info.resource)) {
    D3D11_TEXTURE2D_DESC made = {};
    texture->GetDesc(&made);
    take_flags(made);
    object.shape = shape_of(TextureSlice{made.Format, made.Width, made.Height,
                                         made.SampleDesc.Count, info.array_slice, made.ArraySize});
    object.subresource = info.array_slice * made.MipLevels;
  } else {
    reject("the resource is neither a buffer nor a 2D texture");
  }
  if ((object.device->GetCreationFlags() & D3D11_CREATE_DEVICE_SINGLETHREADED) != 0)
    reject("the engine's threads cannot use a device with D3D11_CREATE_DEVICE_SINGLETHREADED");
  if (object.usage == D3D11_USAGE_IMMUTABLE && access != SharedAccess::read)
    reject("the resource is immutable; share it with SharedAccess::read");
  return object;
}

cl_platform_id platform_of(cl_device_id device) {
  return property_of<cl_platform_id>(device, CL_DEVICE_PLATFORM);
}

bool has_extension(cl_device_id device, std::string_view name) {
  return text_of(device, CL_DEVICE_EXTENSIONS).find(name) != std::string::npos;
}

/// cl_khr_d3d11_sharing on one OpenCL device. A function that the driver lacks is null.
struct D3d11Extension {
  using GetPlane = cl_mem(CL_API_CALL*)(cl_context, cl_mem, cl_uint, cl_int*);

  template <class Function>
  [[nodiscard]] Function find(const char* name) const {
    return extension_function<Function>(platform_of(device), name);
  }

  [[nodiscard]] bool is_available() const {
    return has_extension(device, "cl_khr_d3d11_sharing") && get_devices && from_buffer &&
           from_texture && acquire && release;
  }

  [[nodiscard]] bool shares_with(ID3D11Device* graphics) const {
    std::array<cl_device_id, 16> devices = {};
    return get_devices(platform_of(device), CL_D3D11_DEVICE_KHR, graphics,
                       CL_PREFERRED_DEVICES_FOR_D3D11_KHR, static_cast<cl_uint>(devices.size()),
                       devices.data(), nullptr) == CL_SUCCESS &&
           std::ranges::count(devices, device) > 0;
  }

  cl_device_id device;
  clGetDeviceIDsFromD3D11KHR_fn get_devices =
      find<decltype(get_devices)>("clGetDeviceIDsFromD3D11KHR");
  clCreateFromD3D11BufferKHR_fn from_buffer =
      find<decltype(from_buffer)>("clCreateFromD3D11BufferKHR");
  clCreateFromD3D11Texture2DKHR_fn from_texture =
      find<decltype(from_texture)>("clCreateFromD3D11Texture2DKHR");
  ExtensionImport::Enqueue acquire = find<decltype(acquire)>("clEnqueueAcquireD3D11ObjectsKHR");
  ExtensionImport::Enqueue release = find<decltype(release)>("clEnqueueReleaseD3D11ObjectsKHR");
  GetPlane amd_plane = has_extension(device, "cl_amd_planar_yuv")
                           ? find<GetPlane>("clGetPlaneFromImageAMD")
                           : nullptr;
  bool has_intel_planes = has_extension(device, "cl_intel_d3d11_nv12_media_sharing");
};

bool was_made_for(cl_context context, ID3D11Device* graphics) {
  std::array<cl_context_properties, 64> properties = {};
  check(clGetContextInfo(context, CL_CONTEXT_PROPERTIES, sizeof properties, properties.data(),
                         nullptr),
        "asking about the context");
  for (std::size_t i = 0; i < properties.size() && properties[i] != 0; i += 2) {
    if (properties[i] == CL_CONTEXT_D3D11_DEVICE_KHR)
      return properties[i + 1] == reinterpret_cast<cl_context_properties>(graphics);
  }
  return false;
}

/// The causes that a driver would answer with a bare number.
Obstacle obstacle_to_import(const Engine& engine, const D3d11Extension& extension,
                            const D3d11Object& object) {
  if (!extension.is_available()) return {"the OpenCL driver lacks cl_khr_d3d11_sharing"};
  if (!extension.shares_with(object.device.Get()))
    return {"the engine is on another adapter than Direct3D; use d3d11::open_engine"};
  if (!was_made_for(engine.context(), object.device.Get()))
    return {"the OpenCL context was not made for this Direct3D device; use d3d11::open_engine"};
  if (object.usage != D3D11_USAGE_DEFAULT)
    return {"the resource's usage is not D3D11_USAGE_DEFAULT"};
  if (std::holds_alternative<std::size_t>(object.shape)) return {};
  if (std::holds_alternative<FrameShape>(object.shape)) {
    if (!extension.amd_plane && !extension.has_intel_planes)
      return {"the OpenCL driver has no extension for the planes of a video texture"};
    if ((object.misc_flags & D3D11_RESOURCE_MISC_SHARED) == 0)
      return {"the video texture was created without D3D11_RESOURCE_MISC_SHARED"};
  }
  for (const ResourcePlane& plane : planes_of(object.shape)) {
    if (!has_image_format(*Access::core(engine), plane.image.format, CL_MEM_OBJECT_IMAGE2D))
      return {"the OpenCL driver has no images of the texture's format"};
  }
  return {};
}

std::unique_ptr<Import> import_of(const Engine& engine, const D3d11Extension& extension,
                                  const D3d11Object& object) {
  auto import = std::make_unique<ExtensionImport>(extension.acquire, extension.release);
  const auto create = [&](auto function, auto... arguments) {
    cl_int status = CL_SUCCESS;
    cl::Memory memory(function(engine.context(), arguments..., &status), /*retainObject=*/false);
    check(status, "importing the Direct3D 11 resource");
    return memory;
  };
  const auto add_texture = [&](UINT subresource) {
    return import->add(create(extension.from_texture, CL_MEM_READ_WRITE,
                              interface_of<ID3D11Texture2D>(object.resource.Get()).Get(),
                              subresource));
  };
  const auto add_plane = [&](cl_mem image) {
    import->planes.emplace_back(ImageSurface{engine.wrap_image(image)});
  };

  if (const auto buffer = interface_of<ID3D11Buffer>(object.resource.Get())) {
    import->planes.emplace_back(BufferSurface{
        engine.wrap(import->add(create(extension.from_buffer, CL_MEM_READ_WRITE, buffer.Get())))});
  } else if (std::holds_alternative<ImageShape>(object.shape)) {
    add_plane(add_texture(object.subresource));
  } else if (extension.amd_plane) {
    // AMD's planes are views of the whole texture, which is the one that is acquired.
    cl_mem whole = add_texture(object.subresource);
    for (const cl_uint plane : {0U, 1U}) add_plane(create(extension.amd_plane, whole, plane)());
  } else {
    // Intel counts each plane of each slice as a subresource.
    for (const UINT plane : {0U, 1U}) add_plane(add_texture(2 * object.array_slice + plane));
  }
  return import;
}

Adapter adapter_of(ID3D11Device* device) {
  ComPtr<IDXGIAdapter> adapter;
  DXGI_ADAPTER_DESC description = {};
  const auto dxgi = interface_of<IDXGIDevice>(device);
  check_hresult(dxgi ? dxgi->GetAdapter(adapter.GetAddressOf()) : E_NOINTERFACE,
                "finding the adapter");
  check_hresult(adapter->GetDesc(&description), "asking about the adapter");
  return {.luid = std::bit_cast<std::array<std::uint8_t, 8>>(description.AdapterLuid),
          .vendor_id = description.VendorId};
}

}  // namespace
}  // namespace detail

Engine d3d11::open_engine(ID3D11Device* device, const Options& options) {
  if (device == nullptr) detail::reject("open_engine: the Direct3D device is null");
  for (const DeviceInfo& info : list_devices(options)) {
    const detail::D3d11Extension extension{info.id};
    if (!extension.is_available() || !extension.shares_with(device)) continue;
    const std::array<cl_context_properties, 5> properties = {
        CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(detail::platform_of(info.id)),
        CL_CONTEXT_D3D11_DEVICE_KHR, reinterpret_cast<cl_context_properties>(device), 0};
    cl_int status = CL_SUCCESS;
    const cl::Context context(
        clCreateContext(properties.data(), 1, &info.id, nullptr, nullptr, &status));
    detail::check(status, "creating a context for the Direct3D device");
    return Engine::attach(context(), info.id, options);
  }
  return detail::open_engine_on(detail::adapter_of(device), options);
}

SharedResource d3d11::share(const Engine& engine, const ResourceInfo& resource,
                            const SharingOptions& options) {
  using namespace detail;
  return sharing_call("sharing a Direct3D 11 resource", [&] {
    const D3d11Object object = checked_object(resource, options.access);
    const ShareRequest request{engine, object.shape, options};
    const D3d11Extension extension{engine.device()};
    Obstacle obstacle = obstacle_to_import(engine, extension, object);
    if (!obstacle) {
      if (auto import =
              request.try_import([&] { return import_of(engine, extension, object); }, obstacle))
        return request.finish(imported_d3d11_resource(object), std::move(import), kImported);
    }
    request.allow_copy(obstacle);
    return request.finish(staged_d3d11_resource(object, options.access), nullptr,
                          {Path::staged, obstacle.reason});
  });
}

}  // namespace clferry
