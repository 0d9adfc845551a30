#include "pci.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <set>
#include <string_view>
#include <vector>

namespace clferry::check {
namespace {

namespace fs = std::filesystem;

struct Generation {
  double gigatransfers_per_second;
  double lane_bytes_per_second;
};

constexpr std::array<Generation, 7> kGenerations = {{{2.5, 0.25e9},
                                                     {5, 0.5e9},
                                                     {8, 0.985e9},
                                                     {16, 1.969e9},
                                                     {32, 3.938e9},
                                                     {64, 7.563e9},
                                                     {128, 15.125e9}}};

template <class Value>
std::optional<Value> read_value(const fs::path& file) {
  Value value = {};
  return std::ifstream(file) >> value ? std::optional(value) : std::nullopt;
}

/// `which` is "current" or "max". Virtual ports give "Unknown", and 0 or 63 or 255 lanes.
std::optional<PciLink> read_link(const fs::path& port, const std::string& which) {
  const double speed = read_value<double>(port / (which + "_link_speed")).value_or(0);
  const unsigned lanes = read_value<unsigned>(port / (which + "_link_width")).value_or(0);
  const auto* const found =
      std::ranges::find(kGenerations, speed, &Generation::gigatransfers_per_second);
  if (found == kGenerations.end() || lanes == 0 || lanes > 32) return std::nullopt;
  return PciLink{static_cast<unsigned>(found - kGenerations.begin()) + 1, lanes};
}

/// The device and the bridges above it, from the device up.
std::vector<fs::path> ports_from(fs::path device) {
  std::vector<fs::path> ports;
  for (; read_value<std::string>(device / "vendor"); device = device.parent_path())
    ports.push_back(device);
  // AMD's and Intel's cards have a switch of their own, and the link behind that is not real.
  const auto vendor = [&](std::size_t index) {
    return read_value<std::string>(ports[index] / "vendor");
  };
  if (ports.size() > 3 && vendor(1) == vendor(0) && vendor(2) == vendor(0))
    ports.erase(ports.begin(), ports.begin() + 2);
  return ports;
}

/// Reads a list such as "0-15,32-47".
std::set<unsigned> read_cpu_list(const fs::path& file) {
  std::set<unsigned> cpus;
  std::ifstream list(file);
  for (unsigned first = 0; list >> first; list.ignore()) {
    unsigned last = first;
    if (list.peek() == '-') list.ignore() >> last;
    for (unsigned cpu = first; cpu <= last; ++cpu) cpus.insert(cpu);
  }
  return cpus;
}

template <class Value>
bool ask_device(cl_device_id device, cl_device_info name, Value& value) {
  return clGetDeviceInfo(device, name, sizeof value, &value, nullptr) == CL_SUCCESS;
}

std::string extensions_of(cl_device_id device) {
  std::size_t bytes = 0;
  clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, 0, nullptr, &bytes);
  std::string list(bytes, '\0');
  clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, bytes, list.data(), nullptr);
  return list;
}

}  // namespace

double PciLink::bytes_per_second() const {
  return kGenerations.at(generation - 1).lane_bytes_per_second * lanes;
}

std::string to_string(const PciLink& link) {
  return fmt::format("PCIe {} x{}", link.generation, link.lanes);
}

std::string pci_address(cl_device_id device) {
  // The queries of three extensions, which older headers lack.
  constexpr cl_device_info kBusInfoKhr = 0x410F;
  constexpr cl_device_info kBusNv = 0x4008;
  constexpr cl_device_info kSlotNv = 0x4009;
  constexpr cl_device_info kDomainNv = 0x400A;
  constexpr cl_device_info kTopologyAmd = 0x4037;
  struct TopologyAmd {
    cl_uint type;  ///< 1 for PCI Express.
    std::array<cl_uchar, 17> unused;
    cl_uchar bus, device, function;
  };

  const std::string extensions = extensions_of(device);
  const auto has = [&](std::string_view name) {
    return extensions.find(name) != std::string::npos;
  };
  const auto address = [](unsigned domain, unsigned bus, unsigned slot, unsigned function) {
    return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", domain, bus, slot, function);
  };
  if (std::array<cl_uint, 4> info = {};
      has("cl_khr_pci_bus_info") && ask_device(device, kBusInfoKhr, info)) {
    return address(info[0], info[1], info[2], info[3]);
  }
  if (cl_uint domain = 0, bus = 0, slot = 0; has("cl_nv_device_attribute_query") &&
                                             ask_device(device, kBusNv, bus) &&
                                             ask_device(device, kSlotNv, slot)) {
    return address(ask_device(device, kDomainNv, domain) ? domain : 0, bus, slot >> 3, slot & 7);
  }
  if (TopologyAmd amd = {}; has("cl_amd_device_attribute_query") &&
                            ask_device(device, kTopologyAmd, amd) && amd.type == 1) {
    return address(0, amd.bus, amd.device, amd.function);
  }
  return {};
}

PciFacts read_pci_facts(const std::string& address, const fs::path& sysfs,
                        std::span<const unsigned> allowed_cpus) {
  PciFacts facts = {address};
  std::error_code missing;
  const fs::path device = fs::canonical(sysfs / "bus/pci/devices" / address, missing);
  if (address.empty() || missing) return facts;

  if (const int node = read_value<int>(device / "numa_node").value_or(-1); node >= 0) {
    facts.numa_node = node;
    const std::set<unsigned> local = read_cpu_list(device / "local_cpulist");
    facts.runs_on_other_nodes =
        !local.empty() &&
        std::ranges::any_of(allowed_cpus, [&](unsigned cpu) { return !local.contains(cpu); });
  }

  const std::vector<fs::path> ports = ports_from(device);
  if (ports.empty()) return facts;
  std::optional<PciLink> slowest = read_link(ports.front(), "current");
  if (!slowest) return facts;
  facts.device_limit = read_link(ports.front(), "max");
  for (const fs::path& port : std::span(ports).subspan(1)) {
    const std::optional<PciLink> link = read_link(port, "current");
    if (link && link->bytes_per_second() < slowest->bytes_per_second()) slowest = link;
    if (const std::optional<PciLink> limit = read_link(port, "max")) {
      const PciLink before = facts.slot_limit.value_or(*limit);
      facts.slot_limit = {std::min(before.generation, limit->generation),
                          std::min(before.lanes, limit->lanes)};
    }
  }
  facts.link = slowest;
  return facts;
}

}  // namespace clferry::check
