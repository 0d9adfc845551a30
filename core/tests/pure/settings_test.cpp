#include <clferry/size.hpp>

#include "../expectations.hpp"
#include "base/system.hpp"
#include "device/settings.hpp"

#include <unistd.h>

#include <filesystem>
#include <fstream>

namespace clferry::test {
namespace {

using detail::resolve_settings;

TEST(Sizes, ReadAsPeopleTypeThem) {
  for (const char* text : {"16M", "16MB", "16 MiB", "16m", " 16mb\n", "16Mi", "16777216", "16384K",
                           "16777216 bytes", "16.0M"}) {
    EXPECT_EQ(parse_size(text, "X"), 16 * kMiB) << text;
  }
  EXPECT_EQ(parse_size("1.5G", "X"), 1536 * kMiB);
  EXPECT_EQ(parse_size(".5k", "X"), 512U);
  EXPECT_EQ(parse_size("0", "X"), 0U);
}

TEST(Sizes, NameTheVariableWhenUnreadable) {
  for (const char* text : {"", "M", "-1", "16X", "16 MB of it", "1.5", "1,5G", "1e6", "nan", "."}) {
    EXPECT_TRUE(rejects("LIMIT: \"" + std::string(text) + "\" is not a size",
                        [&] { return parse_size(text, "LIMIT"); }));
  }
  for (const char* text : {"99999999999999999999999", "20000000T"}) {
    EXPECT_TRUE(rejects("too large", [&] { return parse_size(text, "LIMIT"); }));
  }
}

TEST(Sizes, PrintInTheLargestUnit) {
  EXPECT_EQ(format_size(512), "512 B");
  EXPECT_EQ(format_size(16 * kMiB), "16 MiB");
  EXPECT_EQ(format_size(1536 * kMiB), "1.50 GiB");
}

TEST(Settings, ComeFromTheEnvironmentInAnyCase) {
  const ScopedVariable path("CLFERRY_PATH", " Zero_Copy ");
  const ScopedVariable queues("CLFERRY_QUEUES", "1");
  const ScopedVariable threads("CLFERRY_THREADS", "7");
  const ScopedVariable limit("CLFERRY_PINNED_LIMIT", "16 MiB");
  const ScopedVariable level("CLFERRY_LOG", "DEBUG");
  const detail::Settings settings = resolve_settings({});
  EXPECT_EQ(settings.path, PathMode::zero_copy);
  EXPECT_EQ(settings.queues, QueueMode::single);
  EXPECT_EQ(settings.threads, 7U);
  EXPECT_EQ(settings.pinned_limit_bytes, 16 * kMiB);
  EXPECT_EQ(settings.log, LogLevel::debug);
}

TEST(Settings, OfferTheDriversOwnPath) {
  const ScopedVariable path("CLFERRY_PATH", "Driver");
  EXPECT_EQ(resolve_settings({}).path, PathMode::driver);
}

TEST(Settings, InCodeWinEvenOverNonsense) {
  const ScopedVariable path("CLFERRY_PATH", "staged");
  const ScopedVariable threads("CLFERRY_THREADS", "many");
  const detail::Settings settings = resolve_settings({.path = PathMode::automatic, .threads = 3});
  EXPECT_EQ(settings.path, PathMode::automatic);
  EXPECT_EQ(settings.threads, 3U);
}

TEST(Settings, NameTheVariableWhenUnreadable) {
  for (const char* name : {"CLFERRY_PATH", "CLFERRY_QUEUES", "CLFERRY_THREADS",
                           "CLFERRY_PINNED_LIMIT", "CLFERRY_LOG"}) {
    for (const char* value : {"2x", "-1"}) {
      const ScopedVariable variable(name, value);
      EXPECT_TRUE(rejects(name, [] { return resolve_settings({}); }));
    }
  }
  EXPECT_TRUE(rejects("Options::threads", [] { return resolve_settings({.threads = 0}); }));
}

TEST(Settings, CountAnEmptyVariableAsUnset) {
  const ScopedVariable threads("CLFERRY_THREADS", "");
  EXPECT_EQ(resolve_settings({}).threads, std::nullopt);
}

TEST(ContainerLimits, AreTheTightestOfAnyAncestorInEitherLayout) {
  const auto root =
      std::filesystem::temp_directory_path() / ("clferry-groups-" + std::to_string(getpid()));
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
