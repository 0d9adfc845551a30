#pragma once

#include "program.hpp"

#include <filesystem>

namespace clferry::tools {

/// `accelerate`, with the accelerator that is installed under `library_dir`.
[[nodiscard]] Report offer_accelerator(const std::filesystem::path& library_dir, bool summary);

}  // namespace clferry::tools
