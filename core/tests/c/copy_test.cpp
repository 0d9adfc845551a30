// Memory, and each kind of copy, with every offset and pitch different from the others.

#include "fixture.hpp"
#include "temporary_file.hpp"

namespace clferry::test {
namespace {

using CCopyTest = CTest;

TEST_F(CCopyTest, EachOffsetBelongsToTheBufferBeforeIt) {
  const CBuffer first = c_filled(Bytes(8)), second = c_filled(Bytes(8));
  const Bytes source = {1, 2, 3, 4};
  const std::uint8_t nine = 9;
  Bytes back(3);
  ASSERT_OK(clferry_upload(c_engine, first, 1, source.data(), 4, 0, nullptr, nullptr));
  ASSERT_OK(clferry_copy(c_engine, second, 4, first, 2, 3, 0, nullptr, nullptr));
  ASSERT_OK(clferry_fill(c_engine, second, 1, 2, &nine, 1, 0, nullptr, nullptr));
  ASSERT_OK(clferry_download(c_engine, back.data(), second, 5, 3, 0, nullptr, nullptr));
  EXPECT_EQ(c_contents<Bytes>(first), (Bytes{0, 1, 2, 3, 4, 0, 0, 0}));
  EXPECT_EQ(c_contents<Bytes>(second), (Bytes{0, 9, 9, 0, 2, 3, 4, 0}));
  EXPECT_EQ(back, (Bytes{3, 4, 0}));
}

TEST_F(CCopyTest, ABadCopyChangesNothingAndMakesNoEvent) {
  const CBuffer buffer = c_filled(Bytes(8));
  const Bytes source(16, 1);
  CEvent event;
  EXPECT_TRUE(
      refuses(clferry_upload(c_engine, buffer, 4, source.data(), 5, 0, nullptr, event.out()),
              "5 bytes at offset 4 do not fit in 8"));
  EXPECT_TRUE(refuses(clferry_upload(c_engine, buffer, 0, nullptr, 4, 0, nullptr, event.out()),
                      "`source` is null"));
  EXPECT_TRUE(
      refuses(clferry_upload(c_engine, buffer, 0, source.data(), 4, 1, nullptr, event.out()),
              "`after` is null"));
  EXPECT_TRUE(
      refuses(clferry_upload(c_engine, buffer, 0, source.data(), 4, 1, event.out(), nullptr),
              "`after[0]` is null"));
  EXPECT_EQ(event, nullptr);
  EXPECT_OK(clferry_upload(c_engine, buffer, 8, nullptr, 0, 0, nullptr, nullptr));
  EXPECT_EQ(c_contents<Bytes>(buffer), Bytes(8));
}

TEST_F(CCopyTest, ABatchMovesItsPiecesOrNamesTheBadOne) {
  const CBuffer first = c_filled(Bytes(4)), second = c_filled(Bytes(4));
  const Bytes source = {1, 2, 3};
  Bytes back(4);
  std::array<clferry_upload_piece, 2> up = {
      {{sizeof up[0], first, 1, source.data(), 2}, {sizeof up[0], second, 4, &source[2], 1}}};
  const auto upload = [&] {
    return clferry_upload_batch(c_engine, 2, up.data(), 0, nullptr, nullptr);
  };
  EXPECT_TRUE(refuses(upload(), "piece 1: slice: 1 bytes at offset 4 do not fit"));
  up[1].destination = nullptr;
  EXPECT_TRUE(refuses(upload(), "piece 1: `destination` is null"));
  EXPECT_EQ(c_contents<Bytes>(first), Bytes(4));
  up[1].destination = second;
  up[1].offset_bytes = 3;
  ASSERT_OK(upload());
  EXPECT_EQ(c_contents<Bytes>(first), (Bytes{0, 1, 2, 0}));
  const std::array<clferry_download_piece, 2> down = {
      {{sizeof down[0], &back[3], first, 2, 1}, {sizeof down[0], back.data(), second, 2, 2}}};
  ASSERT_OK(clferry_download_batch(c_engine, 2, down.data(), 0, nullptr, nullptr));
  EXPECT_EQ(back, (Bytes{0, 3, 0, 2}));
  EXPECT_OK(clferry_download_batch(c_engine, 0, nullptr, 0, nullptr, nullptr));
}

TEST_F(CCopyTest, AFileHasAnOffsetOfItsOwnAndANameInUtf8) {
  const TemporaryFile file;
  const std::string path = file.utf8();
  const CBuffer buffer = c_filled(Bytes{1, 2, 3, 4, 5});
  const auto upload = [&](const char* name) {
    return clferry_upload_file(c_engine, buffer, 0, name, 3, 2, 0, nullptr, nullptr);
  };
  EXPECT_TRUE(fails(upload(path.c_str()), CLFERRY_ERROR_FILE, path));
  EXPECT_TRUE(refuses(upload(nullptr), "`source` is null"));
  ASSERT_OK(clferry_download_file(c_engine, path.c_str(), 2, buffer, 1, 3, 0, nullptr, nullptr));
  EXPECT_EQ(file.read<Bytes>(), (Bytes{0, 0, 2, 3, 4}));
  ASSERT_OK(upload(path.c_str()));
  EXPECT_EQ(c_contents<Bytes>(buffer), (Bytes{3, 4, 3, 4, 5}));
}

TEST_F(CCopyTest, APeerCopyReachesAnotherEnginesBuffer) {
  CEngine other;
  CBuffer there;
  const CBuffer here = c_filled(Bytes{1, 2, 3, 4, 5});
  ASSERT_OK(clferry_engine_open(nullptr, nullptr, other.out()));
  ASSERT_OK(clferry_allocate(other, 8, CLFERRY_PLACEMENT_DEVICE, there.out()));
  ASSERT_OK(clferry_copy_peer(c_engine, there, 4, here, 2, 3, 0, nullptr, nullptr));
  ASSERT_OK(clferry_copy_peer(c_engine, here, 0, there, 5, 2, 0, nullptr, nullptr));
  EXPECT_EQ(c_contents<Bytes>(here), (Bytes{4, 5, 3, 4, 5}));
}

TEST_F(CCopyTest, PinnedMemoryTakesThePinnedPath) {
  using Pinned = Owned<clferry_pinned_memory, clferry_pinned_memory_release>;
  Words own = pattern(kMiB);
  const Words constant = pattern(kMiB, 2);
  Pinned block, in_place, read_only;
  ASSERT_OK(clferry_allocate_pinned(c_engine, 4 * kMiB, block.out()));
  ASSERT_OK(clferry_pin(c_engine, own.data(), 4 * kMiB, in_place.out()));
  ASSERT_OK(clferry_pin_const(c_engine, constant.data(), 4 * kMiB, read_only.out()));
  CBuffer buffer;
  ASSERT_OK(clferry_allocate(c_engine, 4 * kMiB, CLFERRY_PLACEMENT_DEVICE, buffer.out()));
  for (const Pinned* memory : {&block, &in_place, &read_only}) {
    void* data = nullptr;
    std::int32_t is_pinned = 0;
    ASSERT_OK(clferry_pinned_memory_get_data(*memory, &data));
    ASSERT_OK(clferry_pinned_memory_is_pinned(*memory, &is_pinned));
    if (memory == &block) {
      EXPECT_TRUE(is_pinned);
      std::memset(data, 7, 4 * kMiB);
    }
    CEvent sent;
    ASSERT_OK(clferry_upload(c_engine, buffer, 0, data, 4 * kMiB, 0, nullptr, sent.out()));
    ASSERT_OK(clferry_event_wait(sent));
    clferry_path path = CLFERRY_PATH_NONE;
    const char* reason = nullptr;
    ASSERT_OK(clferry_event_get_route(sent, &path, &reason));
    EXPECT_EQ(path == CLFERRY_PATH_PINNED, is_pinned != 0) << reason;
    EXPECT_STRNE(reason, "");
  }
  EXPECT_EQ(c_contents(buffer), constant);
}

TEST_F(CCopyTest, WhatIsWrittenThroughAMappingArrivesWhenItIsReleased) {
  CBuffer buffer;
  ASSERT_OK(clferry_allocate(c_engine, 4, CLFERRY_PLACEMENT_HOST, buffer.out()));
  std::size_t size = 0;
  clferry_placement placement = CLFERRY_PLACEMENT_DEVICE;
  ASSERT_OK(clferry_buffer_get_size(buffer, &size));
  ASSERT_OK(clferry_buffer_get_placement(buffer, &placement));
  EXPECT_EQ(size, 4U);
  EXPECT_EQ(placement, CLFERRY_PLACEMENT_HOST);
  Bytes host = {1, 2, 3, 4};
  ASSERT_OK(clferry_upload(c_engine, buffer, 0, host.data(), 4, 0, nullptr, nullptr));
  Owned<clferry_mapping, clferry_mapping_release> mapping;
  ASSERT_OK(clferry_buffer_map(buffer, 2, 1, CLFERRY_MAP_ACCESS_READ_WRITE, mapping.out()));
  void* data = nullptr;
  ASSERT_OK(clferry_mapping_get_data(mapping, &data));
  *static_cast<std::uint8_t*>(data) += 10;
  EXPECT_TRUE(refuses(clferry_download(c_engine, host.data(), buffer, 0, 4, 0, nullptr, nullptr),
                      "mapped"));
  mapping.reset();
  EXPECT_EQ(c_contents<Bytes>(buffer), (Bytes{1, 2, 13, 4}));
}

TEST_F(CCopyTest, ABoxGoesThroughEveryPitchedCopy) {
  // Two slices of two rows of one byte: 1, 2, 3, 4.
  const Bytes source = {1, 0, 2, 0, 0, 3, 0, 4};
  const CBuffer first = c_filled(Bytes(12)), second = c_filled(Bytes(6));
  const clferry_const_host_surface from = {sizeof(from), source.data(), 2, 5};
  const clferry_device_surface wide = {sizeof(wide), first, 1, 3, 6, nullptr, 0, 0, 0};
  const clferry_device_surface packed = {sizeof(packed), second, 2, 1, 2, nullptr, 0, 0, 0};
  Bytes back(4), copied(4);
  const clferry_host_surface bottom_up = {sizeof(bottom_up), &back[1], -1, 2};
  const clferry_host_surface to = {sizeof(to), copied.data(), 1, 2};
  ASSERT_OK(clferry_upload_rect(c_engine, &wide, &from, 1, 2, 2, 0, nullptr, nullptr));
  ASSERT_OK(clferry_copy_rect(c_engine, &packed, &wide, 1, 2, 2, 0, nullptr, nullptr));
  ASSERT_OK(clferry_download_rect(c_engine, &bottom_up, &packed, 1, 2, 2, 0, nullptr, nullptr));
  ASSERT_OK(clferry_copy_host_rect(c_engine, &to, &from, 1, 2, 2, 0, nullptr, nullptr));
  EXPECT_EQ(c_contents<Bytes>(first), (Bytes{0, 1, 0, 0, 2, 0, 0, 3, 0, 0, 4, 0}));
  EXPECT_EQ(c_contents<Bytes>(second), (Bytes{0, 0, 1, 2, 3, 4}));
  EXPECT_EQ(back, (Bytes{2, 1, 4, 3}));
  EXPECT_EQ(copied, (Bytes{1, 2, 3, 4}));

  clferry_device_surface wrong = wide;
  wrong.y_pixels = 1;
  EXPECT_TRUE(refuses(clferry_upload_rect(c_engine, &wrong, &from, 1, 1, 1, 0, nullptr, nullptr),
                      "both a buffer and an image"));
  wrong = sized<clferry_device_surface>();
  EXPECT_TRUE(refuses(clferry_upload_rect(c_engine, &wrong, &from, 1, 1, 1, 0, nullptr, nullptr),
                      "neither"));
}

TEST_F(CCopyTest, APixelLandsAtItsPlaceInAnImage) {
  if (!engine.info().has_images) GTEST_SKIP() << "The device has no images.";
  using CImage = Owned<clferry_image, clferry_image_release>;
  clferry_image_shape shape = {sizeof(shape), {CL_RGBA, CL_UNSIGNED_INT8}, 3, 2, 0};
  CImage image, same;
  ASSERT_OK(clferry_allocate_image(c_engine, &shape, image.out()));
  cl_mem native = nullptr;
  ASSERT_OK(clferry_image_get_native(image, &native));
  ASSERT_OK(clferry_wrap_image(c_engine, native, same.out()));
  shape = sized<clferry_image_shape>();
  std::size_t pixel_bytes = 0;
  ASSERT_OK(clferry_image_get_shape(same, &shape));
  ASSERT_OK(clferry_image_get_pixel_bytes(same, &pixel_bytes));
  EXPECT_EQ((std::array{shape.width_pixels, shape.height_pixels, shape.depth_pixels, pixel_bytes}),
            (std::array<std::size_t, 4>{3, 2, 1, 4}));

  const Words source = {1, 2, 3, 4, 5, 6};
  const clferry_const_host_surface from = {sizeof(from), source.data(), 12, 0};
  const clferry_device_surface whole = {sizeof(whole), nullptr, 0, 0, 0, image, 0, 0, 0};
  const clferry_device_surface pixel = {sizeof(pixel), nullptr, 0, 0, 0, same, 2, 1, 0};
  std::uint32_t back = 0;
  const clferry_host_surface to = {sizeof(to), &back, 0, 0};
  ASSERT_OK(clferry_upload_rect(c_engine, &whole, &from, 12, 2, 1, 0, nullptr, nullptr));
  ASSERT_OK(clferry_download_rect(c_engine, &to, &pixel, 4, 1, 1, 0, nullptr, nullptr));
  EXPECT_EQ(back, 6U);
}

}  // namespace
}  // namespace clferry::test
