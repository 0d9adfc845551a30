#pragma once

#include <clferry/export.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace clferry {

/// Reads a size in bytes as people type it: "16M", "16MB", "16 MiB" and "16m" are all 2^24;
/// "1.5G" and "4096" work too. Throws an `Error` that quotes `name`, the variable or flag.
[[nodiscard]] CLFERRY_API std::size_t parse_size(std::string_view text, std::string_view name);

/// A size for people to read: "512 B", "16 MiB", "1.50 GiB".
[[nodiscard]] CLFERRY_API std::string format_size(std::uint64_t bytes);

}  // namespace clferry
