#include "job.hpp"

#include <support/parallel.hpp>
#include <support/plain_opencl.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <stdexcept>

namespace overlap {
namespace {

namespace support = clferry::support;

constexpr std::size_t kWavefront = 64;

// A pass is one step of a linear congruential generator. Any number of steps fold into one, so the
// host checks a long kernel quickly; the step is an argument so that the compiler cannot do so too.
constexpr Word kFactor = 1664525;
constexpr Word kAddend = 1013904223;
constexpr std::string_view kSource = R"(
  #define CHURN(T, index) { \
    T value = ((global const T*)in)[index]; \
    for (uint pass = 0; pass < passes; ++pass) value = value * factor + addend; \
    ((global T*)out)[index] = value; \
  }
  kernel void churn(global const uint* in, global uint* out, ulong words,
                    uint factor, uint addend, uint passes) {
    const size_t item = get_global_id(0), items = get_global_size(0);
    const size_t vectors = words / vec_step(VECTOR), share = (vectors + items - 1) / items;
    for (size_t turn = 0; turn < share; ++turn) {
      const size_t index = IN_RUNS ? item * share + turn : turn * items + item;
      if (index < vectors) CHURN(VECTOR, index)
    }
    if (item < words % vec_step(VECTOR)) CHURN(uint, words - 1 - item)
  })";

/// A GPU wants neighbouring work-items on neighbouring bytes, a CPU a long run for each.
std::string_view build_options(const clferry::DeviceInfo& device) {
  return device.kind == clferry::DeviceKind::cpu ? "-DVECTOR=uint16 -DIN_RUNS=1"
                                                 : "-DVECTOR=uint4 -DIN_RUNS=0";
}

template <class Work>
double best_seconds(const Work& work) {
  std::chrono::duration<double> best = std::chrono::hours(1);
  for (int attempt = 0; attempt < 3; ++attempt) {
    const auto start = std::chrono::steady_clock::now();
    work();
    best = std::min<std::chrono::duration<double>>(best, std::chrono::steady_clock::now() - start);
  }
  return best.count();
}

}  // namespace

Job::Job(const clferry::Engine& engine, std::size_t bytes, unsigned wavefronts)
    : engine_(engine),
      kernel_(engine.build(kSource, "churn", build_options(engine.info()))),
      work_items_(kWavefront * wavefronts * engine.info().compute_units),
      input_(bytes / sizeof(Word)) {
  std::uint64_t state = 1;
  for (Word& word : input_) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    word = static_cast<Word>(state >> 32);
  }
}

void Job::refresh_input() {
  support::in_parallel(input_.size(), [this](std::size_t begin, std::size_t end) {
    for (std::size_t index = begin; index < end; ++index) ++input_[index];
  });
}

void Job::balance_passes() {
  constexpr double kMostPasses = 1e5;
  const std::size_t words = std::min<std::size_t>(input_.size(), 1 << 23);
  const clferry::PinnedMemory pinned = engine_.allocate_pinned(words * sizeof(Word));
  std::copy_n(input_.begin(), words, pinned.as<Word>().begin());
  const clferry::Buffer buffer = engine_.allocate(words * sizeof(Word));
  const double upload_seconds =
      best_seconds([&] { engine_.upload(buffer, pinned.bytes()).wait(); });

  const auto queue = support::create_queue(engine_.context(), engine_.device());
  for (int attempt = 0; attempt < 4; ++attempt) {
    const double kernel_seconds = best_seconds([&] {
      enqueue(queue.get(), buffer.native(), buffer.native(), words);
      support::check(clFinish(queue.get()), "clFinish");
    });
    passes_ = static_cast<unsigned>(
        std::clamp(std::round(passes_ * upload_seconds / kernel_seconds), 1.0, kMostPasses));
  }
}

void Job::enqueue(cl_command_queue queue, cl_mem in, cl_mem out, std::size_t words,
                  std::span<const cl_event> after, cl_event* done) const {
  support::set_arguments(kernel_.native(), in, out, cl_ulong{words}, kFactor, kAddend, passes_);
  support::check(clEnqueueNDRangeKernel(queue, kernel_.native(), 1, nullptr, &work_items_,
                                        &kWavefront, static_cast<cl_uint>(after.size()),
                                        after.empty() ? nullptr : after.data(), done),
                 "clEnqueueNDRangeKernel");
}

cl_int Job::launch(const clferry::Chunk& chunk) const {
  return chunk.launch(kernel_, clferry::NDRange{.global = {work_items_}, .local = {kWavefront}},
                      chunk.inputs[0], chunk.outputs[0], cl_ulong{chunk.count}, kFactor, kAddend,
                      passes_);
}

void Job::check(std::span<const Word> output) const {
  Word factor = 1;
  Word addend = 0;
  for (unsigned pass = 0; pass < passes_; ++pass) {
    factor *= kFactor;
    addend = addend * kFactor + kAddend;
  }
  support::in_parallel(input_.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t index = begin; index < end; ++index) {
      const Word expected = input_[index] * factor + addend;
      if (output[index] != expected) {
        throw std::runtime_error(
            fmt::format("wrong result at byte {}: {:#010x} in place of {:#010x}",
                        index * sizeof(Word), output[index], expected));
      }
    }
  });
}

}  // namespace overlap
