// The C interface to buffers, mappings, images and pinned memory.

#include "api/c/handles.hpp"

#include <algorithm>
#include <memory>

using namespace clferry::c;

clferry_status CLFERRY_CALL clferry_allocate(const clferry_engine* engine, size_t bytes,
                                             clferry_placement placement, clferry_buffer** buffer) {
  return create(__func__, buffer, [&] {
    return engine_of(engine).allocate(
        bytes, enumerator<clferry::Placement>(placement, 0, CLFERRY_PLACEMENT_DEVICE_MAPPABLE,
                                              "placement"));
  });
}

clferry_status CLFERRY_CALL clferry_wrap(const clferry_engine* engine, cl_mem native,
                                         clferry_buffer** buffer) {
  return create(__func__, buffer, [&] { return engine_of(engine).wrap(native); });
}

clferry_status CLFERRY_CALL clferry_buffer_release(clferry_buffer* buffer) {
  return release(__func__, buffer);
}

clferry_status CLFERRY_CALL clferry_buffer_get_size(const clferry_buffer* buffer, size_t* bytes) {
  return get(__func__, bytes, [&] { return value_of(buffer, "buffer").size(); });
}

clferry_status CLFERRY_CALL clferry_buffer_get_native(const clferry_buffer* buffer,
                                                      cl_mem* native) {
  return get(__func__, native, [&] { return value_of(buffer, "buffer").native(); });
}

clferry_status CLFERRY_CALL clferry_buffer_get_placement(const clferry_buffer* buffer,
                                                         clferry_placement* placement) {
  return get(__func__, placement, [&] {
    return static_cast<clferry_placement>(value_of(buffer, "buffer").placement());
  });
}

clferry_status CLFERRY_CALL clferry_buffer_map(const clferry_buffer* buffer, size_t offset_bytes,
                                               size_t bytes, clferry_map_access access,
                                               clferry_mapping** mapping) {
  return create(__func__, mapping, [&] {
    return view_of(buffer, offset_bytes, bytes, "buffer")
        .map(enumerator<clferry::MapAccess>(access, 0, CLFERRY_MAP_ACCESS_OVERWRITE, "access"));
  });
}

clferry_status CLFERRY_CALL clferry_mapping_get_data(const clferry_mapping* mapping, void** data) {
  return get(__func__, data, [&] { return value_of(mapping, "mapping").bytes().data(); });
}

clferry_status CLFERRY_CALL clferry_mapping_release(clferry_mapping* mapping) {
  return entry_point(__func__, [&] {
    const std::unique_ptr<clferry_mapping> owner(mapping);
    if (owner) owner->value.unmap();
  });
}

clferry_status CLFERRY_CALL clferry_allocate_image(const clferry_engine* engine,
                                                   const clferry_image_shape* shape,
                                                   clferry_image** image) {
  return create(__func__, image, [&] {
    const clferry_image_shape given = read_struct(shape, "shape");
    return engine_of(engine).allocate_image({given.format, given.width_pixels,
                                             std::max<size_t>(given.height_pixels, 1),
                                             std::max<size_t>(given.depth_pixels, 1)});
  });
}

clferry_status CLFERRY_CALL clferry_wrap_image(const clferry_engine* engine, cl_mem native,
                                               clferry_image** image) {
  return create(__func__, image, [&] { return engine_of(engine).wrap_image(native); });
}

clferry_status CLFERRY_CALL clferry_image_release(clferry_image* image) {
  return release(__func__, image);
}

clferry_status CLFERRY_CALL clferry_image_get_native(const clferry_image* image, cl_mem* native) {
  return get(__func__, native, [&] { return value_of(image, "image").native(); });
}

clferry_status CLFERRY_CALL clferry_image_get_shape(const clferry_image* image,
                                                    clferry_image_shape* shape) {
  return entry_point(__func__, [&] {
    const clferry::ImageShape own = value_of(image, "image").shape();
    write_struct(shape, {0, own.format, own.width_pixels, own.height_pixels, own.depth_pixels},
                 "shape");
  });
}

clferry_status CLFERRY_CALL clferry_image_get_pixel_bytes(const clferry_image* image,
                                                          size_t* bytes) {
  return get(__func__, bytes, [&] { return value_of(image, "image").pixel_bytes(); });
}

clferry_status CLFERRY_CALL clferry_allocate_pinned(const clferry_engine* engine, size_t bytes,
                                                    clferry_pinned_memory** memory) {
  return create(__func__, memory, [&] { return engine_of(engine).allocate_pinned(bytes); });
}

clferry_status CLFERRY_CALL clferry_pin(const clferry_engine* engine, void* data, size_t bytes,
                                        clferry_pinned_memory** memory) {
  return create(__func__, memory,
                [&] { return engine_of(engine).pin(bytes_at(data, bytes, "data")); });
}

clferry_status CLFERRY_CALL clferry_pin_const(const clferry_engine* engine, const void* data,
                                              size_t bytes, clferry_pinned_memory** memory) {
  return create(__func__, memory,
                [&] { return engine_of(engine).pin(bytes_at(data, bytes, "data")); });
}

clferry_status CLFERRY_CALL clferry_pinned_memory_release(clferry_pinned_memory* memory) {
  return release(__func__, memory);
}

clferry_status CLFERRY_CALL clferry_pinned_memory_get_data(const clferry_pinned_memory* memory,
                                                           void** data) {
  // C has one handle for both kinds of pinned memory, and the caller knows which this is.
  return get(__func__, data,
             [&] { return const_cast<std::byte*>(value_of(memory, "memory").bytes().data()); });
}

clferry_status CLFERRY_CALL clferry_pinned_memory_is_pinned(const clferry_pinned_memory* memory,
                                                            int32_t* is_pinned) {
  return get(__func__, is_pinned, [&] { return value_of(memory, "memory").is_pinned(); });
}
