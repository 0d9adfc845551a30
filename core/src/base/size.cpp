#include <clferry/size.hpp>

#include "base/check.hpp"
#include "base/text.hpp"

#include <charconv>
#include <cmath>
#include <optional>

namespace clferry {
namespace {

constexpr std::string_view kPrefixes = "KMGTP";

std::optional<std::uint64_t> unit_bytes(std::string_view unit) {
  if (unit.empty() || unit == "b" || unit == "byte" || unit == "bytes") return 1;
  const std::size_t power = detail::folded(kPrefixes).find(unit.front());
  unit.remove_prefix(1);
  if (power == std::string::npos || !(unit.empty() || unit == "b" || unit == "i" || unit == "ib")) {
    return std::nullopt;
  }
  return std::uint64_t{1} << (10 * (power + 1));
}

}  // namespace

std::size_t parse_size(std::string_view text, std::string_view name) {
  const std::string typed = detail::folded(text);
  const char* const end = typed.data() + typed.size();
  std::size_t whole = 0;
  double fraction = 0;
  auto parsed = std::from_chars(typed.data(), end, whole);
  const bool too_long = parsed.ec == std::errc::result_out_of_range;
  if (!too_long && parsed.ptr != end && *parsed.ptr == '.') {
    parsed = std::from_chars(parsed.ptr, end, fraction, std::chars_format::fixed);
  }
  const auto unit = unit_bytes(detail::trimmed({parsed.ptr, end}));
  if (parsed.ec == std::errc::invalid_argument || !unit || (*unit == 1 && fraction != 0)) {
    detail::reject(
        "{}: \"{}\" is not a size; write bytes (16777216) or a number with K, M, G or T "
        "(16M, 1.5 GiB)",
        name, text);
  }
  const long long part = std::llround(fraction * static_cast<double>(*unit));
  std::size_t bytes = 0;
  if (too_long || __builtin_mul_overflow(whole, *unit, &bytes) ||
      __builtin_add_overflow(bytes, part, &bytes)) {
    detail::reject("{}: \"{}\" is too large for a size in bytes", name, text);
  }
  return bytes;
}

std::string format_size(std::uint64_t bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  std::size_t power = 0;
  std::uint64_t unit = 1024;
  for (; bytes / unit >= 1024 && power + 1 < kPrefixes.size(); ++power) unit *= 1024;
  if (bytes % unit == 0) return fmt::format("{} {}iB", bytes / unit, kPrefixes[power]);
  return fmt::format("{:.2f} {}iB", static_cast<double>(bytes) / static_cast<double>(unit),
                     kPrefixes[power]);
}

}  // namespace clferry
