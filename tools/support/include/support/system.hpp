#pragma once

// Everything that the programs ask of the operating system, apart from `clferry run`. Each system
// has a file that implements it.

#include <clferry/detail/system.hpp>

#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace clferry::support {

using detail::system::path_of;

/// The numbers of the CPUs that this process may run on.
[[nodiscard]] std::vector<unsigned> allowed_cpus();

/// How many of those it can keep busy, which a container's quota may lower.
[[nodiscard]] unsigned usable_cores();

/// Whether the user's locale encodes text as UTF-8.
[[nodiscard]] bool locale_is_utf8();

/// Whether a standard stream is a terminal.
[[nodiscard]] bool is_terminal(std::FILE* stream);

/// Prepares the standard streams, and returns the words after the program's name. On Windows those
/// are in UTF-8, like all of clferry's text. Call it first in `main`.
[[nodiscard]] std::vector<std::string> start_program(int argc, char** argv);

/// `fopen` for reading bytes. Null, with the cause in `errno`, if it cannot.
[[nodiscard]] std::FILE* open_for_reading(const std::filesystem::path& path);

/// Sets an environment variable of this process and of the programs that it starts.
void set_variable(const char* name, const std::string& value);

/// Pages straight from the system, which nothing has touched.
[[nodiscard]] std::shared_ptr<std::byte> map_fresh_pages(std::size_t bytes);

}  // namespace clferry::support
