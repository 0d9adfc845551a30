#include "overlap.hpp"

#include "pattern.hpp"
#include "timing.hpp"

#include <support/plain_opencl.hpp>

#include <fmt/format.h>

#include <array>

namespace clferry::check {
namespace {

constexpr Word kMultiplier = 1664525;
constexpr Word kIncrement = 1013904223;
constexpr std::size_t kWorkItemsPerUnit = 64;

// The multiplier is an argument, so that the compiler cannot merge steps.
constexpr const char* kSource = R"(
kernel void spin(global uint* results, uint seed, uint steps, uint multiplier, uint increment) {
  uint x = seed + (uint)get_global_id(0);
  for (uint step = 0; step < steps; ++step) x = x * multiplier + increment;
  results[get_global_id(0)] = x;
})";

}  // namespace

OverlapProbe::OverlapProbe(const Engine& engine)
    : engine_(engine),
      work_items_(std::max(1U, engine.info().compute_units) * kWorkItemsPerUnit),
      kernel_(engine.build(kSource, "spin")),
      results_(engine.allocate(work_items_ * sizeof(Word))) {
  start_kernel().wait();  // Some drivers compile at the first launch.
}

Event OverlapProbe::start_kernel() {
  support::set_arguments(kernel_.native(), results_.native(), ++seed_, steps_, kMultiplier,
                         kIncrement);
  return engine_.enqueue([this](cl_command_queue queue, cl_event* last) {
    return clEnqueueNDRangeKernel(queue, kernel_.native(), 1, nullptr, &work_items_, nullptr, 0,
                                  nullptr, last);
  });
}

void OverlapProbe::check_kernel() const {
  // All the steps together are one step with other constants, found by repeated squaring.
  Word multiplier = 1;
  Word increment = 0;
  for (Word left = steps_, a = kMultiplier, c = kIncrement; left != 0;
       left /= 2, c = c * a + c, a *= a) {
    if (left % 2 == 0) continue;
    multiplier *= a;
    increment = increment * a + c;
  }
  std::vector<Word> results(work_items_);
  engine_.download(results, results_).wait();
  for (Word item = 0; item < results.size(); ++item) {
    if (results[item] != (seed_ + item) * multiplier + increment) {
      throw WrongBytes(fmt::format("the result of a kernel's work-item {} came back wrong", item));
    }
  }
}

double OverlapProbe::measure(const std::function<Event()>& start_copy,
                             const std::function<void()>& check, double seconds) {
  const auto time_copy = [&](bool with_kernel) {
    const double time = seconds_of([&] {
      const Event kernel = with_kernel ? start_kernel() : Event();
      start_copy().wait();
      kernel.wait();
    });
    check();
    if (with_kernel) check_kernel();
    return time;
  };
  const auto time_kernel = [&] { return seconds_of([&] { start_kernel().wait(); }); };

  // A short kernel's time is mostly its launch, so the length is approached in a few steps.
  const double wanted = time_copy(false);
  for (int attempt = 0; attempt < 4; ++attempt) {
    steps_ = static_cast<cl_uint>(std::clamp(steps_ * wanted / time_kernel(), 1.0, 1e9));
  }
  const auto [copy, kernel, together] = medians_over(seconds, [&] {
    return std::array{time_copy(false), time_kernel(), time_copy(true)};
  });
  return std::clamp((copy + kernel - together) / std::min(copy, kernel), 0.0, 1.0);
}

}  // namespace clferry::check
