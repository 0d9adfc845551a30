#include "clferry/il/format.hpp"

#include <array>

#include "text.hpp"

namespace clferry::il {
namespace {

constexpr std::array<FormatInfo, kFormatCount> kFormats{{
    {"UNORM_INT8_1", "UBYTE_1", Encoding::unorm, 1, 8, 1},
    {"UNORM_INT8_2", "UBYTE_2", Encoding::unorm, 2, 8, 2},
    {"UNORM_INT8_4", "UBYTE_4", Encoding::unorm, 4, 8, 4},
    {"UNORM_INT16_1", "USHORT_1", Encoding::unorm, 1, 16, 2},
    {"UNORM_INT16_2", "USHORT_2", Encoding::unorm, 2, 16, 4},
    {"UNORM_INT16_4", "USHORT_4", Encoding::unorm, 4, 16, 8},
    {"UNORM_INT32_4", "UINT_4", Encoding::unorm, 4, 32, 16},
    {"SNORM_INT8_4", "BYTE_4", Encoding::snorm, 4, 8, 4},
    {"SNORM_INT16_1", "SHORT_1", Encoding::snorm, 1, 16, 2},
    {"SNORM_INT16_2", "SHORT_2", Encoding::snorm, 2, 16, 4},
    {"SNORM_INT16_4", "SHORT_4", Encoding::snorm, 4, 16, 8},
    {"FLOAT32_1", "FLOAT_1", Encoding::floating, 1, 32, 4},
    {"FLOAT32_2", "FLOAT_2", Encoding::floating, 2, 32, 8},
    {"FLOAT32_4", "FLOAT_4", Encoding::floating, 4, 32, 16},
    {"FLOAT64_1", "DOUBLE_1", Encoding::floating, 2, 32, 8},
    {"FLOAT64_2", "DOUBLE_2", Encoding::floating, 4, 32, 16},
    {"UNORM_INT32_1", "UINT_1", Encoding::unorm, 1, 32, 4},
    {"UNORM_INT32_2", "UINT_2", Encoding::unorm, 2, 32, 8},
    {"SNORM_INT8_1", "BYTE_1", Encoding::snorm, 1, 8, 1},
    {"SNORM_INT8_2", "BYTE_2", Encoding::snorm, 2, 8, 2},
    {"SNORM_INT32_1", "INT_1", Encoding::snorm, 1, 32, 4},
    {"SNORM_INT32_2", "INT_2", Encoding::snorm, 2, 32, 8},
    {"SNORM_INT32_4", "INT_4", Encoding::snorm, 4, 32, 16},
    {"UNSIGNED_INT8_1", "", Encoding::unsigned_int, 1, 8, 1},
    {"UNSIGNED_INT8_2", "", Encoding::unsigned_int, 2, 8, 2},
    {"UNSIGNED_INT8_4", "", Encoding::unsigned_int, 4, 8, 4},
    {"SIGNED_INT8_1", "", Encoding::signed_int, 1, 8, 1},
    {"SIGNED_INT8_2", "", Encoding::signed_int, 2, 8, 2},
    {"SIGNED_INT8_4", "", Encoding::signed_int, 4, 8, 4},
    {"UNSIGNED_INT16_1", "", Encoding::unsigned_int, 1, 16, 2},
    {"UNSIGNED_INT16_2", "", Encoding::unsigned_int, 2, 16, 4},
    {"UNSIGNED_INT16_4", "", Encoding::unsigned_int, 4, 16, 8},
    {"SIGNED_INT16_1", "", Encoding::signed_int, 1, 16, 2},
    {"SIGNED_INT16_2", "", Encoding::signed_int, 2, 16, 4},
    {"SIGNED_INT16_4", "", Encoding::signed_int, 4, 16, 8},
    {"UNSIGNED_INT32_1", "32BIT_TYPELESS", Encoding::unsigned_int, 1, 32, 4},
    {"UNSIGNED_INT32_2", "", Encoding::unsigned_int, 2, 32, 8},
    {"UNSIGNED_INT32_4", "", Encoding::unsigned_int, 4, 32, 16},
    {"SIGNED_INT32_1", "", Encoding::signed_int, 1, 32, 4},
    {"SIGNED_INT32_2", "", Encoding::signed_int, 2, 32, 8},
    {"SIGNED_INT32_4", "", Encoding::signed_int, 4, 32, 16},
    {"UNORM_SHORT_565", "", Encoding::unorm, 3, 0, 2},
    {"UNORM_SHORT_555", "", Encoding::unorm, 3, 0, 2},
    {"UNORM_INT10_3", "", Encoding::unorm, 3, 0, 4},
    {"FLOAT16_1", "", Encoding::floating, 1, 16, 2},
    {"FLOAT16_2", "", Encoding::floating, 2, 16, 4},
    {"FLOAT16_4", "", Encoding::floating, 4, 16, 8},
}};

}  // namespace

const FormatInfo& describe(Format format) { return kFormats.at(static_cast<std::size_t>(format)); }

std::optional<Format> format_from_value(std::uint32_t value) {
  if (value >= kFormatCount) return std::nullopt;
  return static_cast<Format>(value);
}

std::optional<Format> format_from_name(std::string_view name) {
  constexpr std::string_view kPrefix = "cal_format_";
  std::string wanted = lower_case(name);
  if (wanted.starts_with(kPrefix)) wanted.erase(0, kPrefix.size());
  if (wanted.empty()) return std::nullopt;
  for (std::uint32_t value = 0; value < kFormatCount; ++value) {
    const FormatInfo& info = kFormats[value];
    if (wanted == lower_case(info.name) || wanted == lower_case(info.alias)) {
      return static_cast<Format>(value);
    }
  }
  return std::nullopt;
}

}  // namespace clferry::il
