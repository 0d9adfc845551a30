// Samplers, domain parameters and counters.

#include "fixture.hpp"

#include <chrono>
#include <cstdio>
#include <fstream>
#include <thread>

namespace clferry::cal::test {
namespace {

using CalExtension = CalTest;

TEST_F(CalExtension, SamplerParametersChangeWhatLiesPastTheEdge) {
  const auto set =
      extension<PFNCALSETSAMPLERPARAMS>(CAL_EXT_SAMPLER_PARAM, "calCtxSetSamplerParams");
  const auto get =
      extension<PFNCALGETSAMPLERPARAMS>(CAL_EXT_SAMPLER_PARAM, "calCtxGetSamplerParameter");
  const Program program = load(kAddConstantIl);
  const Surface out = make(Kind::local, 5, 1);
  bind(program, {{"i0", make_with(Words{1, 2}, Kind::local, 2, 1)},
                 {"cb0", make(Kind::remote, 1, 1)},
                 {"o0", out}});
  const CALname sampler = name(program, "s0");
  const auto sampled = [&] {
    run(program, {0, 0, 5, 1});
    return out.read();
  };

  CALuint wrap = CAL_SAMPLER_WRAP_REPEAT;
  ok(set(context, sampler, CAL_SAMPLER_PARAM_WRAP_S, &wrap));
  EXPECT_EQ(sampled(), (Words{1, 2, 1, 2, 1}));

  float wrap_as_float = CAL_SAMPLER_WRAP_CLAMP_TO_BORDER;
  Words border = {7, 0, 0, 0};
  ok(set(context, sampler, CAL_SAMPLER_PARAM_WRAP_S, &wrap_as_float));
  ok(set(context, sampler, CAL_SAMPLER_PARAM_BORDER_COLOR, border.data()));
  EXPECT_EQ(sampled(), (Words{1, 2, 7, 7, 7}));

  ok(set(context, sampler, CAL_SAMPLER_PARAM_DEFAULT, nullptr));
  ok(get(context, sampler, CAL_SAMPLER_PARAM_WRAP_S, &wrap));
  EXPECT_EQ(wrap, CAL_SAMPLER_WRAP_CLAMP_TO_EDGE);
  EXPECT_EQ(sampled(), (Words{1, 2, 2, 2, 2}));

  CALuint value = 8;
  EXPECT_EQ(set(context, sampler, CAL_SAMPLER_PARAM_WRAP_T, &value), CAL_RESULT_INVALID_PARAMETER);
  EXPECT_EQ(set(context, sampler, CAL_SAMPLER_PARAM_MIN_FILTER, &value), CAL_RESULT_NOT_SUPPORTED);
  EXPECT_EQ(set(context, sampler, CAL_SAMPLER_PARAM_WRAP_T, nullptr), CAL_RESULT_INVALID_PARAMETER);
  EXPECT_EQ(set(context, name(program, "o0"), CAL_SAMPLER_PARAM_WRAP_T, &wrap),
            CAL_RESULT_BAD_HANDLE);
  EXPECT_EQ(calCtxSetMem(context, sampler, out.mem), CAL_RESULT_BAD_NAME_TYPE);
}

TEST_F(CalExtension, DomainParametersAreInterpolatedAtPixelCentres) {
  const Program program = load(
      "il_ps_2_0\ndcl_input_interp(linear) v1.xy\ndcl_output_generic o0\nmov o0, v1.xy00\nend\n");
  const Surface out = make(Kind::remote, 2, 2, kFloat2);
  bind(program, {{"o0", out}});
  CALdomainparam parameters = {};
  parameters.param1 = {{0, 100, 0, 0}, {0, 108, 0, 0}, {4, 108, 0, 0}};
  const CALdomain domain = {0, 0, 2, 2};
  CALevent event = 0;
  ok(extension<PFNCALCTXRUNPROGRAMPARAMS>(CAL_EXT_DOMAIN_PARAMS, "calCtxRunProgramParams")(
      &event, context, program.func, &domain, &parameters));
  EXPECT_EQ(out.read<float>(), (Floats{1, 102, 3, 102, 1, 106, 3, 106}));
}

class CalCounter : public CalTest {
 protected:
  void SetUp() override {
    start();
    begin = extension<PFNCALCTXBEGINCOUNTER>(CAL_EXT_COUNTERS, "calCtxBeginCounter");
    end = extension<PFNCALCTXENDCOUNTER>(CAL_EXT_COUNTERS, "calCtxEndCounter");
    get = extension<PFNCALCTXGETCOUNTER>(CAL_EXT_COUNTERS, "calCtxGetCounter");
  }

  CALcounter create(CALcountertype type) {
    CALcounter counter = 0;
    ok(extension<PFNCALCTXCREATECOUNTER>(CAL_EXT_COUNTERS, "calCtxCreateCounter")(&counter, context,
                                                                                  type));
    return counter;
  }

  PFNCALCTXBEGINCOUNTER begin = nullptr;
  PFNCALCTXENDCOUNTER end = nullptr;
  PFNCALCTXGETCOUNTER get = nullptr;
  CALfloat share = -1;
};

TEST_F(CalCounter, IdleIsOneWithoutKernelsAndLessWithThem) {
  const Program program = load(kAddConstantIl);
  const Surface sum = make(Kind::local, 512, 512);
  bind(program, {{"i0", sum}, {"cb0", make_with(Words{1}, Kind::remote, 1, 1)}, {"o0", sum}});
  const CALcounter idle = create(CAL_COUNTER_IDLE);
  run(program, {0, 0, 512, 512});

  ok(begin(context, idle));
  ok(end(context, idle));
  ok(get(&share, context, idle));
  EXPECT_EQ(share, 1.0F);

  ok(begin(context, idle));
  std::this_thread::sleep_for(std::chrono::milliseconds(1));
  run(program, {0, 0, 512, 512});
  ok(end(context, idle));
  run(program, {0, 0, 512, 512});
  ok(get(&share, context, idle));
  EXPECT_GT(share, 0.0F);
  EXPECT_LT(share, 1.0F);
  EXPECT_EQ(sum.read(), Words(512 * 512, 3));
}

TEST_F(CalCounter, KeepsItsLaunchesInTheTrace) {
  constexpr int kLaunches = 20;
  const std::string path =
      ::testing::TempDir() + "cal_trace_" + std::to_string(clferry::test::process_id());
  const ScopedVariable trace("CLFERRY_TRACE", path);
  ok(calShutdown());
  start();
  const Program program = load(kAddConstantIl);
  const Surface sum = make(Kind::local, 1, 1);
  bind(program, {{"i0", sum}, {"cb0", make_with(Words{1}, Kind::remote, 1, 1)}, {"o0", sum}});
  ok(begin(context, create(CAL_COUNTER_IDLE)));
  for (int i = 0; i < kLaunches; ++i) finish(run(program, {0, 0, 1, 1}));
  ok(calShutdown());

  int kernels = 0;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);)
    kernels += line.find(R"("cat":"kernel")") != std::string::npos ? 1 : 0;
  std::remove(path.c_str());
  EXPECT_GE(kernels, kLaunches);
}

TEST_F(CalCounter, InventsNoResult) {
  const CALcounter idle = create(CAL_COUNTER_IDLE),
                   cache = create(CAL_COUNTER_INPUT_CACHE_HIT_RATE);
  EXPECT_THAT(get(&share, context, idle), Refused(CAL_RESULT_ERROR, "no result yet"));
  EXPECT_EQ(end(context, idle), CAL_RESULT_ERROR);
  ok(begin(context, cache));
  EXPECT_EQ(begin(context, cache), CAL_RESULT_ALREADY);
  ok(end(context, cache));
  EXPECT_THAT(get(&share, context, cache), Refused(CAL_RESULT_NOT_SUPPORTED, "cannot measure"));
  ok(extension<PFNCALCTXDESTROYCOUNTER>(CAL_EXT_COUNTERS, "calCtxDestroyCounter")(context, idle));
  EXPECT_EQ(begin(context, idle), CAL_RESULT_BAD_HANDLE);
}

}  // namespace
}  // namespace clferry::cal::test
