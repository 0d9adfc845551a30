#include "difference.hpp"

#include <CL/cl_half.h>
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <vector>

namespace clferry::cal {
namespace {

/// The numbers that an element of one format consists of.
class Channels {
 public:
  explicit Channels(il::Format format) : info_(il::describe(format)) {
    if (format == il::Format::float64_1 || format == il::Format::float64_2) {
      bytes_ = sizeof(double);
    } else if (info_.channel_bits != 0) {
      bytes_ = info_.channel_bits / 8;
    }
  }

  [[nodiscard]] bool are_close(const std::byte* one, const std::byte* other) const {
    const double tolerance = bytes_ == 8 ? 1e-12 : bytes_ == 4 ? 1e-5 : 2e-3;
    for (std::size_t at = 0; at < info_.element_bytes; at += bytes_) {
      if (bits_at(one + at) == bits_at(other + at)) continue;
      if (info_.encoding != il::Encoding::floating) return false;
      const double a = float_at(one + at), b = float_at(other + at);
      if (a == b || (std::isnan(a) && std::isnan(b))) continue;
      const double larger = std::max(std::abs(a), std::abs(b));
      if (!std::isfinite(a) || !std::isfinite(b) || larger < smallest_normal() ||
          std::abs(a - b) > tolerance * larger) {
        return false;
      }
    }
    return true;
  }

  /// Such as "7" or "(0.5, 1)".
  [[nodiscard]] std::string to_text(const std::byte* element) const {
    std::vector<std::string> numbers;
    for (std::size_t at = 0; at < info_.element_bytes; at += bytes_)
      numbers.push_back(number_at(element + at));
    return numbers.size() == 1 ? numbers.front() : fmt::format("({})", fmt::join(numbers, ", "));
  }

 private:
  [[nodiscard]] std::uint64_t bits_at(const std::byte* channel) const {
    std::uint64_t bits = 0;
    std::memcpy(&bits, channel, bytes_);
    return bits;
  }

  [[nodiscard]] double smallest_normal() const {
    return bytes_ == 8 ? std::numeric_limits<double>::min() : std::numeric_limits<float>::min();
  }

  [[nodiscard]] double float_at(const std::byte* channel) const {
    const std::uint64_t bits = bits_at(channel);
    if (bytes_ == 8) return std::bit_cast<double>(bits);
    if (bytes_ == 4) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    return cl_half_to_float(static_cast<cl_half>(bits));
  }

  [[nodiscard]] std::string number_at(const std::byte* channel) const {
    const std::uint64_t bits = bits_at(channel);
    if (info_.channel_bits == 0) return fmt::format("{:#x}", bits);
    if (info_.encoding == il::Encoding::floating) {
      const double value = float_at(channel);
      const std::string text =
          bytes_ == 8 ? fmt::to_string(value) : fmt::to_string(static_cast<float>(value));
      // What is no ordinary float may be an integer.
      const bool is_ordinary =
          value == 0 || (std::isfinite(value) && std::abs(value) >= smallest_normal());
      return is_ordinary ? text : fmt::format("{} [{:#x}]", text, bits);
    }
    if (info_.encoding == il::Encoding::unorm || info_.encoding == il::Encoding::unsigned_int)
      return fmt::to_string(bits);
    const std::size_t unused_bits = 64 - 8 * bytes_;
    return fmt::to_string(static_cast<std::int64_t>(bits << unused_bits) >> unused_bits);
  }

  const il::FormatInfo& info_;
  std::size_t bytes_ = info_.element_bytes;  ///< Of one number.
};

}  // namespace

Difference find_difference(const Layout& layout, std::span<const std::byte> expected,
                           std::span<const std::byte> actual) {
  const Channels channels(layout.format);
  const std::size_t element_bytes = layout.element_bytes();
  Difference difference;
  for (std::size_t y = 0; y < layout.height; ++y) {
    const std::byte* one = &expected[y * layout.pitch_bytes()];
    const std::byte* other = &actual[y * layout.pitch_bytes()];
    if (std::memcmp(one, other, layout.row_bytes()) == 0) continue;
    for (std::size_t x = 0; x < layout.width; ++x, one += element_bytes, other += element_bytes) {
      if (std::memcmp(one, other, element_bytes) == 0) continue;
      if (channels.are_close(one, other)) {
        difference.has_close_floats = true;
      } else if (difference.elements++ == 0) {
        difference.x = x;
        difference.y = y;
        difference.expected = channels.to_text(one);
        difference.actual = channels.to_text(other);
      }
    }
  }
  return difference;
}

}  // namespace clferry::cal
