#pragma once

#include "program.hpp"

namespace clferry::tools {

/// Has the next CAL program count what it uses. The report prints that to standard error.
[[nodiscard]] Report summarize_cal_program();

}  // namespace clferry::tools
