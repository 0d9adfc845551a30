// frames: NV12 video from ordinary memory, up, through a light kernel and down. The baseline makes
// one blocking write and read for each plane, as FFmpeg's OpenCL transfers do.

#include "harness/copies.hpp"
#include "harness/suite.hpp"

#include <clferry/frame_pipeline.hpp>
#include <support/plain_opencl.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

namespace clferry::bench {
namespace {

using support::check;

constexpr std::size_t kPlanes = 2;
constexpr std::size_t kMostFramesPerSample = 60;
constexpr Transform kGain = {.factor = 3, .addend = 1};
constexpr std::string_view kGainSource = R"(
  kernel void gain(global const uint* in, global uint* out, ulong pitch_words) {
    const size_t at = get_global_id(1) * pitch_words + get_global_id(0);
    out[at] = 3 * in[at] + 1;
  })";

Grid words_of(const PlaneShape& plane) {
  return {plane.extent().row_bytes / sizeof(cl_uint), plane.height_pixels};
}

/// Sends `frames` packed frames, from a position of the arenas on.
using Run = std::function<void(std::size_t position)>;

Run through_pipeline(const Engine& engine, const Kernel& gain, const FrameShape& shape,
                     HostArena host, std::size_t frames) {
  const auto pipeline = std::make_shared<FramePipeline>(
      engine, FramePipelineSpec{.input = shape}, [gain](const FrameStep& step) {
        cl_int status = CL_SUCCESS;
        for (std::size_t index = 0; index < kPlanes && status == CL_SUCCESS; ++index) {
          const Plane in = step.input.plane(index);
          status = step.launch(gain, words_of(in.shape()), in.native(),
                               step.output.plane(index).native(),
                               cl_ulong{in.row_pitch_bytes() / sizeof(cl_uint)});
        }
        return status;
      });
  return [=, frame_bytes = shape.packed_bytes()](std::size_t position) {
    std::vector<Event> under_way;
    for (std::size_t frame = 0; frame < frames; ++frame, position += frame_bytes) {
      under_way.push_back(pipeline->submit(packed_frame(shape, host.destination.subspan(position)),
                                           packed_frame(shape, host.source.subspan(position))));
    }
    under_way.back().wait();
  };
}

Run plane_by_plane(const Engine& engine, const Kernel& gain, const FrameShape& shape,
                   HostArena host, std::size_t frames) {
  struct PlainPlane {
    Grid words;
    std::size_t offset = 0;
    std::size_t bytes = 0;
    Buffer in = {};
    Buffer out = {};
  };
  std::vector<PlainPlane> planes;
  for (std::size_t index = 0, offset = 0; index < kPlanes; ++index) {
    const Grid words = words_of(shape.plane(index));
    const std::size_t bytes = words.width * words.height * sizeof(cl_uint);
    planes.push_back({words, offset, bytes, engine.allocate(bytes), engine.allocate(bytes)});
    offset += bytes;
  }
  const support::Shared<cl_command_queue> queue =
      support::create_queue(engine.context(), engine.device());
  return [=, frame_bytes = shape.packed_bytes()](std::size_t position) {
    for (std::size_t frame = 0; frame < frames; ++frame, position += frame_bytes) {
      for (const PlainPlane& plane : planes) {
        check(clEnqueueWriteBuffer(queue.get(), plane.in.native(), CL_TRUE, 0, plane.bytes,
                                   &host.source[position + plane.offset], 0, nullptr, nullptr),
              "clEnqueueWriteBuffer");
      }
      for (const PlainPlane& plane : planes) {
        const std::array items = {plane.words.width, plane.words.height};
        support::set_arguments(gain.native(), plane.in.native(), plane.out.native(),
                               cl_ulong{plane.words.width});
        check(clEnqueueNDRangeKernel(queue.get(), gain.native(), 2, nullptr, items.data(), nullptr,
                                     0, nullptr, nullptr),
              "clEnqueueNDRangeKernel");
      }
      for (const PlainPlane& plane : planes) {
        check(clEnqueueReadBuffer(queue.get(), plane.out.native(), CL_TRUE, 0, plane.bytes,
                                  &host.destination[position + plane.offset], 0, nullptr, nullptr),
              "clEnqueueReadBuffer");
      }
    }
  };
}

Comparison compare_frames(Workbench& workbench, const FrameShape& shape) {
  const Engine& engine = workbench.engine();
  const HostArena host = workbench.host(Memory::ordinary);
  const Kernel gain = engine.build(kGainSource, "gain");
  const std::size_t frame_bytes = shape.packed_bytes();
  const std::size_t frames = std::min(kMostFramesPerSample, workbench.arena_bytes() / frame_bytes);
  const auto contender = [&](const char* name, Run run) {
    return windowed(workbench, name, frames * frame_bytes, 1, std::move(run),
                    [host](std::size_t position, std::size_t bytes) {
                      Workbench::check_host(host.destination, position, bytes, kGain);
                    });
  };
  return {.contenders = {contender("clferry", through_pipeline(engine, gain, shape, host, frames)),
                         contender("opencl", plane_by_plane(engine, gain, shape, host, frames))},
          .bytes = frames * frame_bytes,
          .annotate = [frame_bytes](std::map<std::string, double>& counters) {
            for (const std::string prefix : {"", "opencl_"}) {
              counters[prefix + "fps"] =
                  counters[prefix + "GBps"] * 1e9 / static_cast<double>(frame_bytes);
            }
          }};
}

void add_frames(Suite& suite) {
  Workbench& workbench = suite.workbench();
  const auto fits = [&](const FrameShape& shape) {
    return suite.sizes({shape.packed_bytes()}).front() == shape.packed_bytes();
  };
  std::vector<FrameShape> shapes = {{PixelFormat::nv12, 1920, 1080},
                                    {PixelFormat::nv12, 3840, 2160}};
  std::erase_if(shapes, std::not_fn(fits));
  if (shapes.empty()) shapes = {{PixelFormat::nv12, 64, 32}};
  for (const FrameShape& shape : shapes) {
    suite.add(fmt::format("frames/nv12/{}x{}", shape.width_pixels, shape.height_pixels),
              [=, &workbench] { return compare_frames(workbench, shape); });
  }
}

const Family kFrames(add_frames);

}  // namespace
}  // namespace clferry::bench
