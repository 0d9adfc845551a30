#pragma once

#include <filesystem>

namespace clferry::tools {

/// Sets the environment so that the next program gets the accelerator under `library_dir`, and
/// forks. Returns in the child, which is to become that program. The parent passes signals on,
/// says at the end what the accelerator did or that it had no effect, and ends as the child did.
void accelerate(const std::filesystem::path& library_dir, bool summary);

}  // namespace clferry::tools
