#pragma once

// What `clferry run --accelerate` tells the user about the accelerator's counters.

#include "../accelerator/counters.hpp"

#include <optional>
#include <string>

namespace clferry::tools {

/// A table of every way in which bytes moved, and what to change in the program.
[[nodiscard]] std::string summary_of(accelerator::Counters& counters);

/// Why nothing was taken over, if nothing was.
[[nodiscard]] std::optional<std::string> why_no_effect(accelerator::Counters& counters);

}  // namespace clferry::tools
