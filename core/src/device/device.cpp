#include "device/device.hpp"

#include "base/environment.hpp"
#include "base/logger.hpp"
#include "base/opencl.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "device/missing_devices.hpp"
#include "device/properties.hpp"
#include "device/selection.hpp"

#include <algorithm>
#include <mutex>

namespace clferry {
namespace detail {
namespace {

Route route_for(PathMode mode, bool shares_host_memory, const Quirks& quirks) {
  if (mode == PathMode::staged) return {Path::staged, "the path setting asks for it"};
  if (mode == PathMode::driver) return {Path::driver, "the path setting asks for it"};
  if (quirks.unmap_needs_finished_map) {
    return {Path::staged, "this driver cannot queue an unmap behind its map, as zero-copy needs"};
  }
  if (mode == PathMode::zero_copy) {
    return {Path::zero_copy, shares_host_memory
                                 ? "the path setting asks for it"
                                 : "the path setting asks for it, though the driver will copy"};
  }
  if (shares_host_memory) return {Path::zero_copy, "the device shares the host's memory"};
  return {Path::staged, "the device has memory of its own"};
}

void choose_queues(QueueMode mode, const Quirks& quirks, DeviceInfo& info) {
  if (mode != QueueMode::automatic) {
    info.queues = mode;
    info.queues_reason = "the queues setting asks for it";
  } else if (!quirks.single_queue_reason.empty()) {
    info.queues = QueueMode::single;
    info.queues_reason = quirks.single_queue_reason;
  } else {
    info.queues = QueueMode::separate;
    info.queues_reason = "copies and kernels overlap only on separate queues";
  }
}

std::vector<cl_platform_id> platforms() {
  cl_uint count = 0;
  const cl_int status = clGetPlatformIDs(0, nullptr, &count);
  if (status == CL_PLATFORM_NOT_FOUND_KHR) return {};
  check(status, "listing the OpenCL platforms");
  std::vector<cl_platform_id> ids(count);
  if (count > 0)
    check(clGetPlatformIDs(count, ids.data(), nullptr), "listing the OpenCL platforms");
  return ids;
}

std::vector<cl_device_id> devices_of(cl_platform_id platform) {
  cl_uint count = 0;
  const cl_int status = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
  if (status == CL_DEVICE_NOT_FOUND || (status == CL_SUCCESS && count == 0)) return {};
  check(status, "listing a platform's devices");
  std::vector<cl_device_id> ids(count);
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, ids.data(), nullptr),
        "listing a platform's devices");
  return ids;
}

bool is_usable(const DeviceInfo& info) {
  return !info.version.starts_with("OpenCL 1.0") && !info.version.starts_with("OpenCL 1.1") &&
         property_of<cl_bool>(info.id, CL_DEVICE_AVAILABLE) != CL_FALSE;
}

}  // namespace

Device describe_device(cl_device_id id, const Settings& settings) {
  const DeviceIdentity identity = identity_of(id);
  Device device;
  device.platform = property_of<cl_platform_id>(id, CL_DEVICE_PLATFORM);
  device.quirks = quirks_for(identity);

  DeviceInfo& info = device.info;
  info.id = id;
  const std::string board = board_name_of(id, identity);
  info.name = board.empty() ? identity.name : fmt::format("{} ({})", board, identity.name);
  info.vendor = text_of(id, CL_DEVICE_VENDOR);
  info.platform = identity.platform;
  info.version = text_of(id, CL_DEVICE_VERSION);
  info.driver_version = identity.driver_version;
  info.kind = device.quirks.is_apu ? DeviceKind::integrated_gpu : identity.kind;
  info.shares_host_memory = device.quirks.is_apu || identity.has_unified_memory;
  info.memory_bytes = property_of<cl_ulong>(id, CL_DEVICE_GLOBAL_MEM_SIZE);
  info.max_allocation_bytes = static_cast<std::size_t>(
      std::min<cl_ulong>(property_of<cl_ulong>(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE), PTRDIFF_MAX));
  info.compute_units = property_of<cl_uint>(id, CL_DEVICE_MAX_COMPUTE_UNITS) *
                       device.quirks.compute_units_per_reported;
  info.clock_mhz = property_of<cl_uint>(id, CL_DEVICE_MAX_CLOCK_FREQUENCY);
  info.has_fp64 = has_extension(identity.extensions, "cl_khr_fp64") ||
                  has_extension(identity.extensions, "cl_amd_fp64");
  info.has_images = property_of<cl_bool>(id, CL_DEVICE_IMAGE_SUPPORT) != CL_FALSE;

  info.route = route_for(settings.path, info.shares_host_memory, device.quirks);
  choose_queues(settings.queues, device.quirks, info);
  if (info.route.path == Path::zero_copy) {
    const std::size_t base_bytes = property_of<cl_uint>(id, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
    device.in_place = InPlaceRule{std::max(base_bytes, device.quirks.in_place_address_multiple),
                                  device.quirks.in_place_size_multiple};
  }
  return device;
}

namespace {

struct Listing {
  std::vector<DeviceInfo> devices;
  /// Why an installed driver contributes no device, as clauses that each start with "; ".
  std::string remarks;
};

Listing list_with_remarks(const Options& options) {
  process::require_driver();
  const Settings settings = resolve_settings(options);
  // PoCL, for one, is not safe to initialise from two threads at once.
  static std::recursive_mutex first_contact;
  const std::lock_guard lock(first_contact);
  Listing listing;
  const std::vector<cl_platform_id> all = platforms();
  if (all.empty()) throw Error(ErrorCode::no_device, explain_no_platform());
  for (cl_platform_id platform : all) {
    try {
      const std::vector<cl_device_id> ids = devices_of(platform);
      if (ids.empty()) listing.remarks += explain_empty_platform(name_of(platform));
      for (cl_device_id id : ids) {
        DeviceInfo info = describe_device(id, settings).info;
        if (is_usable(info)) listing.devices.push_back(std::move(info));
      }
    } catch (const Error& error) {
      // One broken driver must not hide the devices of the others.
      listing.remarks += fmt::format("; a platform was skipped: {}", error.what());
      Logger{settings.log}.write(LogLevel::warn,
                                 fmt::format("skipping a platform: {}", error.what()));
    }
  }
  if (listing.devices.empty()) {
    throw Error(ErrorCode::no_device,
                fmt::format("no driver offers a device with OpenCL 1.2 or later{}; {}",
                            listing.remarks, driver_advice()));
  }
  return listing;
}

}  // namespace
}  // namespace detail

std::vector<DeviceInfo> list_devices(const Options& options) {
  return detail::list_with_remarks(options).devices;
}

DeviceInfo select_device(std::string_view selector, const Options& options) {
  const auto [devices, remarks] = detail::list_with_remarks(options);
  if (!detail::trimmed(selector).empty()) {
    return devices[detail::pick_device(devices, selector, "the device selector", remarks)];
  }
  return devices[detail::pick_device(devices, detail::environment("CLFERRY_DEVICE").value_or(""),
                                     "CLFERRY_DEVICE", remarks)];
}

}  // namespace clferry
