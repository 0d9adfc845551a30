#include "boxes.hpp"

namespace clferry::test {
namespace {

constexpr cl_image_format kRgba8 = {CL_RGBA, CL_UNSIGNED_INT8};
constexpr cl_image_format kRgba32 = {CL_RGBA, CL_UNSIGNED_INT32};

class Images : public EngineTest {
 protected:
  void SetUp() override {
    if (!engine.info().has_images) GTEST_SKIP() << "the device has no images";
  }

  /// A box of an image as the model sees the image's packed contents.
  static Placing placing_of(const ImageSurface& box) {
    const ImageShape shape = box.image.shape();
    const std::size_t row = shape.width_pixels * box.image.pixel_bytes();
    const std::size_t slice = row * shape.height_pixels;
    return {box.x_pixels * box.image.pixel_bytes() + box.y_pixels * row + box.z_pixels * slice,
            static_cast<std::ptrdiff_t>(row), static_cast<std::ptrdiff_t>(slice)};
  }

  Bytes refill(const Image& image, std::size_t seed) {
    const ImageShape shape = image.shape();
    const Extent whole{shape.width_pixels * image.pixel_bytes(), shape.height_pixels,
                       shape.depth_pixels};
    const Placing packed = placing_of({image});
    Bytes values = noise(packed.bytes(whole), seed);
    engine.upload_rect(ImageSurface{image}, packed.in(values.data(), whole), whole).wait();
    return values;
  }

  /// Copies a box to and from the host and, where its pitches ascend, a buffer.
  void check_box(const ImageSurface& box, const Extent& extent, const Placing& other) {
    SCOPED_TRACE(::testing::Message() << extent.row_bytes << " x " << extent.rows << " x "
                                      << extent.slices << ", " << other);
    const Bytes image_before = refill(box.image, 1);
    const Bytes other_before = noise(other.bytes(extent), 2);
    const Bytes read = with_box(other_before, other, image_before, placing_of(box), extent);
    const Bytes written = with_box(image_before, placing_of(box), other_before, other, extent);

    Bytes host = other_before;
    engine.download_rect(other.in(host.data(), extent), box, extent).wait();
    EXPECT_TRUE(same_bytes(host, read));
    host = other_before;
    engine.upload_rect(box, other.in(host.data(), extent), extent).wait();
    EXPECT_TRUE(same_bytes(plain.read(box.image), written));
    if (other.row < 0) return;

    refill(box.image, 1);
    const Buffer buffer = filled(other_before);
    engine.copy_rect(other.in(buffer), box, extent).wait();
    EXPECT_TRUE(same_bytes(contents<Bytes>(buffer), read));
    engine.copy_rect(box, other.in(filled(other_before)), extent).wait();
    EXPECT_TRUE(same_bytes(plain.read(box.image), written));
  }

  PlainQueue plain{engine};
};

TEST_F(Images, SubRectanglesGoToAndFromHostMemoryAndBuffers) {
  const Image image = engine.allocate_image({kRgba8, 1042, 700});
  check_box({image}, {1042 * 4, 700}, {0, 1042 * 4});
  check_box({image, 5, 3}, {1000 * 4, 690}, {0, 4096});
  check_box({image, 1041, 0}, {4, 700}, {8, 12});
  check_box({image, 1000, 697}, {42 * 4, 3}, {0, 256});
  check_box({image, 1, 1}, {500 * 4, 400}, {0, -2004});
}

TEST_F(Images, PitchesAndOffsetsNeedNotBeWholePixels) {
  const Image image = engine.allocate_image({kRgba32, 90, 60});
  check_box({image, 2, 1}, {80 * 16, 50}, {0, 80 * 16 + 4});
  check_box({image, 2, 1}, {80 * 16, 2}, {0, 80 * 16 + 1});
  check_box({image, 2, 1}, {80 * 16, 50}, {3, 80 * 16});
  check_box({image, 2, 1}, {80 * 16, 1}, {3});
}

TEST_F(Images, OddAndNegativePitchesWorkWithNoPinnedMemoryToRepackThemIn) {
  engine = engine_with({.pinned_limit_bytes = 0});
  const Image image = engine.allocate_image({kRgba32, 90, 60});
  check_box({image, 2, 1}, {80 * 16, 50}, {0, 80 * 16 + 4});
  check_box({image, 2, 1}, {80 * 16, 50}, {0, -80 * 16});
}

TEST_F(Images, BoxesGoToAndFromThreeDimensionalImages) {
  const Image image = engine.allocate_image({kRgba8, 70, 50, 30});
  check_box({image}, {70 * 4, 50, 30}, {0, 280, 280 * 50});
  check_box({image, 3, 2, 1}, {61 * 4, 47, 28}, {4, 256, 256 * 48});
  check_box({image, 3, 2, 1}, {61 * 4, 47, 28}, {0, 244, 244 * 47 + 6});
  check_box({image, 0, 49, 0}, {70 * 4, 1, 30}, {0, 0, 301});
}

TEST_F(Images, OneImageIsCopiedToAnotherOrToItself) {
  const Image first = engine.allocate_image({kRgba8, 100, 80});
  const Image second = engine.wrap_image(engine.allocate_image({kRgba8, 64, 64}).native());
  const Bytes first_before = refill(first, 1);
  const Bytes second_before = refill(second, 2);
  const Extent extent{40 * 4, 30};
  const ImageSurface from{first, 1, 2};
  const ImageSurface beside{first, 41, 2};
  const ImageSurface to{second, 24, 34};

  engine.copy_rect(to, from, extent).wait();
  EXPECT_TRUE(same_bytes(plain.read(second), with_box(second_before, placing_of(to), first_before,
                                                      placing_of(from), extent)));
  engine.copy_rect(beside, from, extent).wait();
  EXPECT_TRUE(same_bytes(plain.read(first), with_box(first_before, placing_of(beside), first_before,
                                                     placing_of(from), extent)));
  EXPECT_TRUE(rejects("overlap", [&] {
    return engine.copy_rect(ImageSurface{first, 40, 31}, from, extent);
  }));
}

TEST_F(Images, WhatCannotWorkIsRefusedWithTheReason) {
  EXPECT_TRUE(rejects("width is 0 pixels", [&] { return engine.allocate_image({kRgba8, 0, 4}); }));
  EXPECT_TRUE(rejects("height is 16777216 pixels", [&] {
    return engine.allocate_image({kRgba8, 4, 1 << 24});
  }));
  EXPECT_TRUE(rejects("no images of CL_RGB with CL_FLOAT", [&] {
    return engine.allocate_image({{CL_RGB, CL_FLOAT}, 4, 4});
  }));
  EXPECT_TRUE(rejects("buffers go to wrap",
                      [&] { return engine.wrap_image(engine.allocate(64).native()); }));

  const Image image = engine.allocate_image({kRgba8, 16, 8});
  const Bytes host(1024);
  EXPECT_TRUE(rejects("no whole number of the destination's 4-byte pixels", [&] {
    return engine.upload_rect(ImageSurface{image}, {host.data(), 64}, {15, 8});
  }));
  EXPECT_TRUE(rejects("16 x 8 x 1 pixels at (1, 0, 0) do not fit", [&] {
    return engine.upload_rect(ImageSurface{image, 1}, {host.data(), 64}, {64, 8});
  }));
  EXPECT_TRUE(rejects("empty Image",
                      [&] { return engine.upload_rect(ImageSurface{}, {host.data()}, {4}); }));
  EXPECT_TRUE(rejects("formats differ", [&] {
    return engine.copy_rect(ImageSurface{engine.allocate_image({kRgba32, 16, 8})},
                            ImageSurface{image}, {16});
  }));
}

}  // namespace
}  // namespace clferry::test
