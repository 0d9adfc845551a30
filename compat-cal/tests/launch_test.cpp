// Modules, bindings and launches. What IL means is the translator's to test.

#include "fixture.hpp"

#include <future>

namespace clferry::cal::test {
namespace {

using CalLaunch = CalTest;

/// g[thread] += cb0[thread & 1]: constants at a computed place, which need a buffer.
constexpr const char* kAccumulateIl = R"(il_cs_2_0
dcl_num_thread_per_group 16, 4, 1
dcl_cb cb0[2]
dcl_lds_id(0) 256
dcl_literal l0, 1, 0, 0, 0
iand r0.x, vAbsTidFlat.x, l0.x
iadd g[vAbsTidFlat.x], g[vAbsTidFlat.x], cb0[r0.x]
end
)";

CALprogramGrid grid_of(const Program& program, CALuint groups) {
  return {program.func, {16, 4, 1}, {groups, 1, 1}, 0};
}

TEST_F(CalLaunch, EveryKindOfMemoryServesAsInputOutputAndConstants) {
  const Program program = load(kAddConstantIl);
  const Words data = pattern(128 * 5, 1);
  std::uint32_t addend = 0;
  for (const Kind in : kKinds) {
    for (const Kind constants : kKinds) {
      for (const Kind kind : kKinds) {
        const Surface out = make(kind, 128, 5);
        bind(program, {{"i0", make_with(data, in, 128, 5)},
                       {"cb0", make_with(Words{++addend}, constants, 1, 1)},
                       {"o0", out}});
        finish(run(program, {0, 0, 128, 5}));
        EXPECT_EQ(kind == Kind::created ? out.peek() : out.read(), plus(data, addend))
            << name_of(in) << ", " << name_of(constants) << ", " << name_of(kind);
      }
    }
  }
}

TEST_F(CalLaunch, WritesOnlyItsDomain) {
  const Program program = load(kAddConstantIl);
  const Words data = pattern(128 * 9, 1);
  bind(program, {{"i0", make_with(data, Kind::local, 128, 9)},
                 {"cb0", make_with(Words{1}, Kind::remote, 1, 1)}});
  for (const Kind kind : kKinds) {
    for (const CALdomain& domain :
         {CALdomain{3, 2, 70, 5}, {100, 7, 500, 500}, {0, 0, 0, 0}, {5, 5, 9, 0}, {200, 0, 4, 4}}) {
      Words expected = pattern(128 * 9, 2);
      const Surface out = make_with(expected, kind, 128, 9);
      bind(program, {{"o0", out}});
      finish(run(program, domain));
      for (CALuint y = domain.y; y < std::min(domain.y + domain.height, 9U); ++y) {
        for (CALuint x = domain.x; x < std::min(domain.x + domain.width, 128U); ++x)
          expected[y * 128 + x] = data[y * 128 + x] + 1;
      }
      EXPECT_EQ(out.read(), expected) << name_of(kind) << " at " << domain.x << ", " << domain.y;
    }
  }
}

TEST_F(CalLaunch, AResourceMayBeInputAndOutputAndMayStayMapped) {
  const Program program = load(kAddConstantIl);
  for (const Kind kind : kKinds) {
    Surface both = make(kind, 64, 4);
    CALuint pitch = 0;
    bind(program, {{"i0", both}, {"cb0", make_with(Words{5}, Kind::remote, 1, 1)}, {"o0", both}});
    ok(calResMap(&both.memory, &pitch, both.res, 0));
    both.poke(pattern(256, 1));
    run(program, {0, 0, 64, 4});
    finish(run(program, {0, 0, 64, 4}));
    EXPECT_EQ(both.peek(), plus(pattern(256, 1), 10)) << name_of(kind);
    ok(calResUnmap(both.res));
    run(program, {0, 0, 64, 4});
    EXPECT_EQ(both.read(), plus(pattern(256, 1), 15)) << name_of(kind);
  }
}

TEST_F(CalLaunch, ConstantsAreCapturedAtTheCall) {
  const Program by_value = load(kAddConstantIl), by_buffer = load(kAccumulateIl);
  const Surface constants = make(Kind::created, 2, 1, kUint4);
  const Surface pixels = make(Kind::local, 1, 1), sums = make(Kind::local, 64, 1, kUint4);
  bind(by_value, {{"i0", pixels}, {"cb0", constants}, {"o0", pixels}});
  bind(by_buffer, {{"g[]", sums}, {"cb0", constants}});
  CALprogramGrid grid = grid_of(by_buffer, 1);
  CALevent event = 0;
  for (std::uint32_t round = 0; round < 200; ++round) {
    constants.poke(Words(8, round / 2));
    run(by_value, {0, 0, 1, 1});
    ok(calCtxRunProgramGrid(&event, context, &grid));
  }
  constants.poke(Words(8, 0xBAD));
  EXPECT_EQ(pixels.read(), Words{9900});
  EXPECT_EQ(sums.read(), Words(256, 9900));
}

TEST_F(CalLaunch, ConstantsThatACommandIsWritingAreWaitedFor) {
  const Program program = load(kAddConstantIl);
  for (const Kind kind : kKinds) {
    const Surface constants = make_with(Words{1}, kind, 1, 1), sum = make(Kind::local, 1, 1);
    bind(program, {{"i0", sum}, {"cb0", constants}, {"o0", sum}});
    for (int round = 0; round < 10; ++round) {
      run(program, {0, 0, 1, 1});
      copy(sum, constants);
    }
    EXPECT_EQ(sum.read(), Words{512}) << name_of(kind);
  }
}

TEST_F(CalLaunch, ConstantsCopiedIntoAMappedResourceAreWaitedForAfterTheUnmap) {
  const Program program = load(kAddConstantIl);
  const Surface sum = make(Kind::local, 512, 512),
                constants = make_with(Words(512 * 512, 1), Kind::local, 512, 512);
  bind(program, {{"i0", sum}, {"cb0", constants}, {"o0", sum}});
  for (int round = 0; round < 6; ++round) {
    void* mapped = nullptr;
    CALuint pitch = 0;
    run(program, {0, 0, 1, 1});
    ok(calResMap(&mapped, &pitch, constants.res, 0));
    copy(sum, constants);
    ok(calResUnmap(constants.res));
  }
  EXPECT_EQ(sum.read().front(), 32U);
}

TEST_F(CalLaunch, ConstantsReachAsFarAsThePitch) {
  const Program program = load(kAccumulateIl);
  for (const Kind kind : {Kind::local, Kind::remote}) {
    const Surface sums = make(Kind::local, 2, 1, kUint4);
    Surface constants = make(kind, 1, 1);
    CALuint pitch = 0;
    ok(calResMap(&constants.memory, &pitch, constants.res, 0));
    constants.poke(pattern(8, 1));
    ok(calResUnmap(constants.res));
    bind(program, {{"g[]", sums}, {"cb0", constants}});
    CALprogramGrid grid = grid_of(program, 1);
    CALevent event = 0;
    ok(calCtxRunProgramGrid(&event, context, &grid));
    EXPECT_EQ(sums.read(), pattern(8, 1)) << name_of(kind);
  }
}

TEST_F(CalLaunch, AnArrayOfGridsRunsWholeOrNotAtAll) {
  const Program program = load(kAccumulateIl);
  for (const Kind kind : kKinds) {
    const Surface sums = make(kind, 64, 3, kUint4);
    bind(program, {{"g[]", sums}, {"cb0", make_with(Words(8, 1), Kind::local, 2, 1, kUint4)}});
    std::array grids = {grid_of(program, 2), grid_of(program, 0), grid_of(program, 1),
                        grid_of({}, 1)};
    CALprogramGridArray array = {grids.data(), 4, 0};
    CALevent event = 0;
    EXPECT_EQ(calCtxRunProgramGridArray(&event, context, &array), CAL_RESULT_ERROR);
    array.num = 3;
    ok(extension<PFNCALCTXRUNPROGRAMGRIDARRAY>(CAL_EXT_COMPUTE_SHADER, "calCtxRunProgramGridArray")(
        &event, context, &array));
    finish(event);

    Words expected(256, 2);
    expected.resize(512, 1);
    expected.resize(768, 0);
    EXPECT_EQ(sums.read(), expected) << name_of(kind);
  }
}

TEST_F(CalLaunch, SaysWhyALaunchCannotRun) {
  const Program pixel = load(kAddConstantIl), compute = load(kAccumulateIl);
  const Surface surface = make(Kind::local, 64, 1, kUint4), released = make(Kind::local, 1, 1);
  const CALdomain domain = {0, 0, 1, 1};
  CALevent event = 0;
  const auto launch = [&](const Program& program) {
    return calCtxRunProgram(&event, context, program.func, &domain);
  };
  bind(pixel, {{"i0", surface}, {"o0", surface}});
  EXPECT_THAT(launch(pixel), Refused(CAL_RESULT_ERROR, "'cb0', and nothing is bound"));
  bind(pixel, {{"cb0", released}});
  ok(calCtxReleaseMem(context, released.mem));
  EXPECT_THAT(launch(pixel), Refused(CAL_RESULT_ERROR, "has been released"));

  bind(compute, {{"g[]", surface}, {"cb0", surface}});
  EXPECT_THAT(launch(compute), Refused(CAL_RESULT_ERROR, "calCtxRunProgramGrid"));
  CALprogramGrid too_wide = {compute.func, {4096, 1, 1}, {1, 1, 1}, 0};
  EXPECT_THAT(calCtxRunProgramGrid(&event, context, &too_wide), Refused(CAL_RESULT_ERROR, "4096"));

  const CALname stale = name(pixel, "i0");
  ok(calModuleUnload(context, pixel.module));
  EXPECT_THAT(launch(pixel), Refused(CAL_RESULT_ERROR, "unloaded"));
  EXPECT_EQ(calCtxSetMem(context, stale, surface.mem), CAL_RESULT_BAD_HANDLE);
}

TEST_F(CalLaunch, EachModuleHasItsOwnNames) {
  const Program one = load(kAddConstantIl), two = load(kAddConstantIl);
  EXPECT_EQ(name(one, "i0"), name(one, "I0"));
  CALuint handle = 0;
  EXPECT_THAT(calModuleGetName(&handle, context, one.module, "i1"),
              Refused(CAL_RESULT_ERROR, "it has: i0, o0, cb0, s0"));
  EXPECT_THAT(calModuleGetEntry(&handle, context, one.module, "start"),
              Refused(CAL_RESULT_ERROR, "it has: main"));

  const Surface a = make(Kind::local, 1, 1), b = make(Kind::local, 1, 1);
  bind(one, {{"i0", a}, {"cb0", make_with(Words{1}, Kind::remote, 1, 1)}, {"o0", b}});
  bind(two, {{"i0", b}, {"cb0", make_with(Words{10}, Kind::remote, 1, 1)}, {"o0", a}});
  for (const Program& program : {one, two, one, two}) run(program, {0, 0, 1, 1});
  ok(calModuleUnload(context, two.module));
  EXPECT_EQ(a.read(), Words{22});
}

TEST_F(CalLaunch, ThreadsLaunchOneKernelWithTheirOwnBindings) {
  std::vector<std::future<Words>> threads;
  for (std::uint32_t thread = 0; thread < 4; ++thread) {
    threads.push_back(std::async(std::launch::async, [this, thread] {
      const Program program = load(kAddConstantIl);
      const Surface sum = make(Kind::local, 1, 1);
      bind(program,
           {{"i0", sum}, {"cb0", make_with(Words{thread}, Kind::remote, 1, 1)}, {"o0", sum}});
      for (int round = 0; round < 50; ++round) run(program, {0, 0, 1, 1});
      return sum.read();
    }));
  }
  for (std::uint32_t thread = 0; thread < 4; ++thread)
    EXPECT_EQ(threads[thread].get(), Words{50 * thread});
}

TEST_F(CalLaunch, FuncInfoIsWholeForNewCodeAndShortForOldBinaries) {
  const Program program = load(kAccumulateIl);
  CALfuncInfo info = {};
  ok(calModuleGetFuncInfo(&info, context, program.module, program.func));
  EXPECT_EQ(info.numThreadPerGroup, 64U);
  EXPECT_EQ(info.numThreadPerGroupY, 4U);
#ifndef __ELF__
  ok(extension<PFNCALMODULEGETFUNCINFOSIZED>(CAL_EXT_OPENCL, "calModuleGetFuncInfoSized")(
      &info, sizeof info, context, program.module, program.func));
#endif
  EXPECT_EQ(info.wavefrontSize, 64U);
  EXPECT_EQ(info.LDSSizeUsed, 256U);

  const auto symbol =
      extension<PFNCALMODULEGETFUNCINFO>(CAL_EXT_COMPUTE_SHADER, "calModuleGetFuncInfo");
  Words words(sizeof info / 4, 0xEEEEEEEE);
  ok(symbol(reinterpret_cast<CALfuncInfo*>(words.data()), context, program.module, program.func));
  EXPECT_EQ(words[4], 64U);
  EXPECT_EQ(Words(words.begin() + 10, words.end()), Words(13, 0xEEEEEEEE));
  EXPECT_EQ(symbol(&info, context, program.module, load(kAccumulateIl).func),
            CAL_RESULT_BAD_HANDLE);
}

TEST_F(CalLaunch, FourBillionGroupsAreRefused) {
  const Surface out = make(Kind::local, 1, 1, kUint4);
  const Program pixels = load("il_ps_2_0\ndcl_output_generic o0\nmov o0, r0.0000\nend\n");
  const Program threads = load("il_cs_2_0\ndcl_num_thread_per_group 64\nmov g[0], r0.0000\nend\n");
  const Program opencl = load("kernel void k(global int* o0) { *o0 = 0; }", CAL_LANGUAGE_OPENCL_C);
  bind(pixels, {{"o0", out}});
  bind(threads, {{"g[]", out}});
  bind(opencl, {{"o0", out}});
  const auto too_many = Refused(CAL_RESULT_ERROR, "the limit is 4294967295");
  CALevent event = 0;
  for (const CALuint side : {1U << 20, 0xFFFFFFFFU}) {
    const CALdomain domain = {0, 0, side, side};
    for (const CALfunc func : {pixels.func, opencl.func})
      EXPECT_THAT(calCtxRunProgram(&event, context, func, &domain), too_many);
  }
  for (const CALdomain3D size : {CALdomain3D{65536, 65536, 1}, {1U << 31, 1U << 31, 4}}) {
    for (const CALfunc func : {threads.func, opencl.func}) {
      CALprogramGrid grid = {func, {64, 1, 1}, size, 0};
      EXPECT_THAT(calCtxRunProgramGrid(&event, context, &grid), too_many);
    }
  }
}

}  // namespace
}  // namespace clferry::cal::test
