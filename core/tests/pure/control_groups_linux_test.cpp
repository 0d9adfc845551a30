#include "base/control_groups.hpp"

#include "../expectations.hpp"

#include <fstream>

namespace clferry::test {
namespace {

TEST(ContainerLimits, AreTheTightestOfAnyAncestorInEitherLayout) {
  const auto root =
      std::filesystem::temp_directory_path() / ("clferry-groups-" + std::to_string(process_id()));
  const auto write = [&](const std::string& name, const char* text) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
  };
  write("v2", "0::/pod/job\n");
  write("pod/cpu.max", "250000 100000\n");
  write("pod/memory.max", "max\n");
  write("pod/job/cpu.max", "max 100000\n");
  write("pod/job/memory.max", "1048576\n");
  write("v1", "4:cpu,cpuacct:/job\n");
  write("cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  write("cpu,cpuacct/job/cpu.cfs_quota_us", "50000\n");
  write("cpu,cpuacct/job/cpu.cfs_period_us", "100000\n");
  const auto v2 = detail::system::container_limits(root / "v2", root);
  const auto v1 = detail::system::container_limits(root / "v1", root);
  std::filesystem::remove_all(root);
  EXPECT_EQ(v2.cpus, 3U);
  EXPECT_EQ(v2.memory_bytes, kMiB);
  EXPECT_EQ(v1.cpus, 1U);
  EXPECT_FALSE(v1.memory_bytes);
}

}  // namespace
}  // namespace clferry::test
