#pragma once

// Sentences that tell a user why a device that they expect is not listed.

#include <string>
#include <string_view>

namespace clferry::detail {

inline constexpr std::string_view kInstallADriver =
    "install your GPU's OpenCL driver, or pocl-opencl-icd to run on the CPU";

/// For a loader that offers no platform: either no driver is installed, or why each did not start.
[[nodiscard]] std::string explain_no_platform();

/// For a platform with no device: a clause that starts with "; ".
[[nodiscard]] std::string explain_empty_platform(std::string_view platform_name);

}  // namespace clferry::detail
