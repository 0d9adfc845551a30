#pragma once

// Staying behind as a program's parent, without anybody noticing.

#include <optional>

namespace clferry::tools {

/// Forks. The child returns at once, with nothing. The parent passes signals on until the child has
/// ended, and returns its status as `waitpid` gives it.
[[nodiscard]] std::optional<int> fork_and_supervise();

/// Whether that status is the one of a child that could not become the program, as in a shell.
[[nodiscard]] bool never_started(int status);

/// Exits with the same code, or dies of the same signal.
[[noreturn]] void end_like(int status);

}  // namespace clferry::tools
