#pragma once

// Asking a driver about its platform and devices. These throw `Error` if it does not answer.

#include "base/opencl.hpp"
#include "device/quirks.hpp"

#include <string>
#include <string_view>

namespace clferry::detail {

inline constexpr std::string_view kQuerying = "asking the driver about a device";

template <class T>
[[nodiscard]] T property_of(cl_device_id id, cl_device_info property) {
  return query<T>(clGetDeviceInfo, id, property, kQuerying);
}

[[nodiscard]] std::string text_of(cl_device_id id, cl_device_info property);
[[nodiscard]] std::string name_of(cl_platform_id platform);
[[nodiscard]] DeviceIdentity identity_of(cl_device_id id);

/// AMD's drivers name a device after its chip, and keep the name on the box apart. Empty elsewhere.
[[nodiscard]] std::string board_name_of(cl_device_id id, const DeviceIdentity& identity);

}  // namespace clferry::detail
