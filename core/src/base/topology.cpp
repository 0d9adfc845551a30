#include "base/topology.hpp"

#ifdef CLFERRY_HAS_HWLOC
#include <hwloc.h>
#endif

#include <algorithm>
#include <iterator>
#include <memory>

namespace clferry::detail {
namespace {

const Topology& this_topology() {
  // Never destroyed: an engine may be opened from a static object's destructor.
  static const auto* const topology = new Topology(read_topology());
  return *topology;
}

}  // namespace

Topology read_topology() {
  Topology processors;
#ifdef CLFERRY_HAS_HWLOC
  hwloc_topology_t topology = nullptr;
  if (hwloc_topology_init(&topology) != 0) return processors;
  const std::unique_ptr<hwloc_topology, void (*)(hwloc_topology_t)> owner(topology,
                                                                          hwloc_topology_destroy);
  // Without this flag, hwloc would move the caller's thread over every processor.
  hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
  if (hwloc_topology_load(topology) != 0) return processors;
  for (hwloc_obj_t unit = nullptr;
       (unit = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_PU, unit)) != nullptr;) {
    Processor& processor = processors[unit->os_index];
    const hwloc_obj* const core = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_CORE, unit);
    processor.core = (core != nullptr ? core : unit)->logical_index;
    processor.numa_node = static_cast<unsigned>(hwloc_bitmap_first(unit->nodeset));
    const hwloc_obj* const cache =
        hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_L2CACHE, unit);
    if (cache != nullptr && cache->attr->cache.size > 0) {
      processor.cache_bytes = static_cast<std::size_t>(cache->attr->cache.size) /
                              static_cast<std::size_t>(hwloc_bitmap_weight(cache->cpuset));
    }
  }
#endif
  return processors;
}

Host choose_host(const Topology& topology, const system::CpuSet& allowed,
                 std::optional<unsigned> quota, std::optional<unsigned> device_node) {
  Host host;
  std::copy_if(allowed.begin(), allowed.end(), std::back_inserter(host.cpus), [&](unsigned cpu) {
    return topology.contains(cpu) && topology.at(cpu).numa_node == device_node;
  });
  if (host.cpus.size() < 2) host.cpus = allowed;
  host.is_one_node_of_several = host.cpus.size() < allowed.size();
  const auto count = static_cast<unsigned>(host.cpus.size());
  host.usable_cpus = std::max(1U, std::min(count, quota.value_or(count)));
  if (count > 0 && topology.contains(host.cpus.front()))
    host.cache_bytes = topology.at(host.cpus.front()).cache_bytes;
  return host;
}

system::CpuSet choose_allowed(const Topology& topology, const system::CpuSet& now,
                              const system::CpuSet& at_load) {
  const auto core_of = [&](unsigned cpu) {
    return topology.contains(cpu) ? topology.at(cpu).core : cpu;
  };
  const bool is_one_core = std::all_of(
      now.begin(), now.end(), [&](unsigned cpu) { return core_of(cpu) == core_of(now.front()); });
  return is_one_core && at_load.size() > now.size() ? at_load : now;
}

system::CpuSet allowed_cpus() {
  return choose_allowed(this_topology(), system::process_cpus(), system::process_cpus_at_load());
}

Host this_host(std::optional<unsigned> device_node) {
  return choose_host(this_topology(), allowed_cpus(), system::cpu_quota(), device_node);
}

}  // namespace clferry::detail
