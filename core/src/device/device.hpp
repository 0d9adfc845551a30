#pragma once

#include <clferry/device_info.hpp>

#include "device/quirks.hpp"
#include "device/settings.hpp"
#include "plan/stream_plan.hpp"

#include <optional>

namespace clferry::detail {

/// Everything that an engine needs to know about its device.
struct Device {
  DeviceInfo info;
  cl_platform_id platform = nullptr;
  Quirks quirks;
  std::optional<InPlaceRule> in_place;  ///< Set on the zero-copy path.
};

[[nodiscard]] Device describe_device(cl_device_id id, const Settings& settings);

}  // namespace clferry::detail
