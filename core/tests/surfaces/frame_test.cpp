#include "boxes.hpp"

#include <array>

namespace clferry::test {
namespace {

constexpr std::array kPixelFormats = {PixelFormat::nv12, PixelFormat::p010, PixelFormat::yuv420p};

/// A frame as a decoder has it: each plane in memory of its own, with padding after its rows.
struct PaddedFrame {
  PaddedFrame(const FrameShape& shape, std::size_t seed, bool bottom_up) : view{shape} {
    for (std::size_t index = 0; index < shape.plane_count(); ++index) {
      const Extent extent = shape.plane(index).extent();
      const auto pitch = static_cast<std::ptrdiff_t>(extent.row_bytes + seed);
      placings.push_back({3, bottom_up ? -pitch : pitch});
      planes.push_back(noise(placings.back().bytes(extent), seed + 10 * index));
      view.planes[index] = placings.back().in(planes.back().data(), extent);
    }
  }

  std::vector<Placing> placings;
  std::vector<Bytes> planes;
  HostFrame view;
};

class Frames : public EngineTest {
 protected:
  void check_round_trip(const Frame& frame, bool bottom_up) {
    const FrameShape shape = frame.shape();
    SCOPED_TRACE(::testing::Message() << to_string(shape.format) << " " << shape.width_pixels
                                      << " x " << shape.height_pixels);
    const PaddedFrame source(shape, 1, bottom_up);
    const PaddedFrame destination(shape, 2, false);
    const std::vector<Bytes> before = destination.planes;
    const Event sent = frame.upload(source.view);
    frame.download(destination.view, {sent}).wait();
    for (std::size_t index = 0; index < shape.plane_count(); ++index) {
      const Extent extent = shape.plane(index).extent();
      EXPECT_TRUE(same_bytes(destination.planes[index],
                             with_box(before[index], destination.placings[index],
                                      source.planes[index], source.placings[index], extent)));
    }
  }

  template <class T>
  static T property_of(cl_mem memory, cl_mem_info name) {
    T value{};
    EXPECT_EQ(clGetMemObjectInfo(memory, name, sizeof(value), &value, nullptr), CL_SUCCESS);
    return value;
  }

  PlainQueue plain{engine};
};

TEST(FrameShapes, ChromaIsHalfTheSizeRoundedUp) {
  const auto sizes = [](const PlaneShape& plane) {
    return std::array{plane.width_pixels, plane.height_pixels, plane.extent().row_bytes};
  };
  using ::testing::ElementsAre;
  EXPECT_THAT(sizes(FrameShape{PixelFormat::nv12, 5, 3}.plane(0)), ElementsAre(5, 3, 5));
  EXPECT_THAT(sizes(FrameShape{PixelFormat::nv12, 5, 3}.plane(1)), ElementsAre(3, 2, 6));
  EXPECT_THAT(sizes(FrameShape{PixelFormat::p010, 5, 3}.plane(1)), ElementsAre(3, 2, 12));
  EXPECT_THAT(sizes(FrameShape{PixelFormat::yuv420p, 5, 3}.plane(2)), ElementsAre(3, 2, 3));
  EXPECT_EQ((FrameShape{PixelFormat::nv12, 3840, 2160}.packed_bytes()), 12'441'600);
  EXPECT_EQ((FrameShape{PixelFormat::yuv420p, 5, 3}.packed_bytes()), 27);
}

TEST(FrameShapes, APackedFrameIsPlaneAfterPlane) {
  const FrameShape shape{PixelFormat::yuv420p, 5, 3};
  const Bytes bytes(27);
  const ConstHostFrame frame = packed_frame(shape, bytes);
  EXPECT_EQ(frame.planes[1].first_row, &bytes[15]);
  EXPECT_EQ(frame.planes[2].first_row, &bytes[21]);
  EXPECT_EQ(frame.planes[2].row_pitch_bytes, 3);
  EXPECT_TRUE(rejects("5 x 3 YUV420P has 27 bytes but the range has 26",
                      [&] { return packed_frame(shape, std::span(bytes).first(26)); }));
}

TEST_F(Frames, EveryFormatMakesTheRoundTripAtAnySize) {
  for (const PixelFormat format : kPixelFormats) {
    for (const auto& [width, height] :
         {std::pair<std::size_t, std::size_t>{1, 1}, {2, 2}, {37, 21}, {1281, 721}}) {
      check_round_trip(Frame::allocate(engine, {format, width, height}), width == 37);
    }
  }
}

TEST_F(Frames, PlanesAreSubBuffersOfOneAllocationThatTheyKeepAlive) {
  const FrameShape shape{PixelFormat::nv12, 37, 21};
  const Bytes source = noise(shape.packed_bytes(), 1);
  Plane chroma;
  {
    const Engine passing = engine_with({});
    const Frame frame = Frame::allocate(passing, shape);
    frame.upload(packed_frame(shape, source)).wait();
    chroma = frame.plane(1);
    const auto parent = property_of<cl_mem>(chroma.native(), CL_MEM_ASSOCIATED_MEMOBJECT);
    EXPECT_NE(parent, nullptr);
    EXPECT_EQ(property_of<cl_mem>(frame.plane(0).native(), CL_MEM_ASSOCIATED_MEMOBJECT), parent);
  }
  EXPECT_FALSE(chroma.is_image());
  ASSERT_EQ(chroma.row_pitch_bytes(), 64);
  const Extent extent{38, 11};
  const Bytes found = plain.read(chroma.native(), 64 * 11);
  EXPECT_TRUE(same_bytes(found, with_box(found, {0, 64}, source, {37 * 21, 38}, extent)));

  Bytes packed(38 * 11);
  engine.download_rect({packed.data(), 38}, chroma.surface(), chroma.shape().extent()).wait();
  EXPECT_TRUE(same_bytes(packed, Bytes(source.begin() + 37 * 21, source.end())));
}

TEST_F(Frames, PlanesAreImagesWhereTheDeviceHasThemAndElsewhereItSaysSo) {
  for (const PixelFormat format : kPixelFormats) {
    const auto allocate = [&] {
      return Frame::allocate(engine, {format, 1281, 721}, FrameStorage::images);
    };
    if (!Frame::supports_images(engine, format)) {
      EXPECT_TRUE(rejects("use FrameStorage::buffers", allocate));
      continue;
    }
    const Frame frame = allocate();
    const Image chroma = engine.wrap_image(frame.plane(1).native());
    EXPECT_TRUE(frame.plane(1).is_image());
    EXPECT_EQ(chroma.shape().format.image_channel_order,
              format == PixelFormat::yuv420p ? CL_R : CL_RG);
    EXPECT_EQ(chroma.shape().width_pixels, 641);
    check_round_trip(frame, false);

    // A decoder's images are often larger than the picture.
    std::vector<ForeignPlane> planes;
    while (planes.size() < frame.shape().plane_count()) {
      planes.push_back({frame.plane(planes.size()).native()});
    }
    check_round_trip(Frame::wrap(engine, {format, 1279, 700}, planes), true);
    EXPECT_TRUE(rejects("the plane needs 1282 x 721", [&] {
      return Frame::wrap(engine, {format, 1282, 721}, planes);
    }));
  }
}

TEST_F(Frames, ForeignPlanesMayBeBuffersOfTheirOwnOrShareOne) {
  const FrameShape shape{PixelFormat::nv12, 99, 31};
  const Bytes source = noise(shape.packed_bytes(), 1);
  const Bytes before = noise(8192 + 15 * 101 + 100, 2);
  const auto with_luma = [&](const Bytes& bytes) {
    return with_box(bytes, {0, 101}, source, {0, 99}, {99, 31});
  };
  const auto with_chroma = [&](const Bytes& bytes, std::size_t offset) {
    return with_box(bytes, {offset, 101}, source, {99 * 31, 100}, {100, 16});
  };
  const ForeignBuffer luma(engine, before);
  const ForeignBuffer chroma(engine, before);
  const ForeignBuffer both(engine, before);

  Frame::wrap(engine, shape, {{luma.get(), 101}, {chroma.get(), 101}})
      .upload(packed_frame(shape, source))
      .wait();
  EXPECT_TRUE(same_bytes(plain.read(luma.get(), before.size()), with_luma(before)));
  EXPECT_TRUE(same_bytes(plain.read(chroma.get(), before.size()), with_chroma(before, 0)));

  Frame::wrap(engine, shape, {{both.get(), 101}, {both.get(), 101, 8192}})
      .upload(packed_frame(shape, source))
      .wait();
  EXPECT_TRUE(
      same_bytes(plain.read(both.get(), before.size()), with_chroma(with_luma(before), 8192)));
}

TEST_F(Frames, ForeignPlanesThatCannotWorkAreRefusedWithTheReason) {
  const ForeignBuffer foreign(engine, Bytes(20'000));
  cl_mem memory = foreign.get();
  const auto refuses = [&](const char* text, const std::vector<ForeignPlane>& planes) {
    return rejects(text, [&] { return Frame::wrap(engine, {PixelFormat::p010, 64, 64}, planes); });
  };
  EXPECT_TRUE(refuses("P010 has 2 planes, not 1", {{memory, 128}}));
  EXPECT_TRUE(refuses("plane 1 of 64 x 64 P010: the cl_mem is null", {{memory, 128}, {}}));
  EXPECT_TRUE(refuses("pitches are in bytes, not pixels", {{memory, 64}, {memory, 64, 8192}}));
  EXPECT_TRUE(refuses("no whole number of 2-byte samples", {{memory, 129}, {memory, 128, 8192}}));
  EXPECT_TRUE(refuses("offset 8194 is no multiple of", {{memory, 128}, {memory, 128, 8194}}));
  EXPECT_TRUE(refuses("overlaps plane 0", {{memory, 128}, {memory, 128, 4096}}));
  EXPECT_TRUE(refuses("spans 4096 bytes from offset 16384, but the buffer has 20000",
                      {{memory, 128}, {memory, 128, 16'384}}));
  if (!engine.info().has_images) return;
  const Image rgba = engine.allocate_image({{CL_RGBA, CL_UNORM_INT8}, 32, 32});
  EXPECT_TRUE(
      refuses("the plane needs CL_RG with CL_UNORM_INT16", {{memory, 128}, {rgba.native()}}));
}

TEST_F(Frames, ABadCopyIsRefusedBeforeAnyPlaneMoves) {
  const FrameShape shape{PixelFormat::yuv420p, 16, 8};
  const Frame frame = Frame::allocate(engine, shape);
  const Bytes before = noise(shape.packed_bytes(), 1);
  frame.upload(packed_frame(shape, before)).wait();

  Bytes host(2 * before.size());
  HostFrame wrong = packed_frame(shape, host);
  wrong.planes[2] = {};
  EXPECT_TRUE(
      rejects("plane 2: upload: the source is a null", [&] { return frame.upload(wrong); }));
  wrong.planes[2] = wrong.planes[1];
  EXPECT_TRUE(
      rejects("planes 1 and 2 of the destination overlap", [&] { return frame.download(wrong); }));
  EXPECT_TRUE(rejects("host's frame is 16 x 8 NV12 but the device's is 16 x 8 YUV420P", [&] {
    return frame.upload(packed_frame({PixelFormat::nv12, 16, 8}, host));
  }));
  EXPECT_TRUE(same_bytes(host, Bytes(host.size())));
  frame.download(packed_frame(shape, host)).wait();
  EXPECT_TRUE(same_bytes(std::span(host).first(before.size()), before));

  EXPECT_TRUE(rejects("no plane 3", [&] { return frame.plane(3); }));
  EXPECT_TRUE(rejects("Frame is empty", [&] { return Frame().upload(wrong); }));
  EXPECT_TRUE(rejects("no frame of 0 x 8", [&] {
    return Frame::allocate(engine, {PixelFormat::nv12, 0, 8});
  }));
  EXPECT_TRUE(rejects("each side must be", [&] {
    return Frame::allocate(engine, {PixelFormat::nv12, SIZE_MAX, 8});
  }));
  EXPECT_TRUE(rejects("7 is not a PixelFormat", [&] {
    return Frame::allocate(engine, {static_cast<PixelFormat>(7), 8, 8});
  }));
  // A 32-bit program cannot even count its bytes.
  const auto code =
      sizeof(std::size_t) > 4 ? ErrorCode::out_of_memory : ErrorCode::invalid_argument;
  EXPECT_TRUE(throws(code, "a frame of 16777216 x 16777216 NV12", [&] {
    return Frame::allocate(engine, {PixelFormat::nv12, 1 << 24, 1 << 24});
  }));
}

TEST_F(Frames, ACopyWaitsForItsListAndFailsWithIt) {
  const FrameShape shape{PixelFormat::nv12, 16, 8};
  const Frame frame = Frame::allocate(engine, shape);
  const Bytes source = noise(shape.packed_bytes(), 1);
  frame.upload(packed_frame(shape, source)).wait();
  Bytes host(source.size());
  Gate gate(engine);
  const Event fetched = frame.download(packed_frame(shape, host), {gate.event()});
  EXPECT_FALSE(fetched.wait_for(std::chrono::milliseconds(20)));
  gate.open(CL_OUT_OF_RESOURCES);
  EXPECT_TRUE(throws(ErrorCode::driver, "waited for failed", [&] { fetched.wait(); }));
  EXPECT_TRUE(same_bytes(host, Bytes(host.size())));
}

}  // namespace
}  // namespace clferry::test
