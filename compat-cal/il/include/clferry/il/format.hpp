#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace clferry::il {

/// The element format of a resource. The values are those of `CALformat`.
enum class Format : std::uint8_t {
  // clang-format off
  unorm_int8_1, unorm_int8_2, unorm_int8_4, unorm_int16_1, unorm_int16_2, unorm_int16_4,
  unorm_int32_4, snorm_int8_4, snorm_int16_1, snorm_int16_2, snorm_int16_4,
  float32_1, float32_2, float32_4, float64_1, float64_2,
  unorm_int32_1, unorm_int32_2, snorm_int8_1, snorm_int8_2,
  snorm_int32_1, snorm_int32_2, snorm_int32_4,
  unsigned_int8_1, unsigned_int8_2, unsigned_int8_4,
  signed_int8_1, signed_int8_2, signed_int8_4,
  unsigned_int16_1, unsigned_int16_2, unsigned_int16_4,
  signed_int16_1, signed_int16_2, signed_int16_4,
  unsigned_int32_1, unsigned_int32_2, unsigned_int32_4,
  signed_int32_1, signed_int32_2, signed_int32_4,
  unorm_short_565, unorm_short_555, unorm_int10_3,
  float16_1, float16_2, float16_4,
  // clang-format on
};

inline constexpr std::uint32_t kFormatCount = 47;

/// What the bits of a channel mean. Channels of 32 bits always pass unchanged, whatever this says:
/// programs keep plain integers in the "normalised" ones.
enum class Encoding : std::uint8_t { unorm, snorm, unsigned_int, signed_int, floating };

struct FormatInfo {
  std::string_view name;   ///< As in cal.h, without `CAL_FORMAT_`.
  std::string_view alias;  ///< The older spelling, or empty.
  Encoding encoding;
  std::uint32_t channels;      ///< Register lanes that an element fills; a double fills two.
  std::uint32_t channel_bits;  ///< 8, 16 or 32; 0 where channels are bit fields of one word.
  std::uint32_t element_bytes;
};

[[nodiscard]] const FormatInfo& describe(Format format);

/// The format with this `CALformat` value, if there is one.
[[nodiscard]] std::optional<Format> format_from_value(std::uint32_t value);

/// The format with this name or alias, in any letter case, with or without `CAL_FORMAT_`.
[[nodiscard]] std::optional<Format> format_from_name(std::string_view name);

}  // namespace clferry::il
