#pragma once

#include <clferry/device_info.hpp>

#include <cstddef>
#include <span>
#include <string_view>

namespace clferry::detail {

/// The index of the best device that fits `selector`. If none does, throws an error that lists the
/// devices and names `origin`, where the selector came from. The error ends with `remarks`.
[[nodiscard]] std::size_t pick_device(std::span<const DeviceInfo> devices,
                                      std::string_view selector, std::string_view origin,
                                      std::string_view remarks = {});

}  // namespace clferry::detail
