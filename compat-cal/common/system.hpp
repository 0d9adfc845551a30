#pragma once

// What the CAL libraries ask of the operating system, beyond what the engine offers. Each system
// has a file that implements it.

#include <clferry/detail/system.hpp>

#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <string>
#include <system_error>

namespace clferry::cal {

/// An environment variable's value, or an empty string.
[[nodiscard]] inline std::string setting(const char* name) {
  return detail::system::variable(name).value_or("");
}

/// The `object` that was first given in this process, by either CAL library.
[[nodiscard]] void* first_in_process(void* object);

/// Maps the memory that `clferry run` shares under `name`, until the process ends. Null if there is
/// none of this size.
[[nodiscard]] void* map_shared_memory(const std::string& name, std::size_t bytes) noexcept;

/// Why the files in `folder` cannot be read, or written if `is_written`. Empty if they can.
[[nodiscard]] std::error_code check_access(const std::filesystem::path& folder, bool is_written);

/// Opens a file for writing, unless it exists. Null, with the cause in `errno`, if it cannot.
[[nodiscard]] std::FILE* create_new_file(const std::filesystem::path& path) noexcept;

/// The stack of a thread that a driver starts, or 0 if that is unknown.
[[nodiscard]] std::size_t default_stack_bytes() noexcept;

}  // namespace clferry::cal
