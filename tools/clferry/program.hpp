#pragma once

// How `clferry run` starts a program. Each system has a file that implements it.

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace clferry::tools {

/// Exit statuses, as in a shell.
inline constexpr int kCannotExecute = 126;
inline constexpr int kNotFound = 127;

/// Prints what was learnt of a program that has ended, or that could not be started.
using Report = std::function<void(bool has_started)>;

/// Whether `program` is a 32-bit one while this is a 64-bit build, whose libraries it cannot load.
[[nodiscard]] bool needs_32_bit_build(const std::string& program);

/// Makes `program` and its children load our CAL libraries, wherever they look for AMD's.
void redirect_cal(const std::string& program);

/// Makes the next program load the accelerator. The report says what that did if `summary` is set,
/// and in any case if it had no effect.
[[nodiscard]] Report accelerate(bool summary);

/// Gives the name of some zeros that the program can map to report in. Nothing is left behind,
/// however either process ends.
[[nodiscard]] std::string make_shared_memory(std::size_t bytes);

/// Runs the program to its end, and then `report`, if there is one. The exit status and the signals
/// are the program's own, so this may end the process instead of returning the status.
[[nodiscard]] int run_to_end(const std::vector<std::string>& command, const Report& report);

}  // namespace clferry::tools
