// Kernels, launches, and how a callback's failure comes back.

#include "fixture.hpp"

#include <stdexcept>

namespace clferry::test {
namespace {

using CLaunchTest = CTest;

TEST_F(CLaunchTest, ALaunchTakesEachKindOfArgumentAndRoundsItsRangeUp) {
  Owned<clferry_program, clferry_program_release> program;
  ASSERT_OK(clferry_build_program(c_engine, R"(
    kernel void mark(global uint* out, uint base, local uint* scratch) {
      scratch[get_local_id(0)] = base + STEP * get_global_id(1) + get_global_id(0);
      out[4 * get_global_id(1) + get_global_id(0)] = scratch[get_local_id(0)];
    })",
                                  "-DSTEP=10", program.out()));
  CKernel mark;
  ASSERT_OK(clferry_program_kernel(program, "mark", mark.out()));
  program.reset();
  const CBuffer buffer = c_filled(Words(8));
  cl_uint base = 100;
  const std::array arguments = {clferry_buffer_argument(buffer),
                                clferry_value_argument(&base, sizeof(base)),
                                clferry_local_argument(8)};
  const clferry_ndrange range = {sizeof(range), 2, {3, 2}, {2, 1}};
  CEvent ran;
  Gate gate(engine);
  CEvent held = wrapped(gate);
  ASSERT_OK(clferry_launch(c_engine, mark, &range, 3, arguments.data(), 1, held.out(), ran.out()));
  base = 0;
  gate.open();
  ASSERT_OK(clferry_event_wait(ran));
  EXPECT_EQ(c_contents(buffer), (Words{100, 101, 102, 103, 110, 111, 112, 113}));
}

TEST_F(CLaunchTest, ABadLaunchSaysWhatIsWrong) {
  const CBuffer buffer = c_filled(Words(4));
  std::array arguments = {clferry_buffer_argument(buffer), clferry_buffer_argument(nullptr)};
  clferry_ndrange range = {sizeof(range), 1, {4}, {}};
  const auto launch = [&] {
    return clferry_launch(c_engine, c_triple, &range, 2, arguments.data(), 0, nullptr, nullptr);
  };
  EXPECT_TRUE(refuses(launch(), "`arguments[1]` has a null buffer"));
  arguments[1] = arguments[0];
  arguments[1].struct_size = 0;
  EXPECT_TRUE(refuses(launch(), "struct_size of `arguments[1]`"));
  arguments[1] = arguments[0];
  range.dimensions = 0;
  EXPECT_TRUE(refuses(launch(), "`dimensions`"));
  range.dimensions = 1;
  ASSERT_OK(launch());
  EXPECT_EQ(c_contents(buffer), Words(4, 1));
}

TEST_F(CLaunchTest, ABuildThatFailsGivesItsLogAndAKernelKeepsItsContext) {
  CKernel kernel;
  EXPECT_TRUE(fails(
      clferry_build(c_engine, "kernel void k() { undeclared_name; }", "k", nullptr, kernel.out()),
      CLFERRY_ERROR_BUILD_FAILED, "undeclared_name"));
  cl_kernel native = nullptr;
  ASSERT_OK(clferry_kernel_get_native(c_triple, &native));
  CEngine other;
  ASSERT_OK(clferry_engine_open(nullptr, nullptr, other.out()));
  EXPECT_TRUE(refuses(clferry_wrap_kernel(other, native, kernel.out()), "another context"));
}

TEST_F(CLaunchTest, EachWayForACallbackToFailComesBackFromTheWait) {
  const auto outcome = [&](std::function<clferry_status()> body) {
    const auto call = [](void* data, cl_command_queue, cl_event*) {
      return (*static_cast<decltype(body)*>(data))();
    };
    return clferry_enqueue(c_engine, call, &body, 0, nullptr, nullptr);
  };
  EXPECT_TRUE(
      fails(outcome([] { return CL_INVALID_KERNEL; }), CLFERRY_ERROR_DRIVER, "CL_INVALID_KERNEL"));
  EXPECT_EQ(clferry_last_opencl_status(), CL_INVALID_KERNEL);
  EXPECT_TRUE(fails(outcome([] { return clferry_callback_error("disk full"); }),
                    CLFERRY_ERROR_CALLBACK, "failed: disk full"));
  EXPECT_TRUE(
      refuses(outcome([] { return clferry_trim(nullptr); }), "clferry_trim: `engine` is null"));
  // The same number as the last error's, but no call has failed in this callback.
  EXPECT_TRUE(fails(outcome([] { return 1; }), CLFERRY_ERROR_CALLBACK, "returned 1"));
  EXPECT_TRUE(fails(outcome([]() -> clferry_status { throw 1; }), CLFERRY_ERROR_CALLBACK, "threw"));
  const std::string too_long(20000, 'x');
  EXPECT_TRUE(fails(outcome([&] { return clferry_callback_error(too_long.c_str()); }),
                    CLFERRY_ERROR_CALLBACK, "xxx"));
  EXPECT_EQ(std::strlen(clferry_last_error()), 16 * kKiB - 1);
}

}  // namespace
}  // namespace clferry::test
