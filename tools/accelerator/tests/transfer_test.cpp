// Which calls the accelerator takes for valid, and where it finds their bytes. Needs no device.

#include "../transfer.hpp"
#include "../polling.hpp"

#include <gtest/gtest.h>

#include <cstdint>

namespace clferry::accelerator {
namespace {

char host_byte = 0;

constexpr MemoryFacts kBuffer = {.bytes = 1000};
constexpr MemoryFacts kImage = {
    .bytes = 800, .type = CL_MEM_OBJECT_IMAGE2D, .pixel_bytes = 4, .size_pixels = {20, 10, 1}};

Request rect_write(Triple region, Layout in_memory = {}, Layout on_host = {}) {
  return {CL_COMMAND_WRITE_BUFFER_RECT, nullptr, &host_byte, region, in_memory, on_host};
}

Request image_read(Triple region, Triple origin = {}, Layout on_host = {}) {
  return {CL_COMMAND_READ_IMAGE, nullptr, &host_byte, region, {origin}, on_host};
}

TEST(Validate, FindsABoxOnBothSides) {
  const Transfer transfer =
      validate(rect_write({10, 3, 2}, {{5, 1, 1}, 20, 100}, {{1, 2, 0}, 11, 55}), kBuffer)
          .value_or(Transfer{});

  EXPECT_EQ(transfer.in_buffer.offset, 125);
  EXPECT_EQ(transfer.in_buffer.length, 150);
  EXPECT_EQ(transfer.on_host.offset, 23);
  EXPECT_EQ(transfer.on_host.row_pitch, 11);
  EXPECT_EQ(transfer.on_host.slice_pitch, 55);
}

TEST(Validate, TakesOnlyRectanglesWithinWholeRowsAndSlices) {
  EXPECT_TRUE(validate(rect_write({10, 2, 1}, {{90, 8, 0}, 100}), kBuffer));
  EXPECT_FALSE(validate(rect_write({10, 2, 1}, {{91, 0, 0}, 100}), kBuffer));
  EXPECT_FALSE(validate(rect_write({10, 2, 1}, {{}, 501}), kBuffer));
  EXPECT_FALSE(validate(rect_write({10, 2, 2}, {{}, 10, 510}), kBuffer));
  EXPECT_FALSE(validate(rect_write({10, 2, 1}, {}, {{1, 0, 0}}), kBuffer));
  EXPECT_TRUE(validate(rect_write({10, 2, 2}, {{0, 1, 0}, 10, 30}), kBuffer));
  EXPECT_FALSE(validate(rect_write({10, 2, 2}, {{0, 2, 0}, 10, 30}), kBuffer));
  EXPECT_FALSE(validate(rect_write({10, 2, 2}, {}, {{0, 1, 0}}), kBuffer));
}

TEST(Validate, RefusesBadPitchesAndEmptyBoxes) {
  EXPECT_FALSE(validate(rect_write({10, 2, 1}, {{}, 9}), kBuffer));
  EXPECT_FALSE(validate(rect_write({10, 2, 2}, {{}, 10, 10}), kBuffer));
  EXPECT_FALSE(validate(rect_write({10, 2, 2}, {}, {{}, 10, 25}), kBuffer));
  EXPECT_FALSE(validate(rect_write({10, 0, 1}), kBuffer));
}

TEST(Validate, RefusesWhatWouldWrapAround) {
  constexpr std::size_t kHalf = SIZE_MAX / 2 + 1;
  EXPECT_FALSE(validate(rect_write({10, 1, 1}, {{SIZE_MAX - 4, 0, 0}}), kBuffer));
  EXPECT_FALSE(validate(rect_write({2, 1, 1}, {{0, kHalf, 0}}), kBuffer));
  EXPECT_FALSE(validate(rect_write({2, 1, 1}, {{0, 0, kHalf}}), kBuffer));
  EXPECT_FALSE(validate(rect_write({2, 3, 1}, {{}, kHalf}), kBuffer));
  EXPECT_FALSE(validate(rect_write({2, 1, kHalf + 1}), kBuffer));
  EXPECT_FALSE(validate(image_read({2, 1, 1}, {SIZE_MAX, 0, 0}), kImage));
}

TEST(Validate, HonoursHostAccessFlags) {
  EXPECT_TRUE(validate(rect_write({1, 1, 1}), {.flags = CL_MEM_HOST_WRITE_ONLY, .bytes = 1}));
  EXPECT_FALSE(validate(rect_write({1, 1, 1}), {.flags = CL_MEM_HOST_READ_ONLY, .bytes = 1}));
  EXPECT_FALSE(validate(rect_write({1, 1, 1}), {.flags = CL_MEM_HOST_NO_ACCESS, .bytes = 1}));
}

TEST(Validate, CountsImagesInPixels) {
  EXPECT_EQ(
      validate(image_read({19, 10, 1}, {1, 0, 0}), kImage).value_or(Transfer{}).extent.row_bytes,
      76);
  EXPECT_FALSE(validate(image_read({19, 10, 1}, {2, 0, 0}), kImage));
  EXPECT_FALSE(validate(image_read({20, 10, 1}, {}, {{}, 79}), kImage));
  EXPECT_FALSE(validate(image_read({20, 10, 1}, {}, {{}, 80, 800}), kImage));
}

TEST(Validate, RefusesTheWrongKindOfObject) {
  EXPECT_FALSE(validate(rect_write({1, 1, 1}), kImage));
  EXPECT_FALSE(validate(image_read({1, 1, 1}), kBuffer));
}

TEST(TurnTimeout, IsShortOnlyWhereTheDriverWouldReturnAtOnce) {
  using namespace std::chrono_literals;
  EXPECT_EQ(turn_timeout(20'000'000, false, {}), 2ms);
  EXPECT_EQ(turn_timeout(20'000'000, false, 50ms), 50ms);
  EXPECT_EQ(turn_timeout(20'000'000, false, 0ms), kSpinTime);
  EXPECT_EQ(turn_timeout(20'000'000, true, {}), 2s);
  EXPECT_EQ(turn_timeout(100'000'000, false, {}), 2s);
}

}  // namespace
}  // namespace clferry::accelerator
