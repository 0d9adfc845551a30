#include "api/sharing/external_memory.hpp"

#include "api/access.hpp"
#include "api/core.hpp"
#include "base/system.hpp"

#include <algorithm>
#include <array>

namespace clferry::detail {
namespace {

constexpr cl_device_info kImportHandleTypes = 0x204F;
constexpr cl_device_info kAssumeLinearImagesHandleTypes = 0x2052;
constexpr cl_ulong kDeviceHandleList = 0x2051;

/// A driver without the extension refuses the query, which leaves the list empty.
bool lists_handle_type(cl_device_id device, cl_device_info list, HandleType type) {
  std::array<HandleType, 32> types = {};
  return clGetDeviceInfo(device, list, sizeof(types), types.data(), nullptr) == CL_SUCCESS &&
         std::ranges::count(types, type) > 0;
}

}  // namespace

ExternalMemory::ExternalMemory(const Engine& engine, HandleType type)
    : engine_(engine),
      type_(type),
      create_buffer_(
          reinterpret_cast<CreateBuffer>(system::opencl_function("clCreateBufferWithProperties"))),
      create_image_(
          reinterpret_cast<CreateImage>(system::opencl_function("clCreateImageWithProperties"))) {
  if (!lists_handle_type(engine.device(), kImportHandleTypes, type)) return;
  cl_platform_id platform = Access::core(engine)->device.platform;
  using Enqueue = ExtensionImport::Enqueue;
  const auto acquire =
      extension_function<Enqueue>(platform, "clEnqueueAcquireExternalMemObjectsKHR");
  const auto release =
      extension_function<Enqueue>(platform, "clEnqueueReleaseExternalMemObjectsKHR");
  if (create_buffer_ && create_image_ && acquire && release)
    import_ = std::make_unique<ExtensionImport>(acquire, release);
}

bool ExternalMemory::imports_tiled_images() const {
  return !lists_handle_type(engine_.device(), kAssumeLinearImagesHandleTypes, type_);
}

template <class Create>
cl_mem ExternalMemory::add(std::intptr_t handle, const Create& create) {
  const std::array<cl_ulong, 6> properties = {static_cast<cl_ulong>(type_),
                                              static_cast<cl_ulong>(handle), kDeviceHandleList,
                                              reinterpret_cast<std::uintptr_t>(engine_.device())};
  cl_int status = CL_SUCCESS;
  cl::Memory object(create(properties.data(), &status), /*retainObject=*/false);
  // The driver takes over a file descriptor that it has imported, but never an NT handle.
  if (status != CL_SUCCESS || type_ != HandleType::opaque_fd) system::close_handle(handle);
  check(status, "importing the graphics API's memory");
  return import_->add(std::move(object));
}

void ExternalMemory::add_linear(std::intptr_t handle, std::size_t bytes,
                                std::span<const PlanePlace> planes) {
  const Buffer whole = engine_.wrap(add(handle, [&](const cl_ulong* properties, cl_int* status) {
    return create_buffer_(engine_.context(), properties, CL_MEM_READ_WRITE, bytes, nullptr, status);
  }));
  for (const PlanePlace& place : planes)
    import_->planes.emplace_back(
        BufferSurface{whole.slice(place.offset, place.bytes), place.row_pitch});
}

void ExternalMemory::add_tiled(std::intptr_t handle, const ImageShape& plane) {
  cl_image_desc description = {};
  description.image_type = CL_MEM_OBJECT_IMAGE2D;
  description.image_width = plane.width_pixels;
  description.image_height = plane.height_pixels;
  cl_mem image = add(handle, [&](const cl_ulong* properties, cl_int* status) {
    return create_image_(engine_.context(), properties, CL_MEM_READ_WRITE, &plane.format,
                         &description, nullptr, status);
  });
  import_->planes.emplace_back(ImageSurface{engine_.wrap_image(image)});
}

}  // namespace clferry::detail
