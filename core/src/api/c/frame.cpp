// The C interface to video frames and their pipelines.

#include "api/access.hpp"
#include "api/c/handles.hpp"
#include "api/c/launch.hpp"

namespace clferry::c {
namespace {

PixelFormat format_of(clferry_pixel_format format) {
  return enumerator<PixelFormat>(format, 0, CLFERRY_PIXEL_FORMAT_YUV420P, "format");
}

FrameStorage storage_of(clferry_frame_storage storage) {
  return enumerator<FrameStorage>(storage, 0, CLFERRY_FRAME_STORAGE_IMAGES, "storage");
}

FrameShape shape_of(const clferry_frame_shape* pointer, std::string_view name) {
  const clferry_frame_shape given = read_struct(pointer, name);
  return {format_of(given.format), given.width_pixels, given.height_pixels};
}

/// A `HostFrame` or a `ConstHostFrame`.
template <class Result, class Surface>
Result host_frame(const FrameShape& shape, std::size_t count, const Surface* planes,
                  std::string_view name) {
  if (count != shape.plane_count()) {
    reject("`{}` has {} planes, but a frame of {} has {}", name, count, to_string(shape.format),
           shape.plane_count());
  }
  Result frame{shape};
  const std::vector<Surface> given = read_structs(planes, count, name);
  for (std::size_t index = 0; index < count; ++index)
    frame.planes[index] = surface_of(given[index]);
  return frame;
}

std::function<cl_int(const FrameStep&)> frame_callback(clferry_frame_callback compute,
                                                       void* user_data) {
  return [compute = &required(compute, "compute"), user_data](const FrameStep& own) {
    const clferry_frame input{own.input};
    const clferry_frame output{own.output};
    const clferry_frame_step step = {.struct_size = sizeof(clferry_frame_step),
                                     .internal = &own,
                                     .queue = own.queue,
                                     .input = &input,
                                     .output = &output,
                                     .index = own.index};
    run_callback("the frame's callback", Returns::opencl_status,
                 [&] { return compute(user_data, &step); });
    return CL_SUCCESS;
  };
}

const FrameStep& step_of(const clferry_frame_step* step) {
  const void* const own = required(step, "step").internal;
  if (own == nullptr) reject("`step` is not one that a pipeline gave to its callback");
  return *static_cast<const FrameStep*>(own);
}

}  // namespace
}  // namespace clferry::c

using namespace clferry::c;

clferry_status CLFERRY_CALL clferry_frame_allocate(const clferry_engine* engine,
                                                   const clferry_frame_shape* shape,
                                                   clferry_frame_storage storage,
                                                   clferry_frame** frame) {
  return create(__func__, frame, [&] {
    return clferry::Frame::allocate(engine_of(engine), shape_of(shape, "shape"),
                                    storage_of(storage));
  });
}

clferry_status CLFERRY_CALL clferry_frame_wrap(const clferry_engine* engine,
                                               const clferry_frame_shape* shape, size_t plane_count,
                                               const clferry_foreign_plane* planes,
                                               clferry_frame** frame) {
  return create(__func__, frame, [&] {
    std::vector<clferry::ForeignPlane> foreign;
    for (const clferry_foreign_plane& plane : read_structs(planes, plane_count, "planes"))
      foreign.push_back({plane.memory, plane.row_pitch_bytes, plane.offset_bytes});
    return clferry::Frame::wrap(engine_of(engine), shape_of(shape, "shape"), foreign);
  });
}

clferry_status CLFERRY_CALL clferry_frame_supports_images(const clferry_engine* engine,
                                                          clferry_pixel_format format,
                                                          int32_t* supported) {
  return get(__func__, supported,
             [&] { return clferry::Frame::supports_images(engine_of(engine), format_of(format)); });
}

clferry_status CLFERRY_CALL clferry_frame_release(clferry_frame* frame) {
  return release(__func__, frame);
}

clferry_status CLFERRY_CALL clferry_frame_get_shape(const clferry_frame* frame,
                                                    clferry_frame_shape* shape) {
  return entry_point(__func__, [&] {
    const clferry::FrameShape own = value_of(frame, "frame").shape();
    write_struct(
        shape,
        {0, static_cast<clferry_pixel_format>(own.format), own.width_pixels, own.height_pixels},
        "shape");
  });
}

clferry_status CLFERRY_CALL clferry_frame_get_plane_count(const clferry_frame* frame,
                                                          size_t* count) {
  return get(__func__, count, [&] { return value_of(frame, "frame").shape().plane_count(); });
}

clferry_status CLFERRY_CALL clferry_frame_get_plane(const clferry_frame* frame, size_t index,
                                                    clferry_plane* plane) {
  return entry_point(__func__, [&] {
    const clferry::Plane own = value_of(frame, "frame").plane(index);
    const clferry::PlaneShape shape = own.shape();
    write_struct(plane,
                 {.struct_size = 0,
                  .native = own.native(),
                  .is_image = own.is_image(),
                  .row_pitch_bytes = own.row_pitch_bytes(),
                  .width_pixels = shape.width_pixels,
                  .height_pixels = shape.height_pixels,
                  .channels = shape.channels,
                  .sample_bytes = shape.sample_bytes},
                 "plane");
  });
}

clferry_status CLFERRY_CALL clferry_frame_upload(const clferry_frame* frame, size_t source_count,
                                                 const clferry_const_host_surface* source,
                                                 size_t after_count, clferry_event* const* after,
                                                 clferry_event** event) {
  return start(__func__, after_count, after, event, [&](const clferry::WaitList& list) {
    const clferry::Frame& own = value_of(frame, "frame");
    return own.upload(
        host_frame<clferry::ConstHostFrame>(own.shape(), source_count, source, "source"), list);
  });
}

clferry_status CLFERRY_CALL clferry_frame_download(const clferry_frame* frame,
                                                   size_t destination_count,
                                                   const clferry_host_surface* destination,
                                                   size_t after_count, clferry_event* const* after,
                                                   clferry_event** event) {
  return start(__func__, after_count, after, event, [&](const clferry::WaitList& list) {
    const clferry::Frame& own = value_of(frame, "frame");
    return own.download(
        host_frame<clferry::HostFrame>(own.shape(), destination_count, destination, "destination"),
        list);
  });
}

clferry_status CLFERRY_CALL clferry_frame_pipeline_create(const clferry_engine* engine,
                                                          const clferry_frame_pipeline_spec* spec,
                                                          clferry_frame_callback compute,
                                                          void* user_data,
                                                          clferry_frame_pipeline** pipeline) {
  return get(__func__, pipeline, [&] {
    const clferry_frame_pipeline_spec given = read_struct(spec, "spec");
    const clferry::FrameShape input = shape_of(given.input, "input");
    const clferry::FrameShape output =
        given.output != nullptr ? shape_of(given.output, "output") : input;
    clferry::FramePipeline own(engine_of(engine),
                               {input, output, storage_of(given.storage), given.depth},
                               frame_callback(compute, user_data));
    return new clferry_frame_pipeline{std::move(own), input, output};
  });
}

clferry_status CLFERRY_CALL
clferry_frame_pipeline_submit(clferry_frame_pipeline* pipeline, size_t destination_count,
                              const clferry_host_surface* destination, size_t source_count,
                              const clferry_const_host_surface* source, size_t after_count,
                              clferry_event* const* after, clferry_event** event) {
  return start(__func__, after_count, after, event, [&](const clferry::WaitList& list) {
    clferry_frame_pipeline& own = required(pipeline, "pipeline");
    return own.value.submit(
        host_frame<clferry::HostFrame>(own.output, destination_count, destination, "destination"),
        host_frame<clferry::ConstHostFrame>(own.input, source_count, source, "source"), list);
  });
}

clferry_status CLFERRY_CALL clferry_frame_pipeline_get_depth(const clferry_frame_pipeline* pipeline,
                                                             size_t* depth) {
  return get(__func__, depth, [&] { return value_of(pipeline, "pipeline").depth(); });
}

clferry_status CLFERRY_CALL clferry_frame_pipeline_release(clferry_frame_pipeline* pipeline) {
  return release(__func__, pipeline);
}

clferry_status CLFERRY_CALL clferry_frame_step_launch(const clferry_frame_step* step,
                                                      const clferry_kernel* kernel,
                                                      const clferry_ndrange* range,
                                                      size_t argument_count,
                                                      const clferry_argument* arguments) {
  return entry_point(__func__, [&] {
    launch_in_callback(clferry::detail::Access::record(step_of(step)), kernel, range, std::nullopt,
                       argument_count, arguments);
  });
}

clferry_status CLFERRY_CALL clferry_frame_step_watch(const clferry_frame_step* step,
                                                     cl_event command) {
  return entry_point(__func__, [&] { step_of(step).watch(command); });
}
