#include "device/device.hpp"

#include "base/logger.hpp"
#include "base/opencl.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "device/selection.hpp"

#include <algorithm>
#include <mutex>

namespace clferry {
namespace detail {
namespace {

constexpr std::string_view kQuerying = "asking the driver about a device";

template <class Getter, class Handle>
std::string text_of(Getter getter, Handle handle, cl_uint property) {
  std::size_t bytes = 0;
  check(getter(handle, property, 0, nullptr, &bytes), kQuerying);
  std::string text(bytes, '\0');
  check(getter(handle, property, bytes, text.data(), nullptr), kQuerying);
  return std::string(trimmed(text));
}

template <class T>
T property_of(cl_device_id id, cl_device_info property) {
  return query<T>(clGetDeviceInfo, id, property, kQuerying);
}

DeviceKind kind_of(cl_device_type type, bool shares_host_memory) {
  if ((type & CL_DEVICE_TYPE_GPU) != 0) {
    return shares_host_memory ? DeviceKind::integrated_gpu : DeviceKind::discrete_gpu;
  }
  return (type & CL_DEVICE_TYPE_CPU) != 0 ? DeviceKind::cpu : DeviceKind::accelerator;
}

Route route_for(PathMode mode, bool shares_host_memory) {
  if (mode == PathMode::staged) return {Path::staged, "the path setting asks for it"};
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
  Device device;
  DeviceInfo& info = device.info;
  device.platform = property_of<cl_platform_id>(id, CL_DEVICE_PLATFORM);
  const auto type = property_of<cl_device_type>(id, CL_DEVICE_TYPE);
  const std::string extensions = text_of(clGetDeviceInfo, id, CL_DEVICE_EXTENSIONS);
  // Deprecated for some years, so a driver may refuse the question.
  cl_bool unified = (type & CL_DEVICE_TYPE_CPU) != 0 ? CL_TRUE : CL_FALSE;
  clGetDeviceInfo(id, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof(unified), &unified, nullptr);

  info.id = id;
  info.name = text_of(clGetDeviceInfo, id, CL_DEVICE_NAME);
  info.vendor = text_of(clGetDeviceInfo, id, CL_DEVICE_VENDOR);
  info.platform = text_of(clGetPlatformInfo, device.platform, CL_PLATFORM_NAME);
  info.version = text_of(clGetDeviceInfo, id, CL_DEVICE_VERSION);
  info.driver_version = text_of(clGetDeviceInfo, id, CL_DRIVER_VERSION);
  info.shares_host_memory = unified != CL_FALSE;
  info.kind = kind_of(type, info.shares_host_memory);
  info.memory_bytes = property_of<cl_ulong>(id, CL_DEVICE_GLOBAL_MEM_SIZE);
  info.max_allocation_bytes = property_of<cl_ulong>(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  info.compute_units = property_of<cl_uint>(id, CL_DEVICE_MAX_COMPUTE_UNITS);
  info.clock_mhz = property_of<cl_uint>(id, CL_DEVICE_MAX_CLOCK_FREQUENCY);
  info.has_fp64 =
      has_extension(extensions, "cl_khr_fp64") || has_extension(extensions, "cl_amd_fp64");
  info.has_images = property_of<cl_bool>(id, CL_DEVICE_IMAGE_SUPPORT) != CL_FALSE;

  device.quirks =
      quirks_for({property_of<cl_uint>(id, CL_DEVICE_VENDOR_ID), info.kind, info.name, extensions});
  info.route = route_for(settings.path, info.shares_host_memory);
  choose_queues(settings.queues, device.quirks, info);
  if (info.route.path == Path::zero_copy) {
    const std::size_t base_bytes = property_of<cl_uint>(id, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
    device.in_place = InPlaceRule{std::max(base_bytes, device.quirks.in_place_address_multiple),
                                  device.quirks.in_place_size_multiple};
  }
  return device;
}

}  // namespace detail

std::vector<DeviceInfo> list_devices(const Options& options) {
  detail::process::require_driver();
  const detail::Settings settings = detail::resolve_settings(options);
  // PoCL, for one, is not safe to initialise from two threads at once.
  static std::recursive_mutex first_contact;
  const std::lock_guard lock(first_contact);
  std::vector<DeviceInfo> devices;
  std::string skipped;
  const std::vector<cl_platform_id> platforms = detail::platforms();
  for (cl_platform_id platform : platforms) {
    try {
      for (cl_device_id id : detail::devices_of(platform)) {
        DeviceInfo info = detail::describe_device(id, settings).info;
        if (detail::is_usable(info)) devices.push_back(std::move(info));
      }
    } catch (const Error& error) {
      // One broken driver must not hide the devices of the others.
      skipped = fmt::format(" (a platform was skipped: {})", error.what());
      detail::Logger{settings.log}.write(LogLevel::warn,
                                         fmt::format("skipping a platform: {}", error.what()));
    }
  }
  if (devices.empty()) {
    throw Error(
        ErrorCode::no_device,
        fmt::format("{}{}; install your GPU's OpenCL driver, or pocl-opencl-icd to run on the CPU",
                    platforms.empty() ? "no OpenCL driver is installed"
                                      : "no driver offers a device with OpenCL 1.2 or later",
                    skipped));
  }
  return devices;
}

DeviceInfo select_device(std::string_view selector, const Options& options) {
  const std::vector<DeviceInfo> devices = list_devices(options);
  if (!detail::trimmed(selector).empty()) {
    return devices[detail::pick_device(devices, selector, "the device selector")];
  }
  return devices[detail::pick_device(devices, detail::environment("CLFERRY_DEVICE").value_or(""),
                                     "CLFERRY_DEVICE")];
}

}  // namespace clferry
