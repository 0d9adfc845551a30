#pragma once

// The table of quirks, as a pure function of what a device says about itself.

#include <clferry/detail/quirks.hpp>
#include <clferry/device_info.hpp>

#include <string>
#include <string_view>

namespace clferry::detail {

/// What the table is matched against: the driver's own answers, before any correction.
struct DeviceIdentity {
  cl_uint vendor_id = 0;
  DeviceKind kind = DeviceKind::cpu;
  std::string name = {};
  std::string extensions = {};
  std::string platform = {};
  std::string driver_version = {};
  bool has_unified_memory = false;
};

[[nodiscard]] Quirks quirks_for(const DeviceIdentity& device);

/// Whether a driver's list of extensions holds exactly `name`.
[[nodiscard]] bool has_extension(std::string_view extensions, std::string_view name);

}  // namespace clferry::detail
