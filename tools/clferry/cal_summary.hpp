#pragma once

namespace clferry::tools {

/// Forks, and returns only in the child, which is to become the CAL program. The parent waits for
/// it, prints what it used to standard error, and ends as it did.
void summarize_cal_program();

}  // namespace clferry::tools
