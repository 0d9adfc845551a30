#pragma once

// What the libraries and programs that are built on libclferry also ask of the operating system.
// Not part of the interface.

#include <clferry/export.hpp>

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace clferry::detail::system {

/// The path that some UTF-8 names. On Windows, a path that is made from `char`s takes them to be in
/// the legacy code page.
[[nodiscard]] inline std::filesystem::path path_of(std::string_view text) {
  return std::u8string(text.begin(), text.end());
}

/// An environment variable's value. On Windows it is in UTF-8, like all of clferry's text.
[[nodiscard]] CLFERRY_API std::optional<std::string> variable(const char* name);

/// The least of the host's memory, its container's limit and the process's address space.
[[nodiscard]] CLFERRY_API std::size_t usable_memory_bytes();

/// Honours sleeps below a millisecond, which the standard library on Windows does not.
CLFERRY_API void sleep_until(std::chrono::steady_clock::time_point end) noexcept;

}  // namespace clferry::detail::system
