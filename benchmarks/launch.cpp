// launch: a chain of short kernels and the wait for the last, against plain calls on one queue.

#include "harness/suite.hpp"

#include <support/plain_opencl.hpp>

#include <fmt/format.h>

#include <stdexcept>

namespace clferry::bench {
namespace {

Comparison compare_launches(const Engine& engine, cl_uint launches) {
  constexpr cl_uint kSamples = 16;
  const Kernel kernel =
      engine.build("kernel void add(global uint* sum, uint amount) { *sum += amount; }", "add");
  const Buffer sum = engine.allocate(sizeof(cl_uint));
  const support::Shared<cl_command_queue> queue =
      support::create_queue(engine.context(), engine.device());

  const auto chain = [=, &engine](std::size_t /*sample*/) {
    Event last;
    for (cl_uint n = 1; n <= launches; ++n)
      last = engine.launch(kernel, {.global = {1}}, {sum, n}, {last});
    last.wait();
  };
  const auto plain = [=](std::size_t /*sample*/) {
    const std::size_t one = 1;
    for (cl_uint n = 1; n <= launches; ++n) {
      support::set_arguments(kernel.native(), sum.native(), n);
      support::check(clEnqueueNDRangeKernel(queue.get(), kernel.native(), 1, nullptr, &one, nullptr,
                                            0, nullptr, nullptr),
                     "clEnqueueNDRangeKernel");
    }
    support::check(clFinish(queue.get()), "clFinish");
  };
  const auto prepare = [=, &engine] { engine.fill(sum, cl_uint{0}).wait(); };
  const auto check = [=] {
    cl_uint found = 0;
    support::check(clEnqueueReadBuffer(queue.get(), sum.native(), CL_TRUE, 0, sizeof found, &found,
                                       0, nullptr, nullptr),
                   "clEnqueueReadBuffer");
    if (found != kSamples * launches * (launches + 1) / 2)
      throw std::runtime_error(fmt::format("wrong data: the kernels' sum is {}", found));
  };
  return {.contenders = {{"clferry", prepare, chain, check}, {"opencl", prepare, plain, check}},
          .samples_per_turn = kSamples};
}

void add_launch(Suite& suite) {
  for (const cl_uint launches : {1, 100}) {
    suite.add(fmt::format("launch/chain/{}", launches), [=, &workbench = suite.workbench()] {
      return compare_launches(workbench.engine(), launches);
    });
  }
}

const Family kLaunch(add_launch);

}  // namespace
}  // namespace clferry::bench
