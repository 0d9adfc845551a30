#include "plan/tuning.hpp"
#include "../expectations.hpp"

#include <numeric>

namespace clferry::test {
namespace {

using detail::choose_host;
using detail::tune;
using detail::system::CpuSet;

TEST(Tuning, HasEveryCoreCopyWithThePollingThreadAsOneOfThem) {
  for (const unsigned cores : {1U, 2U, 4U, 8U})
    EXPECT_EQ(tune({.usable_cpus = cores}, {}).copy_threads, cores - 1);
  EXPECT_EQ(tune({.usable_cpus = 128}, {}).copy_threads, 14U);
  EXPECT_EQ(tune({.usable_cpus = 128}, {.copy_threads = 3}).copy_threads, 3U);
}

TEST(Tuning, MakesTheRingLargerThanTheCachesButBoundsIt) {
  const auto ring = [](unsigned cores, std::size_t cache_bytes) {
    return tune({.usable_cpus = cores, .cache_bytes = cache_bytes}, {}).ring_bytes();
  };
  EXPECT_GE(ring(4, 2 * kMiB), 2 * 4 * 2 * kMiB);
  EXPECT_GE(ring(16, 2 * kMiB), 2 * 8 * 2 * kMiB);
  EXPECT_LT(ring(16, 512 * kKiB), ring(16, 2 * kMiB));
  EXPECT_LE(ring(256, 32 * kMiB), 48 * kMiB);
}

TEST(Tuning, FitsFourBlocksUnderATightCap) {
  EXPECT_EQ(tune({.usable_cpus = 16}, {.pinned_limit_bytes = kMiB}).block_bytes, 256 * kKiB);
}

TEST(Hosts, KeepToTheDevicesSocketAndReadItsCaches) {
#ifndef CLFERRY_HAS_HWLOC
  GTEST_SKIP() << "this build has no hwloc";
#endif
  const ScopedVariable sockets("HWLOC_SYNTHETIC", "package:2 [numa] l2:4(size=4MiB) core:1 pu:2");
  const detail::Topology topology = detail::read_topology();
  CpuSet all(16);
  std::iota(all.begin(), all.end(), 0);

  const detail::Host second = choose_host(topology, all, std::nullopt, 1);
  EXPECT_EQ(second.cpus, CpuSet(all.begin() + 8, all.end()));
  EXPECT_TRUE(second.is_one_node_of_several);
  EXPECT_EQ(second.cache_bytes, 2 * kMiB);
  EXPECT_EQ(choose_host(topology, all, 3, 1).usable_cpus, 3U);
  EXPECT_EQ(choose_host(topology, all, std::nullopt, std::nullopt).cpus, all);
  // The affinity mask outranks the node.
  EXPECT_EQ(choose_host(topology, {0, 1, 2}, std::nullopt, 1).cpus, (CpuSet{0, 1, 2}));

  // A binding to both threads of one core is the caller's own, and one to two cores is not.
  EXPECT_EQ(detail::choose_allowed(topology, {0, 1}, all), all);
  EXPECT_EQ(detail::choose_allowed(topology, {1, 2}, all), (CpuSet{1, 2}));
}

}  // namespace
}  // namespace clferry::test
