#include <support/text.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace clferry::support {

std::string format_figure(double value) {
  if (value == 0 || !std::isfinite(value)) return fmt::format("{}", value);
  // The factor makes 9.996, which rounds to 10.0, count as a number of two digits.
  const auto exponent = static_cast<int>(std::floor(std::log10(std::abs(value) * 1.0005)));
  return fmt::format("{:.{}f}", value, std::clamp(2 - exponent, 0, 9));
}

std::string format_time(double seconds) {
  if (seconds >= 0.9995) return format_figure(seconds) + " s";
  if (seconds >= 0.9995e-3) return format_figure(seconds * 1e3) + " ms";
  if (seconds >= 0.9995e-6) return format_figure(seconds * 1e6) + " us";
  return fmt::format("{:.0f} ns", seconds * 1e9);
}

std::string format_rate(double bytes_per_second) { return format_figure(bytes_per_second / 1e9); }

std::string wrap(std::string_view text, std::string_view prefix) {
  constexpr std::size_t kColumns = 80;
  const std::size_t room = kColumns - prefix.size();
  std::string lines(prefix);
  while (text.size() > room) {
    const std::size_t end = std::min(text.rfind(' ', room), std::max(text.find(' '), room));
    if (end == std::string_view::npos) break;
    lines += fmt::format("{}\n{:{}}", text.substr(0, end), "", prefix.size());
    text.remove_prefix(end + 1);
  }
  return lines.append(text) + "\n";
}

std::string printable(std::string_view text) {
  std::string shown;
  for (std::size_t index = 0; index < text.size(); ++index) {
    const auto byte = [&](std::size_t at) {
      return at < text.size() ? static_cast<unsigned char>(text[at]) : 0U;
    };
    // In UTF-8, the control characters U+0080 to U+009F take two bytes.
    const bool is_long_control = byte(index) == 0xC2 && (byte(index + 1) & 0xE0U) == 0x80;
    shown += byte(index) < 0x20 || byte(index) == 0x7F || is_long_control ? '?' : text[index];
    if (is_long_control) ++index;
  }
  return shown;
}

}  // namespace clferry::support
