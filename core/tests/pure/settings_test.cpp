#include <clferry/size.hpp>

#include "../expectations.hpp"
#include "device/settings.hpp"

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
  EXPECT_EQ(format_size(std::uint64_t{8} << 30), "8 GiB");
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

TEST(Settings, HoldAnyCharacters) {
  const std::string path = "\xc3\xa9t\xc3\xa9 \xe6\x97\xa5\xe6\x9c\xac \xf0\x9f\x9a\xa2.json";
  const ScopedVariable trace("CLFERRY_TRACE", path);
  EXPECT_EQ(resolve_settings({}).trace, path);
}

TEST(Settings, CountAnEmptyVariableAsUnset) {
  const ScopedVariable threads("CLFERRY_THREADS", "");
  EXPECT_EQ(resolve_settings({}).threads, std::nullopt);
}

}  // namespace
}  // namespace clferry::test
