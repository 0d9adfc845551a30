#pragma once

#include "result.hpp"

namespace clferry::check {

/// Measures the device at `index` of `list_devices` for about five seconds. What goes wrong with
/// the device is not thrown, but reported in the result.
[[nodiscard]] Result measure_device(std::size_t index, const DeviceInfo& device);

}  // namespace clferry::check
