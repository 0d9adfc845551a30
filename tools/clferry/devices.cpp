// clferry devices: each device, its limits, and the path that the engine takes there.

#include "subcommand.hpp"

#include <clferry/device_info.hpp>
#include <clferry/error.hpp>
#include <clferry/log.hpp>
#include <clferry/size.hpp>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <vector>

namespace clferry::tools {
namespace {

/// The device that programs get when they name none. A `CLFERRY_DEVICE` that fits nothing is the
/// moment when people need the list, so it only draws a warning.
cl_device_id default_device() {
  try {
    return select_device().id;
  } catch (const Error& error) {
    log(LogLevel::warn, error.what());
    return nullptr;
  }
}

int queue_count(const DeviceInfo& device) { return device.queues == QueueMode::single ? 1 : 3; }

void print_text(const std::vector<DeviceInfo>& devices, cl_device_id chosen) {
  for (std::size_t index = 0; index < devices.size(); ++index) {
    const DeviceInfo& device = devices[index];
    fmt::print("{}{}: {}{}\n", index == 0 ? "" : "\n", index, device.name,
               device.id == chosen ? " (default)" : "");
    fmt::print("   Kind      {}, {} compute units at {} MHz\n", to_string(device.kind),
               device.compute_units, device.clock_mhz);
    fmt::print("   Platform  {} ({})\n", device.platform, device.vendor);
    fmt::print("   Version   {}, driver {}\n", device.version, device.driver_version);
    fmt::print("   Memory    {}{}, at most {} in one buffer\n", format_size(device.memory_bytes),
               device.shares_host_memory ? " shared with the host" : "",
               format_size(device.max_allocation_bytes));
    fmt::print("   Features  {}fp64, {}images\n", device.has_fp64 ? "" : "no ",
               device.has_images ? "" : "no ");
    fmt::print("   Path      {}: {}\n", to_string(device.route.path), device.route.reason);
    fmt::print("   Queues    {}: {}\n", queue_count(device), device.queues_reason);
  }
}

void print_json(const std::vector<DeviceInfo>& devices, cl_device_id chosen) {
  using Json = nlohmann::ordered_json;
  Json list = Json::array();
  for (const DeviceInfo& device : devices) {
    list.push_back({{"index", list.size()},
                    {"default", device.id == chosen},
                    {"name", device.name},
                    {"vendor", device.vendor},
                    {"platform", device.platform},
                    {"version", device.version},
                    {"driver_version", device.driver_version},
                    {"kind", to_string(device.kind)},
                    {"compute_units", device.compute_units},
                    {"clock_mhz", device.clock_mhz},
                    {"memory_bytes", device.memory_bytes},
                    {"max_allocation_bytes", device.max_allocation_bytes},
                    {"shares_host_memory", device.shares_host_memory},
                    {"has_fp64", device.has_fp64},
                    {"has_images", device.has_images},
                    {"path", to_string(device.route.path)},
                    {"path_reason", device.route.reason},
                    {"queues", queue_count(device)},
                    {"queues_reason", device.queues_reason}});
  }
  // A driver's strings need not be UTF-8.
  fmt::print("{}\n", Json{{"devices", list}}.dump(2, ' ', false, Json::error_handler_t::replace));
}

int list(support::Arguments arguments) {
  bool json = false;
  support::CommandLine line(
      "clferry devices", "",
      "Lists each OpenCL device, its limits, and the path that the engine takes there and why.\n"
      "CLFERRY_DEVICE takes a device's number, or part of its name.");
  line.flag("json", "print JSON", json);
  line.parse(arguments);

  const std::vector<DeviceInfo> devices = list_devices();
  (json ? print_json : print_text)(devices, default_device());
  return 0;
}

const Subcommand kDevices("devices", "list the OpenCL devices and how the engine uses each", list);

}  // namespace
}  // namespace clferry::tools
