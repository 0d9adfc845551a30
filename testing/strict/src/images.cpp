// The calls that make, read, write, copy and fill images.

#include <algorithm>

#include "hooks.hpp"
#include "models.hpp"
#include "scheduler.hpp"
#include "transfer.hpp"

namespace clferry::strict {
namespace {

using std::size_t;

Extent image_extent(const cl_image_desc& shape, size_t pixel_bytes) {
  const size_t row_bytes = shape.image_width * pixel_bytes;
  switch (shape.image_type) {
    case CL_MEM_OBJECT_IMAGE1D_ARRAY:
      return {row_bytes, shape.image_array_size};
    case CL_MEM_OBJECT_IMAGE2D:
      return {row_bytes, shape.image_height};
    case CL_MEM_OBJECT_IMAGE2D_ARRAY:
      return {row_bytes, shape.image_height, shape.image_array_size};
    case CL_MEM_OBJECT_IMAGE3D:
      return {row_bytes, shape.image_height, shape.image_depth};
    default:
      return {row_bytes};
  }
}

// The layer keeps the layers of a 1D array as rows, which OpenCL spaces by the slice pitch.
Region host_pixels(const void* pointer, cl_mem_object_type type, const Extent& extent,
                   size_t row_pitch, size_t slice_pitch, cl_int invalid) {
  Region region = packed(pointer, extent);
  if (row_pitch != 0) region.row_pitch_bytes = row_pitch;
  if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY && slice_pitch != 0) {
    region.row_pitch_bytes = std::exchange(slice_pitch, 0);
  }
  region.slice_pitch_bytes = slice_pitch != 0 ? slice_pitch : region.row_pitch_bytes * extent.rows;
  require(region.row_pitch_bytes >= extent.row_bytes &&
              region.slice_pitch_bytes >= region.row_pitch_bytes * extent.rows,
          invalid);
  return region;
}

// Lets PoCL check the format and the shape, before the layer allocates for them.
size_t checked_pixel_bytes(cl_context context, const cl_image_format* format,
                           const cl_image_desc& shape) {
  cl_int status = CL_SUCCESS;
  cl_mem trial = driver().real->clCreateImage(context, 0, format, &shape, nullptr, &status);
  require_success(status);
  size_t bytes = 0;
  driver().real->clGetImageInfo(trial, CL_IMAGE_ELEMENT_SIZE, sizeof(bytes), &bytes, nullptr);
  driver().real->clReleaseMemObject(trial);
  return bytes;
}

cl_mem create_image(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                    const cl_image_desc* shape, void* host_pointer, cl_int* /*status*/) {
  require(shape != nullptr, CL_INVALID_IMAGE_DESCRIPTOR);
  const auto parent = shape->buffer != nullptr ? lookup_buffer(shape->buffer) : nullptr;
  cl_image_desc packed_shape = *shape;
  packed_shape.image_row_pitch = 0;
  packed_shape.image_slice_pitch = 0;
  const size_t pixel_bytes =
      checked_pixel_bytes(lookup<Context>(context)->handle(), format, packed_shape);
  const Extent extent = image_extent(*shape, pixel_bytes);
  const Region host = host_pixels(host_pointer, shape->image_type, extent, shape->image_row_pitch,
                                  shape->image_slice_pitch, CL_INVALID_IMAGE_DESCRIPTOR);
  require(host_pointer != nullptr || host.span_bytes(extent) == extent.bytes(),
          CL_INVALID_IMAGE_DESCRIPTOR);

  const auto make_real = [&](cl_mem_flags real_flags, void* start, cl_int* status) {
    return driver().real->clCreateImage(context, real_flags, format, &packed_shape, start, status);
  };
  const auto image = parent ? make_view(parent, flags, 0, extent, make_real)
                            : make_memory({context, flags, extent, host}, make_real);
  image->type = shape->image_type;
  image->element_bytes = pixel_bytes;
  return give_to_caller(image);
}

cl_mem create_image_with_properties(cl_context context, const cl_mem_properties* properties,
                                    cl_mem_flags flags, const cl_image_format* format,
                                    const cl_image_desc* shape, void* host_pointer,
                                    cl_int* status) {
  require(properties == nullptr || *properties == 0, CL_INVALID_PROPERTY);
  return create_image(context, flags, format, shape, host_pointer, status);
}

template <cl_command_type Type, class Pointer>
cl_int read_or_write_image(cl_command_queue queue, cl_mem image, cl_bool blocking,
                           const size_t* origin, const size_t* region, size_t row_pitch,
                           size_t slice_pitch, Pointer pointer, cl_uint wait_count,
                           const cl_event* wait_list, cl_event* event) {
  const ImageBox box(image, origin, region);
  const Side host{nullptr, host_pixels(pointer, box.side.memory->type, box.extent, row_pitch,
                                       slice_pitch, CL_INVALID_VALUE)};
  const bool reads = Type == CL_COMMAND_READ_IMAGE;
  return enqueue_transfer({queue, wait_count, wait_list, event, blocking}, Type,
                          reads ? host : box.side, reads ? box.side : host, box.extent);
}

std::pair<cl_channel_order, cl_channel_type> format_of(cl_mem image) {
  cl_image_format format{};
  driver().real->clGetImageInfo(image, CL_IMAGE_FORMAT, sizeof(format), &format, nullptr);
  return {format.image_channel_order, format.image_channel_data_type};
}

cl_int copy_image(cl_command_queue queue, cl_mem source, cl_mem destination,
                  const size_t* source_origin, const size_t* destination_origin,
                  const size_t* region, cl_uint wait_count, const cl_event* wait_list,
                  cl_event* event) {
  const ImageBox from(source, source_origin, region);
  const ImageBox to(destination, destination_origin, region);
  require(format_of(source) == format_of(destination), CL_IMAGE_FORMAT_MISMATCH);
  return enqueue_transfer({queue, wait_count, wait_list, event}, CL_COMMAND_COPY_IMAGE, to.side,
                          from.side, from.extent);
}

Side packed_in_buffer(cl_mem buffer, size_t offset, const Extent& extent) {
  const Side range = buffer_range(buffer, offset, extent.bytes());
  return {range.memory, packed(range.region.start, extent)};
}

cl_int copy_image_to_buffer(cl_command_queue queue, cl_mem image, cl_mem buffer,
                            const size_t* origin, const size_t* region, size_t offset,
                            cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  const ImageBox box(image, origin, region);
  if (traits().is_rusticl) offset *= box.side.memory->element_bytes;
  return enqueue_transfer({queue, wait_count, wait_list, event}, CL_COMMAND_COPY_IMAGE_TO_BUFFER,
                          packed_in_buffer(buffer, offset, box.extent), box.side, box.extent);
}

cl_int copy_buffer_to_image(cl_command_queue queue, cl_mem buffer, cl_mem image, size_t offset,
                            const size_t* origin, const size_t* region, cl_uint wait_count,
                            const cl_event* wait_list, cl_event* event) {
  const ImageBox box(image, origin, region);
  return enqueue_transfer({queue, wait_count, wait_list, event}, CL_COMMAND_COPY_BUFFER_TO_IMAGE,
                          box.side, packed_in_buffer(buffer, offset, box.extent), box.extent);
}

// PoCL does the work, because it knows how a colour becomes a pixel of each format.
cl_int fill_image(cl_command_queue queue, cl_mem image, const void* colour, const size_t* origin,
                  const size_t* region, cl_uint wait_count, const cl_event* wait_list,
                  cl_event* event) {
  const ImageBox box(image, origin, region);
  require(colour != nullptr, CL_INVALID_VALUE);
  refuse_huge(box.extent.bytes());
  cl_uint4 kept_colour{};
  std::memcpy(&kept_colour, colour, sizeof(kept_colour));
  const auto fill = [queue, image, kept_colour, at = std::array{origin[0], origin[1], origin[2]},
                     size = std::array{region[0], region[1], region[2]}] {
    const cl_int status = driver().real->clEnqueueFillImage(queue, image, &kept_colour, at.data(),
                                                            size.data(), 0, nullptr, nullptr);
    return status != CL_SUCCESS ? status : driver().real->clFinish(queue);
  };
  scheduler().enqueue({queue, wait_count, wait_list, event},
                      {.type = CL_COMMAND_FILL_IMAGE,
                       .uses = {{box.side.memory, Access::write}},
                       .run = fill,
                       .corrupt = [box] { poison_box(box.side.region, box.extent); }});
  return CL_SUCCESS;
}

}  // namespace

void hook_images(cl_icd_dispatch& table) {
  STRICT_HOOK(clCreateImage, create_image);
  STRICT_HOOK(clCreateImageWithProperties, create_image_with_properties);
  STRICT_FORWARD(clGetImageInfo);
  STRICT_FORWARD(clGetSupportedImageFormats);
  STRICT_HOOK(clEnqueueReadImage, (read_or_write_image<CL_COMMAND_READ_IMAGE, void*>));
  STRICT_HOOK(clEnqueueWriteImage, (read_or_write_image<CL_COMMAND_WRITE_IMAGE, const void*>));
  STRICT_HOOK(clEnqueueCopyImage, copy_image);
  STRICT_HOOK(clEnqueueCopyImageToBuffer, copy_image_to_buffer);
  STRICT_HOOK(clEnqueueCopyBufferToImage, copy_buffer_to_image);
  STRICT_HOOK(clEnqueueFillImage, fill_image);
}

}  // namespace clferry::strict
