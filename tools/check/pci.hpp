#pragma once

// What the system tells of a device's place on the PCI Express bus.

#include <filesystem>
#include <optional>
#include <span>
#include <string>

namespace clferry::check {

struct PciLink {
  unsigned generation = 0;
  unsigned lanes = 0;

  /// What the link carries each way, before the overhead of its packets.
  [[nodiscard]] double bytes_per_second() const;
  bool operator==(const PciLink&) const = default;
};

/// Such as "PCIe 4 x16".
[[nodiscard]] std::string to_string(const PciLink& link);

/// Whatever is empty could not be read.
struct PciFacts {
  std::string address = {};
  /// The slowest link between the device and the host, at the moment of reading.
  std::optional<PciLink> link = {};
  /// The best that the device can do, and the best that all the ports above it can.
  std::optional<PciLink> device_limit = {};
  std::optional<PciLink> slot_limit = {};
  std::optional<unsigned> numa_node = {};
  /// Whether the process may run on CPUs outside that node.
  bool runs_on_other_nodes = false;
};

/// Reads Linux's description of the device under `sysfs`. A GPU lowers its link's speed when idle,
/// so call this during a copy.
[[nodiscard]] PciFacts read_pci_facts(const std::string& address,
                                      const std::filesystem::path& sysfs,
                                      std::span<const unsigned> allowed_cpus);

}  // namespace clferry::check
