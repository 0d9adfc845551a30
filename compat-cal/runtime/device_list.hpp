#pragma once

#include <clferry/device_info.hpp>

#include <cstddef>
#include <vector>

namespace clferry::cal {

/// A device that programs can see; its place in the list is its ordinal.
struct ListedDevice {
  std::size_t index = 0;  ///< In `list_devices`.
  DeviceInfo info;
};

/// Without `CLFERRY_DEVICE`, the GPUs, discrete ones first, or where there is none the other
/// devices. With it, the device that it names and, unless it is an index, those that it fits as
/// well. Hardware that several drivers offer is listed once.
[[nodiscard]] std::vector<ListedDevice> list_cal_devices();

}  // namespace clferry::cal
