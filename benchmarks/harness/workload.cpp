#include "harness/workload.hpp"

#include "harness/comparison.hpp"

#include <support/plain_opencl.hpp>

#include <algorithm>
#include <cmath>

namespace clferry::bench {
namespace {

// The step is an argument so that the compiler cannot fold the rounds into one.
constexpr std::string_view kSource = R"(
  kernel void advance(global const uint* in, global uint* out, ulong first,
                      uint factor, uint addend, uint rounds) {
    const size_t index = first + get_global_id(0);
    uint word = in[index];
    for (uint round = 0; round < rounds; ++round) word = word * factor + addend;
    out[index] = word;
  })";

constexpr Transform kStep = {1664525, 1013904223};

Transform then(Transform first, Transform second) {
  return {first.factor * second.factor, first.addend * second.factor + second.addend};
}

}  // namespace

Workload::Workload(const Engine& engine) : kernel_(engine.build(kSource, "advance")) {}

void Workload::calibrate(double seconds, const std::function<void()>& run) {
  constexpr double kMostRounds = 4e9;
  run();  // Some drivers compile at the first launch.
  for (int attempt = 0; attempt < 12; ++attempt) {
    const double scale = seconds / seconds_of(run);
    const double rounds = std::clamp(std::round(rounds_ * std::min(scale, 64.0)), 1.0, kMostRounds);
    if (std::abs(scale - 1) < 0.05 || rounds == rounds_) return;
    rounds_ = static_cast<cl_uint>(rounds);
  }
}

Transform Workload::transform() const {
  Transform whole;
  Transform power = kStep;
  for (cl_uint left = rounds_; left != 0; left /= 2, power = then(power, power)) {
    if (left % 2 != 0) whole = then(whole, power);
  }
  return whole;
}

cl_int Workload::launch(const Chunk& chunk) const {
  return chunk.launch(kernel_, chunk.inputs[0], chunk.outputs[0], cl_ulong{0}, kStep.factor,
                      kStep.addend, rounds_);
}

void Workload::enqueue(cl_command_queue queue, cl_mem in, cl_mem out, std::size_t position,
                       std::size_t bytes, std::span<const cl_event> after, cl_event* done) const {
  const std::size_t words = bytes / sizeof(cl_uint);
  support::set_arguments(kernel_.native(), in, out, cl_ulong{position / sizeof(cl_uint)},
                         kStep.factor, kStep.addend, rounds_);
  support::check(clEnqueueNDRangeKernel(queue, kernel_.native(), 1, nullptr, &words, nullptr,
                                        static_cast<cl_uint>(after.size()),
                                        after.empty() ? nullptr : after.data(), done),
                 "clEnqueueNDRangeKernel");
}

}  // namespace clferry::bench
