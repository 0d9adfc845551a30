// The way out of CAL: kernels in OpenCL C, and resources lent to OpenCL code.

#include "fixture.hpp"

namespace clferry::cal::test {
namespace {

using CalOpenCl = CalTest;

TEST_F(CalOpenCl, KernelsBindByTheNamesOfTheirParameters) {
  Program program;
  CALimage image = compile(R"(
    kernel void add(global const uint* i0, uint4 i0_shape, constant uint* cb0, global uint* o0, uint4 o0_shape) {
      const size_t x = get_global_id(0), y = get_global_id(1);
      o0[y * o0_shape.z + x] = i0[y * i0_shape.z + x] + cb0[0];
    }
    kernel void sizes(global uint* g, uint g_words, uint g_bytes) {
      g[get_global_id(0)] = get_local_id(0) == 0 ? g_words : g_bytes;
    })",
                           CAL_LANGUAGE_OPENCL_C);
  ok(calModuleLoad(&program.module, context, image));
  ok(calclFreeImage(image));
  EXPECT_EQ(calModuleGetEntry(&program.func, context, program.module, "main"), CAL_RESULT_ERROR);

  const Surface out = make_with(Words{8, 8, 8, 8}, Kind::remote, 2, 2),
                global = make(Kind::local, 5, 1);
  bind(program, {{"i0", make_with(Words{1, 2, 3, 4}, Kind::local, 2, 2)},
                 {"cb0", make_with(Words{10}, Kind::created, 1, 1)},
                 {"o0", out},
                 {"g[]", global}});
  ok(calModuleGetEntry(&program.func, context, program.module, "add"));
  run(program, {1, 0, 1, 2});
  EXPECT_EQ(out.read(), (Words{8, 12, 8, 14}));

  CALprogramGrid grid = {0, {2, 1, 1}, {2, 1, 1}, 0};
  CALevent event = 0;
  ok(calModuleGetEntry(&grid.func, context, program.module, "sizes"));
  ok(calCtxRunProgramGrid(&event, context, &grid));
  EXPECT_EQ(global.read(), (Words{5, 20, 5, 20, 0}));
}

TEST_F(CalOpenCl, OtherFormatsThanTheCommentsAreRefusedUnlessTheFirstReleaseWroteIt) {
  const auto launch = [&](const std::string& heading) {
    const std::string source = heading + R"(
      //   0  o0  o0, FLOAT32_4, written
      kernel void k(global uint* o0) { o0[0] = 1; })";
    Program program;
    CALimage image = compile(source.c_str(), CAL_LANGUAGE_OPENCL_C);
    ok(calModuleLoad(&program.module, context, image));
    ok(calclFreeImage(image));
    ok(calModuleGetEntry(&program.func, context, program.module, "main"));
    bind(program, {{"o0", make(Kind::local, 1, 1)}});
    CALevent event = 0;
    CALdomain domain = {0, 0, 1, 1};
    return calCtxRunProgram(&event, context, program.func, &domain);
  };
  EXPECT_THAT(launch(""), Refused(CAL_RESULT_ERROR, "was made for o0 as FLOAT32_4"));
  EXPECT_EQ(launch("// The comment on a statement gives its line in the IL."), CAL_RESULT_OK);
}

TEST_F(CalOpenCl, LoadingNamesWhatIsWrongWithAKernel) {
  const auto try_to_load = [&](const char* source) {
    CALmodule module = 0;
    CALimage image = compile(source, CAL_LANGUAGE_OPENCL_C);
    const CALresult result = calModuleLoad(&module, context, image);
    ok(calclFreeImage(image));
    return result;
  };
  EXPECT_THAT(try_to_load("kernel void k(global int* o0) { *o0 = misspelt; }"),
              Refused(CAL_RESULT_ERROR, "misspelt"));
  EXPECT_THAT(try_to_load("kernel void k(global float* o0, float scale) { *o0 = scale; }"),
              Refused(CAL_RESULT_ERROR, "'float scale'"));
}

TEST_F(CalOpenCl, ALentResourceIsOrderedAndCoherentBothWays) {
  const auto lend = extension<PFNCALCTXLENDMEM>(CAL_EXT_OPENCL, "calCtxLendMem");
  const auto give_back = extension<PFNCALCTXRETURNMEM>(CAL_EXT_OPENCL, "calCtxReturnMem");
  cl_command_queue queue = nullptr;
  ok(extension<PFNCALCTXGETOPENCL>(CAL_EXT_OPENCL, "calCtxGetOpenCL")(nullptr, nullptr, &queue,
                                                                      context));
  constexpr std::size_t kHalf = 256 * 128;

  for (const Kind kind : kKinds) {
    Words data = pattern(2 * kHalf, 1);
    const Surface surface = make_with(Words(2 * kHalf), kind, 256, 256),
                  result = make(Kind::remote, 256, 256);
    copy(make_with(data, Kind::remote, 256, 256), surface);
    cl_mem buffer = nullptr;
    CALuint pitch = 0;
    CALevent event = 0;
    void* mapped = nullptr;
    EXPECT_THAT(give_back(&event, context, surface.mem), Refused(CAL_RESULT_ERROR, "not lent"));
    ok(lend(&buffer, &pitch, context, surface.mem));
    EXPECT_EQ(pitch, 256U);
    ASSERT_EQ(
        clEnqueueCopyBuffer(queue, buffer, buffer, 0, 4 * kHalf, 4 * kHalf, 0, nullptr, nullptr),
        CL_SUCCESS);
    EXPECT_THAT(calMemCopy(&event, context, surface.mem, result.mem, 0),
                Refused(CAL_RESULT_BUSY, "calCtxReturnMem"));
    EXPECT_EQ(calResMap(&mapped, &pitch, surface.res, 0), CAL_RESULT_BUSY);
    ok(give_back(&event, context, surface.mem));

    copy(surface, result);
    std::copy_n(data.begin(), kHalf, data.begin() + kHalf);
    EXPECT_EQ(result.read(), data) << name_of(kind);
    EXPECT_EQ(surface.read(), data) << name_of(kind);
  }
}

}  // namespace
}  // namespace clferry::cal::test
