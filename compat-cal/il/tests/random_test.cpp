#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <random>

#include "interpreter.hpp"

namespace clferry::il::test {
namespace {

std::uint32_t setting(const char* name, std::uint32_t otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? static_cast<std::uint32_t>(std::stoul(text)) : otherwise;
}

class RandomProgram : public ::testing::TestWithParam<std::uint32_t> {};

TEST_P(RandomProgram, AgreesWithTheInterpreter) {
  if (has_excess_precision())
    GTEST_SKIP() << "32-bit PoCL does not round after each float operation";
  if (pocl_major_version() == 6)
    GTEST_SKIP() << "PoCL 6 with LLVM 18 aborts on some programs: it did not reach a fixpoint";
  const std::string il = random_program(GetParam());
  Words global(4 * 8 * kWavefront);
  std::generate(global.begin(), global.end(), std::mt19937(GetParam()));
  const Words expected = interpret(il, global);
  ASSERT_NE(expected, global);
  Job job{.il = il, .bound = {{"g[]", words(global)}}};
  if (il.find("uav") != std::string::npos) {
    job.aliases = {{"i0", "g[]"}, {"uav0", "g[]"}, {"uav1", "g[]"}};
  }
  const Words actual = run(job).at("g[]").as();
  const auto at =
      std::mismatch(actual.begin(), actual.end(), expected.begin()).first - actual.begin();
  EXPECT_TRUE(actual == expected) << "thread " << at / 32 << ", slot " << at / 4 % 8 << ", of\n"
                                  << il;
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomProgram,
                         ::testing::Range(0U, setting("CLFERRY_TEST_IL_SEEDS", 24)));

}  // namespace
}  // namespace clferry::il::test
