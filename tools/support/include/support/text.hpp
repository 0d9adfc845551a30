#pragma once

// Numbers and sentences as the programs print them.

#include <string>
#include <string_view>

namespace clferry::support {

/// Three significant digits, or the whole number if it is longer; never an exponent.
[[nodiscard]] std::string format_figure(double value);

/// Such as "12.3 us", "456 ms" or "7.80 s".
[[nodiscard]] std::string format_time(double seconds);

/// The figure in GB/s, where a GB is 10^9 bytes.
[[nodiscard]] std::string format_rate(double bytes_per_second);

/// `text` in lines of at most 80 columns. The first starts with `prefix`, and the others are
/// indented as far.
[[nodiscard]] std::string wrap(std::string_view text, std::string_view prefix);

/// `text` with each control character replaced by a question mark, so that a name from a driver or
/// a file cannot steer a terminal or break a line.
[[nodiscard]] std::string printable(std::string_view text);

}  // namespace clferry::support
