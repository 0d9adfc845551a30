#include "pci.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <set>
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

}  // namespace

double PciLink::bytes_per_second() const {
  return kGenerations.at(generation - 1).lane_bytes_per_second * lanes;
}

std::string to_string(const PciLink& link) {
  return fmt::format("PCIe {} x{}", link.generation, link.lanes);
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
