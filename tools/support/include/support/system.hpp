#pragma once

// Everything that the programs ask of the operating system, apart from `clferry run`.

#include <vector>

namespace clferry::support {

/// The numbers of the CPUs that this process may run on.
[[nodiscard]] std::vector<unsigned> allowed_cpus();

/// How many of those it can keep busy, which a container's quota may lower.
[[nodiscard]] unsigned usable_cores();

/// Whether the user's locale encodes text as UTF-8.
[[nodiscard]] bool locale_is_utf8();

/// Makes a closed standard stream fail as before, but keeps its number from the next file that is
/// opened, which would get what is printed. A program that this one starts finds it closed.
void reserve_standard_streams();

}  // namespace clferry::support
