#pragma once

// The host's processors, caches and NUMA nodes.

#include "base/system.hpp"

#include <cstddef>
#include <map>
#include <optional>

namespace clferry::detail {

struct Processor {
  unsigned core = 0;
  unsigned numa_node = 0;
  /// Its share of a second-level cache. The default is typical, and serves where hwloc is missing.
  std::size_t cache_bytes = std::size_t{1} << 20;
};

/// By the system's numbers. Empty in a build without hwloc.
using Topology = std::map<unsigned, Processor>;

[[nodiscard]] Topology read_topology();

/// The processors that copy for one device.
struct Host {
  system::CpuSet cpus = {};
  /// Whether `cpus` leaves out those of other NUMA nodes than the device's.
  bool is_one_node_of_several = false;
  /// How many of them can be busy at once.
  unsigned usable_cpus = 1;
  /// The second-level cache of each.
  std::size_t cache_bytes = Processor{}.cache_bytes;
};

/// Picks the `allowed` processors on the device's node, or all of them if that has fewer than two.
[[nodiscard]] Host choose_host(const Topology& topology, const system::CpuSet& allowed,
                               std::optional<unsigned> quota, std::optional<unsigned> device_node);

/// Where the library's threads may run. An affinity of one core is taken for a binding of the
/// program's own thread, as OpenMP makes, and gives way to the one that the process started with.
[[nodiscard]] system::CpuSet choose_allowed(const Topology& topology, const system::CpuSet& now,
                                            const system::CpuSet& at_load);

/// Those two for this process.
[[nodiscard]] system::CpuSet allowed_cpus();
[[nodiscard]] Host this_host(std::optional<unsigned> device_node);

}  // namespace clferry::detail
