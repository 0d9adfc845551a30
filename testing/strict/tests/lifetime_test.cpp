#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>

#include "raw_opencl.hpp"

namespace clferry::strict {
namespace {

using ::testing::ExitedWithCode;
using Lifetime = RawOpenCl;

// Destroyed after the driver's exit handler, because it was constructed before the driver loaded.
struct LateUser {
  ~LateUser() {
    cl_uint platforms = 0;
    if (armed) clGetPlatformIDs(0, nullptr, &platforms);
  }
  bool armed = false;
} late_user;

TEST_F(Lifetime, ReportsAReleaseTooMany) {
  cl_event event = clCreateUserEvent(context, nullptr);
  EXPECT_CL(clReleaseEvent(event));
  EXPECT_EQ(clReleaseEvent(event), CL_INVALID_EVENT);
  EXPECT_THAT(broken_rules(), ElementsAre(Rule::dead_handle));
}

TEST_F(Lifetime, ReportsAKernelArgumentReleasedBeforeTheLaunch) {
  cl_mem buffer = clCreateBuffer(context, 0, kBytes, nullptr, nullptr);
  cl_kernel kernel = adder(buffer, 1);
  EXPECT_CL(clReleaseMemObject(buffer));
  EXPECT_EQ(launch(kernel), CL_INVALID_KERNEL_ARGS);
  EXPECT_THAT(broken_rules(), ElementsAre(Rule::dead_handle));
}

TEST_F(Lifetime, ReportsACallThatItCannotFollow) {
  EXPECT_EQ(clEnqueueNativeKernel(
                queue, [](void*) {}, nullptr, 0, 0, nullptr, nullptr, 0, nullptr, nullptr),
            CL_INVALID_OPERATION);
  EXPECT_THAT(broken_rules(), ElementsAre(Rule::unsupported_call));
}

TEST_F(Lifetime, ACleanProgramKeepsItsExitStatus) {
  EXPECT_EXIT((release_all(), std::exit(3)), ExitedWithCode(3), "");
}

TEST_F(Lifetime, ALeakFailsTheProgramUnlessAllowed) {
  EXPECT_EXIT(std::exit(0), ExitedWithCode(kExitStatus), "alive at exit: .*clCreateContext");
  EXPECT_EXIT((set(&Settings::allow_leaks, true), std::exit(0)), ExitedWithCode(0), "");
}

TEST_F(Lifetime, AViolationThatNobodyTookFailsTheProgram) {
  EXPECT_EXIT((release_all(), clFlush(queue), std::exit(0)), ExitedWithCode(kExitStatus),
              "violation: clFlush was given a handle");
}

TEST_F(Lifetime, ACallFromAStaticDestructorFailsTheProgram) {
  EXPECT_EXIT((release_all(), late_user.armed = true, std::exit(0)), ExitedWithCode(kExitStatus),
              "after the driver's exit handler");
}

TEST_F(Lifetime, ACallInAForkedChildEndsTheChild) {
  const pid_t child = fork();
  if (child == 0) _exit(clFlush(queue));
  int status = 0;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_TRUE(ExitedWithCode(kExitStatus)(status));
}

TEST(Environment, AValueThatCannotBeReadIsNamed) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto start_with = [](const char* name, const char* value) {
    setenv(name, value, 1);
    std::exit(static_cast<int>(settings().seed));
  };
  EXPECT_EXIT(start_with("CLFERRY_STRICT_SEED", "42"), ExitedWithCode(42), "");
  EXPECT_EXIT(start_with("CLFERRY_STRICT_SEED", "4x"), ExitedWithCode(kExitStatus),
              "CLFERRY_STRICT_SEED is '4x'");
  EXPECT_EXIT(start_with("CLFERRY_STRICT_MODEL", "voodoo"), ExitedWithCode(kExitStatus),
              "one of discrete nvidia");
}

}  // namespace
}  // namespace clferry::strict
