// What --compare counts as a difference.

#include "porting/difference.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <limits>

namespace clferry::cal {
namespace {

/// Compares one element.
template <class Element>
Difference difference_of(il::Format format, const Element& expected, const Element& actual) {
  return find_difference({format, 1, 1, 1}, std::as_bytes(std::span(&expected, 1)),
                         std::as_bytes(std::span(&actual, 1)));
}

template <class Element>
bool are_close(il::Format format, const Element& expected, const Element& actual) {
  const Difference difference = difference_of(format, expected, actual);
  return difference.elements == 0 && difference.has_close_floats;
}

using enum il::Format;

TEST(CalDifference, FloatsHaveAToleranceOfTheirOwnPrecision) {
  EXPECT_TRUE(are_close(float32_1, 1000.0F, 1000.005F));
  EXPECT_FALSE(are_close(float32_1, 1000.0F, 1000.02F));
  EXPECT_TRUE(are_close(float64_1, 1.0, 1 + 5e-13));
  EXPECT_FALSE(are_close(float64_1, 1.0, 1 + 2e-12));
  EXPECT_TRUE(are_close<std::uint16_t>(float16_1, 0x3C00, 0x3C01));
  EXPECT_FALSE(are_close<std::uint16_t>(float16_1, 0x3C00, 0x3C04));
}

TEST(CalDifference, ZerosAndNansAreAlikeButNothingIsCloseToInfinity) {
  using Limits = std::numeric_limits<float>;
  EXPECT_TRUE(are_close(float32_1, 0.0F, -0.0F));
  EXPECT_TRUE(are_close(float32_1, Limits::quiet_NaN(), -Limits::quiet_NaN()));
  EXPECT_FALSE(are_close(float32_1, Limits::quiet_NaN(), 1.0F));
  EXPECT_FALSE(are_close(float32_1, Limits::infinity(), Limits::max()));
}

TEST(CalDifference, IntegersMustBeEqualEvenInAFloatFormat) {
  EXPECT_EQ(difference_of(unorm_int32_1, 0x3F800000, 0x3F800001).elements, 1U);
  const Difference difference = difference_of(float32_1, 0x200000, 0x200001);
  EXPECT_EQ(difference.elements, 1U);
  EXPECT_TRUE(difference.actual.ends_with("[0x200001]")) << difference.actual;
}

TEST(CalDifference, ValuesAreShownInTheirFormat) {
  using Pair = std::array<std::int16_t, 2>;
  const Difference pairs = difference_of(signed_int16_2, Pair{-3, 4}, Pair{-3, 5});
  EXPECT_EQ(pairs.expected, "(-3, 4)");
  EXPECT_EQ(pairs.actual, "(-3, 5)");
  EXPECT_EQ(difference_of(float32_1, 0.1F, 2.0F).expected, "0.1");
  EXPECT_EQ(difference_of<std::uint16_t>(unorm_short_565, 0xF800, 0).expected, "0xf800");
}

}  // namespace
}  // namespace clferry::cal
