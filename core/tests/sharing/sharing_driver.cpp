#include "sharing_driver.hpp"

#include "api/sharing/direct3d.hpp"

#include <CL/cl_d3d11.h>
#include <CL/cl_ext.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>

// With the linker's --wrap, a call to NAME reaches __wrap_NAME, and __real_NAME is the driver's.
#define REAL(name) extern "C" decltype(name) __real_##name
REAL(clCreateContext);
REAL(clGetContextInfo);
REAL(clGetDeviceInfo);
REAL(clGetImageInfo);
REAL(clGetSupportedImageFormats);

namespace clferry::test {

SharingDriver sharing_driver;

void SharingDriver::finish() {
  EXPECT_TRUE(acquired.empty());
  for (cl_mem object : objects) {
    cl_uint references = 0;
    clGetMemObjectInfo(object, CL_MEM_REFERENCE_COUNT, sizeof references, &references, nullptr);
    EXPECT_EQ(references, 1U) << "an object has leaked";
    clReleaseMemObject(object);
  }
  *this = {};
}

namespace {

SharingDriver& driver = sharing_driver;

bool offers(std::string_view extension) {
  return driver.extensions.find(extension) != std::string::npos;
}

cl_int answer(const void* value, std::size_t bytes, std::size_t room, void* out,
              std::size_t* needed) {
  if (needed != nullptr) *needed = bytes;
  if (out != nullptr && room < bytes) return CL_INVALID_VALUE;
  if (out != nullptr) std::memcpy(out, value, bytes);
  return CL_SUCCESS;
}

cl_int violation(cl_int status, const char* rule) {
  ADD_FAILURE() << "against the specification: " << rule;
  return status;
}

cl_mem refuse(cl_int cause, cl_int* status) {
  *status = cause;
  return nullptr;
}

/// A buffer if `height` is 0.
cl_mem create(cl_context context, const std::string& call, std::size_t width, std::size_t height,
              cl_image_format format, cl_int* status) {
  driver.calls.push_back(call);
  if (driver.objects_until_refusal-- <= 0) return refuse(CL_INVALID_D3D11_RESOURCE_KHR, status);
  const bool is_chroma = format.image_channel_order == CL_RG;
  if (is_chroma) format = {CL_R, CL_UNORM_INT16};
  cl_image_desc shape = {};
  shape.image_type = CL_MEM_OBJECT_IMAGE2D;
  shape.image_width = width;
  shape.image_height = height;
  cl_mem object = height == 0 ? clCreateBuffer(context, 0, width, nullptr, status)
                              : clCreateImage(context, 0, &format, &shape, nullptr, status);
  clRetainMemObject(driver.objects.emplace_back(object));
  if (is_chroma) driver.chroma_planes.insert(object);
  if (!call.starts_with("plane")) driver.imported.insert(object);
  return object;
}

cl_int check_d3d11(cl_context context, ID3D11Resource* resource, D3D11_USAGE usage) {
  detail::ComPtr<ID3D11Device> device;
  resource->GetDevice(device.GetAddressOf());
  if (std::ranges::count(driver.contexts[context],
                         reinterpret_cast<cl_context_properties>(device.Get())) == 0)
    return violation(CL_INVALID_D3D11_RESOURCE_KHR, "the context is not for the resource's device");
  return usage == D3D11_USAGE_IMMUTABLE
             ? violation(CL_INVALID_D3D11_RESOURCE_KHR, "the resource is immutable")
             : CL_SUCCESS;
}

cl_int CL_API_CALL get_devices(cl_platform_id platform, cl_uint, void*, cl_uint, cl_uint room,
                               cl_device_id* devices, cl_uint* count) {
  return driver.is_same_adapter ? clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, room, devices, count)
                                : CL_DEVICE_NOT_FOUND;
}

cl_mem CL_API_CALL from_buffer(cl_context context, cl_mem_flags, ID3D11Buffer* buffer,
                               cl_int* status) {
  D3D11_BUFFER_DESC made = {};
  buffer->GetDesc(&made);
  if (const cl_int cause = check_d3d11(context, buffer, made.Usage)) return refuse(cause, status);
  return create(context, "buffer", made.ByteWidth, 0, {}, status);
}

cl_mem CL_API_CALL from_texture(cl_context context, cl_mem_flags, ID3D11Texture2D* texture,
                                UINT subresource, cl_int* status) {
  D3D11_TEXTURE2D_DESC made = {};
  texture->GetDesc(&made);
  if (const cl_int cause = check_d3d11(context, texture, made.Usage)) return refuse(cause, status);
  const bool is_video = made.Format == DXGI_FORMAT_NV12;
  const bool counts_planes = is_video && offers("cl_intel_d3d11_nv12_media_sharing");
  if (is_video && !counts_planes && !offers("cl_amd_planar_yuv"))
    return refuse(violation(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "no extension has NV12"), status);
  if (subresource >= made.ArraySize * made.MipLevels * (counts_planes ? 2 : 1))
    return refuse(violation(CL_INVALID_VALUE, "there is no such subresource"), status);
  const std::string call = "texture " + std::to_string(subresource);
  if (counts_planes && subresource % 2 == 1)
    return create(context, call, made.Width / 2, made.Height / 2, {CL_RG, CL_UNORM_INT8}, status);
  return create(context, call, made.Width, made.Height, {CL_R, CL_UNORM_INT8}, status);
}

cl_mem CL_API_CALL amd_plane(cl_context context, cl_mem whole, cl_uint plane, cl_int* status) {
  if (!driver.imported.contains(whole) || plane > 1)
    return refuse(violation(CL_INVALID_MEM_OBJECT, "there is no such plane"), status);
  std::size_t width = 0;
  std::size_t height = 0;
  __real_clGetImageInfo(whole, CL_IMAGE_WIDTH, sizeof width, &width, nullptr);
  __real_clGetImageInfo(whole, CL_IMAGE_HEIGHT, sizeof height, &height, nullptr);
  return create(context, "plane " + std::to_string(plane), width >> plane, height >> plane,
                {cl_channel_order(plane == 0 ? CL_R : CL_RG), CL_UNSIGNED_INT8}, status);
}

template <bool acquires>
cl_int CL_API_CALL hand_over(cl_command_queue queue, cl_uint count, const cl_mem* objects,
                             cl_uint waits, const cl_event* after, cl_event* event) {
  driver.calls.push_back((acquires ? "acquire " : "release ") + std::to_string(count));
  for (cl_mem object : std::span(objects, count)) {
    if (!driver.imported.contains(object))
      return violation(CL_INVALID_MEM_OBJECT, "the object was not imported");
    if (acquires ? !driver.acquired.insert(object).second : driver.acquired.erase(object) == 0)
      return violation(CL_D3D11_RESOURCE_ALREADY_ACQUIRED_KHR, "acquires and releases alternate");
  }
  return clEnqueueMarkerWithWaitList(queue, waits, after, event);
}

constexpr cl_uint kD3d12Resource = 0x2066;

bool names_a_live_d3d12_handle(const cl_ulong* properties) {
  DWORD flags = 0;
  return properties[0] == kD3d12Resource &&
         GetHandleInformation(reinterpret_cast<HANDLE>(properties[1]), &flags);
}

cl_mem CL_API_CALL import_buffer(cl_context context, const cl_ulong* properties, cl_mem_flags,
                                 std::size_t bytes, void* host, cl_int* status) {
  if (!names_a_live_d3d12_handle(properties) || host != nullptr)
    return refuse(violation(CL_INVALID_VALUE, "an import takes a handle, and no host memory"),
                  status);
  return create(context, "buffer", bytes, 0, {}, status);
}

cl_mem CL_API_CALL import_image(cl_context context, const cl_ulong* properties, cl_mem_flags,
                                const cl_image_format* format, const cl_image_desc* shape,
                                void* host, cl_int* status) {
  if (!names_a_live_d3d12_handle(properties) || host != nullptr)
    return refuse(violation(CL_INVALID_VALUE, "an import takes a handle, and no host memory"),
                  status);
  return create(context, "image", shape->image_width, shape->image_height, *format, status);
}

void* function_named(const char* name) {
  static const std::map<std::string_view, void*> functions = {
      {"clGetDeviceIDsFromD3D11KHR", reinterpret_cast<void*>(get_devices)},
      {"clCreateFromD3D11BufferKHR", reinterpret_cast<void*>(from_buffer)},
      {"clCreateFromD3D11Texture2DKHR", reinterpret_cast<void*>(from_texture)},
      {"clGetPlaneFromImageAMD", reinterpret_cast<void*>(amd_plane)},
      {"clEnqueueAcquireD3D11ObjectsKHR", reinterpret_cast<void*>(hand_over<true>)},
      {"clEnqueueReleaseD3D11ObjectsKHR", reinterpret_cast<void*>(hand_over<false>)},
      {"clEnqueueAcquireExternalMemObjectsKHR", reinterpret_cast<void*>(hand_over<true>)},
      {"clEnqueueReleaseExternalMemObjectsKHR", reinterpret_cast<void*>(hand_over<false>)},
      {"clCreateBufferWithProperties", reinterpret_cast<void*>(import_buffer)},
      {"clCreateImageWithProperties", reinterpret_cast<void*>(import_image)}};
  const auto found = functions.find(name);
  return found != functions.end() && !driver.extensions.empty() ? found->second : nullptr;
}

}  // namespace

extern "C" {

void* __wrap_clGetExtensionFunctionAddressForPlatform(cl_platform_id, const char* name) {
  return function_named(name);
}

// clferry::detail::system::opencl_function
void* __wrap__ZN7clferry6detail6system15opencl_functionEPKc(const char* name) {
  return function_named(name);
}

cl_int __wrap_clGetDeviceInfo(cl_device_id device, cl_device_info what, std::size_t room, void* out,
                              std::size_t* needed) {
  const cl_bool yes = CL_TRUE;
  const std::uint64_t luid = driver.is_same_adapter ? driver.luid : ~driver.luid;
  if (what == CL_DEVICE_EXTENSIONS && !driver.extensions.empty())
    return answer(driver.extensions.c_str(), driver.extensions.size() + 1, room, out, needed);
  if (offers("cl_khr_external_memory_dx")) {
    if (what == 0x204F) return answer(&kD3d12Resource, sizeof kD3d12Resource, room, out, needed);
    if (what == CL_DEVICE_LUID_VALID_KHR) return answer(&yes, sizeof yes, room, out, needed);
    if (what == CL_DEVICE_LUID_KHR) return answer(&luid, sizeof luid, room, out, needed);
  }
  return __real_clGetDeviceInfo(device, what, room, out, needed);
}

cl_context __wrap_clCreateContext(const cl_context_properties* properties, cl_uint count,
                                  const cl_device_id* devices,
                                  void(CL_CALLBACK* notify)(const char*, const void*, std::size_t,
                                                            void*),
                                  void* data, cl_int* status) {
  cl_context context = __real_clCreateContext(nullptr, count, devices, notify, data, status);
  std::vector<cl_context_properties>& kept = driver.contexts[context] = {};
  for (; properties != nullptr && *properties != 0; properties += 2)
    kept.insert(kept.end(), properties, properties + 2);
  kept.push_back(0);
  return context;
}

cl_int __wrap_clGetContextInfo(cl_context context, cl_context_info what, std::size_t room,
                               void* out, std::size_t* needed) {
  if (what != CL_CONTEXT_PROPERTIES)
    return __real_clGetContextInfo(context, what, room, out, needed);
  const std::span kept(driver.contexts[context]);
  return answer(kept.data(), kept.size_bytes(), room, out, needed);
}

cl_int __wrap_clGetImageInfo(cl_mem image, cl_image_info what, std::size_t room, void* out,
                             std::size_t* needed) {
  const cl_image_format chroma = {CL_RG, CL_UNORM_INT8};
  return what == CL_IMAGE_FORMAT && driver.chroma_planes.contains(image)
             ? answer(&chroma, sizeof chroma, room, out, needed)
             : __real_clGetImageInfo(image, what, room, out, needed);
}

cl_int __wrap_clGetSupportedImageFormats(cl_context context, cl_mem_flags flags,
                                         cl_mem_object_type type, cl_uint room,
                                         cl_image_format* formats, cl_uint* count) {
  if (driver.extensions.empty())
    return __real_clGetSupportedImageFormats(context, flags, type, room, formats, count);
  constexpr std::array<cl_image_format, 2> kFormats = {
      {{CL_R, CL_UNORM_INT8}, {CL_RG, CL_UNORM_INT8}}};
  if (count != nullptr) *count = kFormats.size();
  return answer(kFormats.data(), sizeof kFormats, room * sizeof *formats, formats, nullptr);
}

}  // extern "C"

}  // namespace clferry::test
