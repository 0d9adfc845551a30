// What CAL must get right on drivers that differ from PoCL and NVIDIA's.

#include "fixture.hpp"

#include <algorithm>

namespace clferry::cal::test {
namespace {

using CalOnAnyDriver = CalTest;

// ROCm reports a limit of 256 threads for the device.
TEST_F(CalOnAnyDriver, AGroupMayHaveMoreThan256Threads) {
  constexpr CALuint kThreads = 512;
  const Program program = load(R"(il_cs_2_0
dcl_num_thread_per_group 512
mov g[vAbsTidFlat.x], vTidInGrpFlat.xxxx
end
)");
  const Surface numbers = make(Kind::local, kThreads, 1, kUint4);
  bind(program, {{"g[]", numbers}});
  CALprogramGrid grid = {program.func, {kThreads, 1, 1}, {1, 1, 1}, 0};
  CALevent event = 0;
  ok(calCtxRunProgramGrid(&event, context, &grid));
  finish(event);

  Words expected;
  for (CALuint thread = 0; thread < kThreads; ++thread) expected.insert(expected.end(), 4, thread);
  EXPECT_EQ(numbers.read(), expected);
}

TEST_F(CalOnAnyDriver, AProcessorThatTwoDriversOfferIsOneDevice) {
  std::array<cl_platform_id, 16> platforms = {};
  ASSERT_EQ(clGetPlatformIDs(platforms.size(), platforms.data(), nullptr), CL_SUCCESS);
  const auto offers_a_cpu = [](cl_platform_id platform) {
    cl_uint count = 0;
    return platform != nullptr &&
           clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 0, nullptr, &count) == CL_SUCCESS;
  };
  if (std::ranges::count_if(platforms, offers_a_cpu) < 2) {
    GTEST_SKIP() << "fewer than two drivers offer the CPU";
  }
  const ScopedVariable processors("CLFERRY_DEVICE", "cpu");
  ok(calShutdown());
  start();
  CALuint count = 0;
  ok(calDeviceGetCount(&count));
  EXPECT_EQ(count, 1U);
}

}  // namespace
}  // namespace clferry::cal::test
