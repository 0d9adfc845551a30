// Frames and their pipelines.

#include "fixture.hpp"

namespace clferry::test {
namespace {

using CFrameTest = CTest;
using CFrame = Owned<clferry_frame, clferry_frame_release>;

constexpr clferry_frame_shape kSmallFrame = {sizeof(clferry_frame_shape), CLFERRY_PIXEL_FORMAT_NV12,
                                             4, 2};

/// The planes of a packed `kSmallFrame`, which has 8 bytes of Y and 4 of U and V.
template <class Surface>
std::array<Surface, 2> planes_in(Bytes& bytes) {
  return {{{sizeof(Surface), bytes.data(), 4, 0}, {sizeof(Surface), &bytes[8], 4, 0}}};
}

TEST_F(CFrameTest, AFrameOverAnothersPlanesHoldsWhatWasUploadedToThem) {
  CFrame frame, same;
  ASSERT_OK(
      clferry_frame_allocate(c_engine, &kSmallFrame, CLFERRY_FRAME_STORAGE_BUFFERS, frame.out()));
  std::size_t count = 0;
  ASSERT_OK(clferry_frame_get_plane_count(frame, &count));
  std::vector<clferry_foreign_plane> foreign;
  auto plane = sized<clferry_plane>();
  for (std::size_t index = 0; index < count; ++index) {
    ASSERT_OK(clferry_frame_get_plane(frame, index, &plane));
    foreign.push_back({sizeof(clferry_foreign_plane), plane.native, plane.row_pitch_bytes, 0});
  }
  EXPECT_EQ(
      (std::array{plane.width_pixels, plane.height_pixels, plane.channels, plane.sample_bytes}),
      (std::array<std::size_t, 4>{2, 1, 2, 1}));
  auto shape = sized<clferry_frame_shape>();
  ASSERT_OK(clferry_frame_get_shape(frame, &shape));
  ASSERT_OK(clferry_frame_wrap(c_engine, &shape, count, foreign.data(), same.out()));

  auto source = pattern<Bytes>(12);
  Bytes back(12);
  const auto from = planes_in<clferry_const_host_surface>(source);
  ASSERT_OK(clferry_frame_upload(frame, 2, from.data(), 0, nullptr, nullptr));
  ASSERT_OK(clferry_frame_download(same, 2, planes_in<clferry_host_surface>(back).data(), 0,
                                   nullptr, nullptr));
  EXPECT_EQ(back, source);
  EXPECT_TRUE(refuses(clferry_frame_upload(frame, 1, from.data(), 0, nullptr, nullptr),
                      "has 1 planes, but a frame of NV12 has 2"));

  std::int32_t supported = -1;
  ASSERT_OK(clferry_frame_supports_images(c_engine, CLFERRY_PIXEL_FORMAT_P010, &supported));
  EXPECT_EQ(supported, Frame::supports_images(engine, PixelFormat::p010));
}

TEST_F(CFrameTest, APipelineSendsEachFrameThroughTheKernels) {
  struct State {
    const clferry_kernel* kernel;
    std::size_t frames;
  } state = {c_triple, 0};
  // Each row of these planes is one word, and the rows are a multiple of a word apart.
  const auto compute = [](void* data, const clferry_frame_step* step) -> clferry_status {
    State& own = *static_cast<State*>(data);
    EXPECT_EQ(step->index, own.frames++);
    EXPECT_TRUE(refuses(clferry_frame_step_watch(step, nullptr), "cl_event is null"));
    for (std::size_t index = 0; index < 2; ++index) {
      auto in = sized<clferry_plane>(), out = in;
      EXPECT_OK(clferry_frame_get_plane(step->input, index, &in));
      EXPECT_OK(clferry_frame_get_plane(step->output, index, &out));
      const clferry_ndrange range = {
          sizeof(range), 1, {(in.height_pixels - 1) * in.row_pitch_bytes / 4 + 1}, {}};
      const std::array arguments = {clferry_value_argument(&in.native, sizeof(cl_mem)),
                                    clferry_value_argument(&out.native, sizeof(cl_mem))};
      EXPECT_OK(clferry_frame_step_launch(step, own.kernel, &range, 2, arguments.data()));
    }
    return CLFERRY_SUCCESS;
  };
  const clferry_frame_pipeline_spec spec = {sizeof(spec), &kSmallFrame, nullptr, 0, 2};
  Owned<clferry_frame_pipeline, clferry_frame_pipeline_release> pipeline;
  ASSERT_OK(clferry_frame_pipeline_create(c_engine, &spec, compute, &state, pipeline.out()));
  std::size_t depth = 0;
  ASSERT_OK(clferry_frame_pipeline_get_depth(pipeline, &depth));
  EXPECT_EQ(depth, 2U);
  for (std::uint8_t seed = 1; seed <= 3; ++seed) {
    Bytes source = {seed, 0, 0, 0, 10, 0, 0, 0, 20, 0, 0, 0}, back(12);
    ASSERT_OK(clferry_frame_pipeline_submit(
        pipeline, 2, planes_in<clferry_host_surface>(back).data(), 2,
        planes_in<clferry_const_host_surface>(source).data(), 0, nullptr, nullptr));
    EXPECT_EQ(back,
              (Bytes{static_cast<std::uint8_t>(3 * seed + 1), 0, 0, 0, 31, 0, 0, 0, 61, 0, 0, 0}));
  }
}

}  // namespace
}  // namespace clferry::test
