// Making frames, of our own memory or of the caller's.

#include <clferry/frame.hpp>

#include "api/access.hpp"
#include "api/copies.hpp"
#include "api/core.hpp"
#include "api/frame_state.hpp"
#include "api/image.hpp"
#include "plan/frame_layout.hpp"
#include "plan/layout.hpp"

#include <algorithm>
#include <tuple>

namespace clferry {
namespace detail {
namespace {

/// Lets kernels use 16-wide vectors, and leaves the usual video widths with no padding.
constexpr std::size_t kPitchMultipleBytes = 64;
constexpr std::string_view kAskingAboutPlane = "asking about the cl_mem";

const Storage& storage_of(const BufferView& view) { return *Access::state(view)->storage; }

PlaneState plane_over(const PlaneShape& shape, const Buffer& buffer, std::size_t row_pitch) {
  return {shape, BufferSurface{buffer, row_pitch}, buffer.native()};
}

PlaneState plane_over(const PlaneShape& shape, const Image& image) {
  return {shape, ImageSurface{image}, image.native()};
}

void allocate_buffers(const Engine& engine, FrameState& frame) {
  const FrameLayout layout =
      lay_out(frame.shape, kPitchMultipleBytes, base_alignment_bytes(*frame.core));
  const Buffer& whole = frame.parents.emplace_back(engine.allocate(layout.bytes));
  for (const PlanePlace& place : layout.planes) {
    frame.planes.push_back(plane_over(frame.shape.plane(frame.planes.size()),
                                      sub_buffer(engine, whole.slice(place.offset, place.bytes)),
                                      place.row_pitch));
  }
}

void allocate_images(const Engine& engine, FrameState& frame) {
  for (std::size_t index = 0; index < frame.shape.plane_count(); ++index) {
    const PlaneShape plane = frame.shape.plane(index);
    const cl_image_format format = image_format_of(plane);
    if (!has_image_format(*frame.core, format, CL_MEM_OBJECT_IMAGE2D)) {
      reject("{} has no images of {}, which plane {} needs; use FrameStorage::buffers",
             frame.core->device.info.name, name_of(format), index);
    }
    frame.planes.push_back(plane_over(
        plane, engine.allocate_image({format, plane.width_pixels, plane.height_pixels})));
  }
}

PlaneState wrap_image_plane(const Engine& engine, const PlaneShape& plane,
                            const ForeignPlane& foreign) {
  const Image image = engine.wrap_image(foreign.memory);
  const ImageShape shape = image.shape();
  const cl_image_format wanted = image_format_of(plane);
  if (foreign.offset_bytes != 0) reject("an image cannot have an offset");
  if (shape.format.image_channel_order != wanted.image_channel_order ||
      image.pixel_bytes() != plane.channels * plane.sample_bytes) {
    reject("the image is {}, but the plane needs {} or another type of that size",
           name_of(shape.format), name_of(wanted));
  }
  if (shape.width_pixels < plane.width_pixels || shape.height_pixels < plane.height_pixels ||
      shape.depth_pixels != 1) {
    reject("the image has {} x {} x {} pixels, but the plane needs {} x {} x 1", shape.width_pixels,
           shape.height_pixels, shape.depth_pixels, plane.width_pixels, plane.height_pixels);
  }
  return plane_over(plane, image);
}

/// `shared` says that another plane lies in the same buffer, which must then not be used as a whole
/// while a part of it is.
PlaneState wrap_buffer_plane(const Engine& engine, FrameState& frame, const PlaneShape& plane,
                             const ForeignPlane& foreign, bool shared) {
  const Buffer& whole = frame.parents.emplace_back(engine.wrap(foreign.memory));
  const Extent extent = plane.extent();
  const Pitches pitches =
      validated(extent, {static_cast<std::ptrdiff_t>(foreign.row_pitch_bytes)}, "buffer");
  if (pitches.row < 0) reject("the pitch is negative, which only host memory allows");
  const std::size_t pitch = std::max(foreign.row_pitch_bytes, extent.row_bytes);
  if (pitch % plane.sample_bytes != 0) {
    reject("a pitch of {} bytes is no whole number of {}-byte samples", pitch, plane.sample_bytes);
  }
  const std::size_t bytes = footprint(extent, pitches).bytes;
  if (foreign.offset_bytes > whole.size() || bytes > whole.size() - foreign.offset_bytes) {
    reject("the plane spans {} bytes from offset {}, but the buffer has {}", bytes,
           foreign.offset_bytes, whole.size());
  }
  if (!shared && foreign.offset_bytes == 0) return plane_over(plane, whole, pitch);
  if (const std::size_t multiple = base_alignment_bytes(*frame.core);
      foreign.offset_bytes % multiple != 0) {
    reject("offset {} is no multiple of {} bytes, which {} needs to give the plane its own cl_mem",
           foreign.offset_bytes, multiple, frame.core->device.info.name);
  }
  return plane_over(plane, sub_buffer(engine, whole.slice(foreign.offset_bytes, bytes)), pitch);
}

/// Sub-buffers that overlap may not be used together, even if their rows interleave.
bool share_memory(const PlaneState& a, const PlaneState& b) {
  const auto* const one = std::get_if<BufferSurface>(&a.surface);
  const auto* const other = std::get_if<BufferSurface>(&b.surface);
  return one != nullptr && other != nullptr ? share_bytes(one->bytes, other->bytes)
                                            : a.memory == b.memory;
}

void wrap_plane(const Engine& engine, FrameState& frame, const std::vector<ForeignPlane>& planes) {
  const ForeignPlane& foreign = planes[frame.planes.size()];
  const PlaneShape shape = frame.shape.plane(frame.planes.size());
  if (foreign.memory == nullptr) reject("the cl_mem is null");
  const bool is_buffer = query<cl_mem_object_type>(clGetMemObjectInfo, foreign.memory, CL_MEM_TYPE,
                                                   kAskingAboutPlane) == CL_MEM_OBJECT_BUFFER;
  const bool shared = std::count_if(planes.begin(), planes.end(), [&](const ForeignPlane& other) {
                        return other.memory == foreign.memory;
                      }) > 1;
  PlaneState plane = is_buffer ? wrap_buffer_plane(engine, frame, shape, foreign, shared)
                               : wrap_image_plane(engine, shape, foreign);
  for (std::size_t other = 0; other < frame.planes.size(); ++other) {
    if (share_memory(plane, frame.planes[other])) reject("it overlaps plane {}", other);
  }
  frame.planes.push_back(std::move(plane));
}

}  // namespace

std::size_t base_alignment_bytes(const Core& core) {
  return query<cl_uint>(clGetDeviceInfo, core.device.info.id, CL_DEVICE_MEM_BASE_ADDR_ALIGN,
                        "asking the driver about a device") /
         8;
}

cl_image_format image_format_of(const PlaneShape& plane) {
  return {static_cast<cl_channel_order>(plane.channels == 1 ? CL_R : CL_RG),
          static_cast<cl_channel_type>(plane.sample_bytes == 1 ? CL_UNORM_INT8 : CL_UNORM_INT16)};
}

Buffer sub_buffer(const Engine& engine, const BufferView& bytes) {
  // There are no sub-buffers of sub-buffers.
  const cl_buffer_region region{storage_of(bytes).root_offset() + Access::offset(bytes),
                                bytes.size()};
  cl_int status = CL_SUCCESS;
  const cl::Buffer part(clCreateSubBuffer(storage_of(bytes).root(), 0, CL_BUFFER_CREATE_TYPE_REGION,
                                          &region, &status));
  check(status, "creating a plane's sub-buffer");
  return engine.wrap(part());
}

}  // namespace detail

using detail::Access;
using detail::FrameState;

Frame Frame::allocate(const Engine& engine, const FrameShape& shape, FrameStorage storage) {
  auto state = detail::process::make_guarded<FrameState>(Access::core(engine), shape);
  try {
    (storage == FrameStorage::images ? detail::allocate_images : detail::allocate_buffers)(engine,
                                                                                           *state);
  } catch (const Error& error) {
    throw detail::within("allocating a frame of " + detail::describe(shape), error);
  }
  return Access::make<Frame>(std::move(state));
}

Frame Frame::wrap(const Engine& engine, const FrameShape& shape,
                  const std::vector<ForeignPlane>& planes) {
  auto state = detail::process::make_guarded<FrameState>(Access::core(engine), shape);
  if (planes.size() != shape.plane_count()) {
    detail::reject("Frame::wrap: {} has {} planes, not {}", to_string(shape.format),
                   shape.plane_count(), planes.size());
  }
  try {
    while (state->planes.size() < planes.size()) detail::wrap_plane(engine, *state, planes);
  } catch (const Error& error) {
    throw detail::within(
        fmt::format("Frame::wrap: plane {} of {}", state->planes.size(), detail::describe(shape)),
        error);
  }
  return Access::make<Frame>(std::move(state));
}

bool Frame::supports_images(const Engine& engine, PixelFormat format) {
  const FrameShape shape{format, 1, 1};
  for (std::size_t index = 0; index < shape.plane_count(); ++index) {
    if (!detail::has_image_format(*Access::core(engine),
                                  detail::image_format_of(shape.plane(index)),
                                  CL_MEM_OBJECT_IMAGE2D)) {
      return false;
    }
  }
  return true;
}

FrameShape Frame::shape() const noexcept { return state_ ? state_->shape : FrameShape{}; }

Plane Frame::plane(std::size_t index) const {
  if (!state_) detail::reject("Frame::plane: the Frame is empty");
  std::ignore = state_->shape.plane(index);  // Refuses an index past the last.
  return Access::make<Plane>(
      std::shared_ptr<const detail::PlaneState>(state_, &state_->planes[index]));
}

cl_mem Plane::native() const noexcept { return state_ ? state_->memory : nullptr; }

bool Plane::is_image() const noexcept {
  return state_ && std::holds_alternative<ImageSurface>(state_->surface);
}

PlaneShape Plane::shape() const noexcept { return state_ ? state_->shape : PlaneShape{}; }

std::size_t Plane::row_pitch_bytes() const noexcept {
  const auto* const buffer = state_ ? std::get_if<BufferSurface>(&state_->surface) : nullptr;
  return buffer != nullptr ? buffer->row_pitch_bytes : 0;
}

DeviceSurface Plane::surface() const { return state_ ? state_->surface : DeviceSurface{}; }

}  // namespace clferry
