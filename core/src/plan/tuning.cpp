#include "plan/tuning.hpp"

#include <algorithm>
#include <bit>

namespace clferry::detail {

Tuning tune(const Host& host, const TuningLimits& limits) {
  using tuning::kMiB;
  // A core stages 7 to 13 GB/s, so these fill a PCIe 5 link in both directions, and in one.
  constexpr unsigned kMostThreads = 14;
  constexpr unsigned kMostOneWayThreads = 8;
  constexpr unsigned kCoresToOutrunMemory = 6;

  Tuning result;
  result.copy_threads = limits.copy_threads.value_or(std::min(host.usable_cpus - 1, kMostThreads));
  result.one_way_threads = std::min(result.copy_threads, kMostOneWayThreads);
  const unsigned cores = std::min(result.copy_threads + 1, host.usable_cpus);
  result.fills_through_cache = cores >= kCoresToOutrunMemory;
  result.has_few_cores = cores <= 2;

  // Each command idles the link for a few microseconds, which counts only once the link is full.
  const std::size_t block_bytes = result.fills_through_cache ? 8 * kMiB : 4 * kMiB;
  const std::size_t twice_the_caches = 2 * std::min(cores, kMostOneWayThreads) * host.cache_bytes;
  result.ring_blocks = std::clamp<std::size_t>(twice_the_caches / block_bytes + 1, 4, 6);
  // Under a tight cap, four blocks must still fit, or nothing would overlap.
  result.block_bytes =
      std::bit_floor(std::clamp(limits.pinned_limit_bytes / 4, 64 * tuning::kKiB, block_bytes));

  // On a CPU device, a thread that spins takes its core from the kernels.
  result.dma_spin = limits.device_is_cpu ? tuning::kBriefSpin : tuning::kDmaSpin;
  result.idle_spin = std::chrono::microseconds(limits.device_is_cpu ? 0 : 300);
  return result;
}

}  // namespace clferry::detail
