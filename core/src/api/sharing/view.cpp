#include "api/sharing/view.hpp"

#include "api/access.hpp"
#include "api/core.hpp"
#include "api/frame_state.hpp"

#include <algorithm>

namespace clferry::detail {
namespace {

/// A `cl_mem` that starts at the plane's first byte, and that the plane has to itself.
cl::Memory own_object_of(const Engine& engine, const DeviceSurface& plane) {
  const auto retain = [](cl_mem object) {
    return retained<cl::Memory>(clRetainMemObject, object, "retaining a plane");
  };
  if (const auto* const image = std::get_if<ImageSurface>(&plane))
    return retain(image->image.native());
  const BufferView& bytes = std::get<BufferSurface>(plane).bytes;
  const Storage& storage = *Access::state(bytes)->storage;
  return retain(bytes.size() == storage.bytes() ? storage.native()
                                                : sub_buffer(engine, bytes).native());
}

}  // namespace

Obstacle obstacle_to_view(const ShareRequest& request, std::span<const DeviceSurface> imported) {
  const bool are_images = std::holds_alternative<ImageSurface>(imported.front());
  if (std::holds_alternative<ImageShape>(request.shape) && !are_images)
    return {"the texture is linear, which OpenCL shares only as a buffer"};
  if (const auto wanted = request.options.storage;
      std::holds_alternative<FrameShape>(request.shape) && wanted &&
      are_images != (wanted == FrameStorage::images)) {
    return {are_images ? "the planes were asked for as buffers, but are shared as images"
                       : "the planes were asked for as images, but are shared as buffers"};
  }
  if (are_images) return {};
  const std::size_t multiple = base_alignment_bytes(*Access::core(request.engine));
  const bool are_aligned = std::ranges::all_of(imported, [&](const DeviceSurface& plane) {
    return Access::offset(std::get<BufferSurface>(plane).bytes) % multiple == 0;
  });
  if (are_aligned) return {};
  return {"its offset in its memory is no multiple of CL_DEVICE_MEM_BASE_ADDR_ALIGN"};
}

std::vector<DeviceSurface> allocate_planes(const ShareRequest& request) {
  const Engine& engine = request.engine;
  if (const auto* const bytes = std::get_if<std::size_t>(&request.shape))
    return {BufferSurface{engine.allocate(*bytes)}};
  if (const auto* const image = std::get_if<ImageShape>(&request.shape))
    return {ImageSurface{engine.allocate_image(*image)}};
  const Frame frame = Frame::allocate(engine, std::get<FrameShape>(request.shape),
                                      request.options.storage.value_or(FrameStorage::buffers));
  std::vector<DeviceSurface> planes;
  for (const PlaneState& plane : Access::state(frame)->planes) planes.push_back(plane.surface);
  return planes;
}

std::pair<View, std::shared_ptr<Ownership>> guarded_view(const ShareRequest& request,
                                                         std::span<const DeviceSurface> planes) {
  const Engine& engine = request.engine;
  std::vector<cl::Memory> objects;
  std::vector<ForeignPlane> foreign;
  for (const DeviceSurface& plane : planes) {
    const auto* const buffer = std::get_if<BufferSurface>(&plane);
    objects.push_back(own_object_of(engine, plane));
    foreign.push_back({objects.back()(), buffer != nullptr ? buffer->row_pitch_bytes : 0});
  }
  // Handles that are made from now on find it in the registry.
  std::shared_ptr<Ownership> ownership = Ownership::create(std::move(objects));
  if (const auto* const frame = std::get_if<FrameShape>(&request.shape))
    return {Frame::wrap(engine, *frame, foreign), ownership};
  if (std::holds_alternative<ImageShape>(request.shape))
    return {engine.wrap_image(foreign.front().memory), ownership};
  return {engine.wrap(foreign.front().memory), ownership};
}

void require_unmapped(const View& view, std::string_view call) {
  const auto require = [&](const BufferView& bytes) {
    Access::state(bytes)->storage->require_unmapped(call);
  };
  if (const auto* const buffer = std::get_if<Buffer>(&view)) require(*buffer);
  const auto* const frame = std::get_if<Frame>(&view);
  if (frame == nullptr) return;
  for (const PlaneState& plane : Access::state(*frame)->planes) {
    if (const auto* const buffer = std::get_if<BufferSurface>(&plane.surface))
      require(buffer->bytes);
  }
}

}  // namespace clferry::detail
