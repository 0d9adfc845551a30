#pragma once

// The files of a kernel: NAME.il, and NAME.cl for the first variant that is dumped. A kernel that
// is also launched with other formats gets a file NAME_DIGEST.cl for each further variant.

#include <clferry/il/launch.hpp>

#include <filesystem>
#include <string>

namespace clferry::cal {

struct IlKernel {
  std::string name;
  std::string source;
  il::Program program;
};

/// NAME_DIGEST, without an extension.
[[nodiscard]] std::string variant_name(const IlKernel& kernel, const il::Variant& variant);

/// Writes the files that are not there yet. The first failure in a process is logged, and the
/// program goes on.
void dump(const std::filesystem::path& folder, const IlKernel& kernel, const il::Launch& launch,
          const il::LaunchPlan& plan);

}  // namespace clferry::cal
