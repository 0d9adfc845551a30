#pragma once

// Sentences that tell a user why a device that they expect is not listed.

#include <string>
#include <string_view>

namespace clferry::detail {

/// What to install. This and the next are in a file for each system.
[[nodiscard]] std::string_view driver_advice();

/// For each installed driver that the system tells of, a clause that starts with "; ".
[[nodiscard]] std::string why_drivers_did_not_start();

/// For a loader that offers no platform: either no driver is installed, or why each did not start.
[[nodiscard]] std::string explain_no_platform();

/// For a platform with no device: a clause that starts with "; ".
[[nodiscard]] std::string explain_empty_platform(std::string_view platform_name);

}  // namespace clferry::detail
