#include <clferry/image.hpp>

#include "api/access.hpp"
#include "api/core.hpp"
#include "api/image.hpp"

#include <algorithm>

namespace clferry {
namespace detail {
namespace {

constexpr std::string_view kAsking = "asking the driver about images";

template <std::size_t count>
std::string name_among(const std::pair<cl_uint, std::string_view> (&names)[count], cl_uint value) {
  for (const auto& [known, name] : names) {
    if (known == value) return std::string(name);
  }
  return fmt::format("{:#x}", value);
}

}  // namespace

#define CLFERRY_NAMED(constant) \
  { constant, #constant }

std::string name_of(const cl_image_format& format) {
  static constexpr std::pair<cl_uint, std::string_view> kNames[] = {
      CLFERRY_NAMED(CL_R),
      CLFERRY_NAMED(CL_A),
      CLFERRY_NAMED(CL_RG),
      CLFERRY_NAMED(CL_RA),
      CLFERRY_NAMED(CL_RGB),
      CLFERRY_NAMED(CL_RGBA),
      CLFERRY_NAMED(CL_BGRA),
      CLFERRY_NAMED(CL_ARGB),
      CLFERRY_NAMED(CL_INTENSITY),
      CLFERRY_NAMED(CL_LUMINANCE),
      CLFERRY_NAMED(CL_SNORM_INT8),
      CLFERRY_NAMED(CL_SNORM_INT16),
      CLFERRY_NAMED(CL_UNORM_INT8),
      CLFERRY_NAMED(CL_UNORM_INT16),
      CLFERRY_NAMED(CL_SIGNED_INT8),
      CLFERRY_NAMED(CL_SIGNED_INT16),
      CLFERRY_NAMED(CL_SIGNED_INT32),
      CLFERRY_NAMED(CL_UNSIGNED_INT8),
      CLFERRY_NAMED(CL_UNSIGNED_INT16),
      CLFERRY_NAMED(CL_UNSIGNED_INT32),
      CLFERRY_NAMED(CL_HALF_FLOAT),
      CLFERRY_NAMED(CL_FLOAT)};
  return name_among(kNames, format.image_channel_order) + " with " +
         name_among(kNames, format.image_channel_data_type);
}

#undef CLFERRY_NAMED

bool has_image_format(const Core& core, const cl_image_format& format, cl_mem_object_type type) {
  if (!core.device.info.has_images) return false;
  cl_uint count = 0;
  check(clGetSupportedImageFormats(core.context(), CL_MEM_READ_WRITE, type, 0, nullptr, &count),
        kAsking);
  std::vector<cl_image_format> formats(count);
  if (count > 0) {
    check(clGetSupportedImageFormats(core.context(), CL_MEM_READ_WRITE, type, count, formats.data(),
                                     nullptr),
          kAsking);
  }
  return std::any_of(formats.begin(), formats.end(), [&](const cl_image_format& one) {
    return one.image_channel_order == format.image_channel_order &&
           one.image_channel_data_type == format.image_channel_data_type;
  });
}

namespace {

void require_format(const Core& core, const cl_image_format& format, cl_mem_object_type type) {
  if (!has_image_format(core, format, type)) {
    throw Error(
        ErrorCode::invalid_argument,
        fmt::format("allocate_image: {} has no images of {}; use another format, or a buffer",
                    core.device.info.name, name_of(format)),
        CL_IMAGE_FORMAT_NOT_SUPPORTED);
  }
}

void require_size(const Core& core, const ImageShape& shape) {
  const auto require = [&](std::string_view name, std::size_t pixels, cl_device_info property) {
    const auto limit = query<std::size_t>(clGetDeviceInfo, core.device.info.id, property, kAsking);
    if (pixels == 0 || pixels > limit) {
      reject("allocate_image: the {} is {} pixels, but {} allows 1 to {}", name, pixels,
             core.device.info.name, limit);
    }
  };
  const bool flat = shape.depth_pixels == 1;
  require("width", shape.width_pixels,
          flat ? CL_DEVICE_IMAGE2D_MAX_WIDTH : CL_DEVICE_IMAGE3D_MAX_WIDTH);
  require("height", shape.height_pixels,
          flat ? CL_DEVICE_IMAGE2D_MAX_HEIGHT : CL_DEVICE_IMAGE3D_MAX_HEIGHT);
  if (!flat) require("depth", shape.depth_pixels, CL_DEVICE_IMAGE3D_MAX_DEPTH);
}

Image image_over(const std::shared_ptr<Core>& core, cl::Memory memory) {
  const auto size = [&](cl_image_info property) {
    return std::max<std::size_t>(1,
                                 query<std::size_t>(clGetImageInfo, memory(), property, kAsking));
  };
  const ImageShape shape{query<cl_image_format>(clGetImageInfo, memory(), CL_IMAGE_FORMAT, kAsking),
                         size(CL_IMAGE_WIDTH), size(CL_IMAGE_HEIGHT), size(CL_IMAGE_DEPTH)};
  const std::size_t pixel_bytes = size(CL_IMAGE_ELEMENT_SIZE);
  return Access::make<Image>(process::make_guarded<ImageState>(
      core, std::make_shared<Storage>(std::move(memory), Placement::device), shape, pixel_bytes));
}

}  // namespace
}  // namespace detail

Image Engine::allocate_image(const ImageShape& shape) const {
  const auto& core = detail::Access::core(*this);
  if (!core->device.info.has_images) {
    detail::reject("allocate_image: {} has no images; use a buffer", core->device.info.name);
  }
  cl_image_desc description = {};
  description.image_type = shape.depth_pixels == 1 ? CL_MEM_OBJECT_IMAGE2D : CL_MEM_OBJECT_IMAGE3D;
  description.image_width = shape.width_pixels;
  description.image_height = shape.height_pixels;
  description.image_depth = shape.depth_pixels;
  detail::require_size(*core, shape);
  detail::require_format(*core, shape.format, description.image_type);
  const std::string what = fmt::format("an image of {} x {} x {} pixels", shape.width_pixels,
                                       shape.height_pixels, shape.depth_pixels);
  return detail::image_over(core, core->device_memory.with_room_for(what, [&] {
    cl_int status = CL_SUCCESS;
    cl::Memory image(clCreateImage(core->context(), CL_MEM_READ_WRITE, &shape.format, &description,
                                   nullptr, &status),
                     false);
    detail::check(status, "creating " + what);
    core->driver_memory.commit(image());
    return image;
  }));
}

Image Engine::wrap_image(cl_mem image) const {
  constexpr std::string_view kWhat = "wrap_image: asking about the cl_mem";
  const auto& core = detail::Access::core(*this);
  if (image == nullptr) detail::reject("wrap_image: the cl_mem is null");
  const auto type =
      detail::query<cl_mem_object_type>(clGetMemObjectInfo, image, CL_MEM_TYPE, kWhat);
  if (type != CL_MEM_OBJECT_IMAGE2D && type != CL_MEM_OBJECT_IMAGE3D) {
    detail::reject("wrap_image: the cl_mem is not a 2D or 3D image; buffers go to wrap");
  }
  detail::require_same_context(
      core->context(), detail::query<cl_context>(clGetMemObjectInfo, image, CL_MEM_CONTEXT, kWhat),
      "wrap_image", "the cl_mem");
  return detail::image_over(core, detail::retained<cl::Memory>(clRetainMemObject, image,
                                                               "wrap_image: retaining the cl_mem"));
}

cl_mem Image::native() const noexcept { return state_ ? state_->storage->native() : nullptr; }

ImageShape Image::shape() const noexcept { return state_ ? state_->shape : ImageShape{}; }

std::size_t Image::pixel_bytes() const noexcept { return state_ ? state_->pixel_bytes : 0; }

}  // namespace clferry
