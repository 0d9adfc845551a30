#pragma once

#include <clferry/cl_header.hpp>
#include <clferry/export.hpp>
#include <clferry/options.hpp>
#include <clferry/route.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace clferry {

/// In the order of preference when no device is named.
enum class DeviceKind { discrete_gpu, integrated_gpu, accelerator, cpu };

/// "discrete GPU", "integrated GPU", "accelerator" or "CPU".
[[nodiscard]] CLFERRY_API std::string_view to_string(DeviceKind kind) noexcept;

/// A device, its limits, and how an engine treats it under the settings in force.
struct DeviceInfo {
  cl_device_id id = nullptr;
  std::string name = {};
  std::string vendor = {};
  std::string platform = {};
  std::string version = {};  ///< `CL_DEVICE_VERSION`
  std::string driver_version = {};
  DeviceKind kind = DeviceKind::cpu;
  std::uint64_t memory_bytes = 0;
  std::size_t max_allocation_bytes = 0;  ///< In a 32-bit process, less than 2 GiB.
  unsigned compute_units = 0;
  unsigned clock_mhz = 0;
  bool shares_host_memory = false;
  bool has_fp64 = false;
  bool has_images = false;
  /// How large amounts of ordinary memory reach kernels: `Path::staged` or `Path::zero_copy`.
  Route route = {};
  /// `QueueMode::separate` or `QueueMode::single`, and why (static storage).
  QueueMode queues = QueueMode::separate;
  std::string_view queues_reason = {};
};

/// Every usable device of every platform; a device's position is its index in a selector.
/// Throws `ErrorCode::no_device`, saying what to install, if there is none.
[[nodiscard]] CLFERRY_API std::vector<DeviceInfo> list_devices(const Options& options = {});

/// The device that `Engine::open` takes for `selector`: an index, `gpu`, `cpu`, or part of a
/// device, vendor or platform name in any letter case. Empty means `CLFERRY_DEVICE`, or without
/// it any device. Of several that fit, the first of the best `DeviceKind` wins. Throws
/// `ErrorCode::no_device`, listing the devices, if none does.
[[nodiscard]] CLFERRY_API DeviceInfo select_device(std::string_view selector = {},
                                                   const Options& options = {});

}  // namespace clferry
