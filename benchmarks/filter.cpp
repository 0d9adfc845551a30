// filter: a stream that keeps one word in a hundred, against clferry's upload of its input alone.

#include "harness/copies.hpp"
#include "harness/suite.hpp"

#include <algorithm>
#include <limits>
#include <memory>
#include <numeric>
#include <stdexcept>

namespace clferry::bench {
namespace {

constexpr std::string_view kFilterSource = R"(
  kernel void keep_below(global const uint* in, global uint* out, global uint* kept, uint limit) {
    const uint word = in[get_global_id(0)];
    if (word < limit) out[atomic_inc(kept)] = word;
  })";

constexpr cl_uint kOnePercent = std::numeric_limits<cl_uint>::max() / 100;

Comparison compare_filter(Workbench& workbench, std::size_t bytes) {
  const Engine& engine = workbench.engine();
  const Kernel kernel = engine.build(kFilterSource, "keep_below");
  const std::span words(
      reinterpret_cast<const cl_uint*>(workbench.host(Memory::ordinary).source.data()),
      bytes / sizeof(cl_uint));

  // The kernel keeps its words in any order, so they are checked by their number and their sum.
  struct Result {
    std::vector<cl_uint> words;
    std::size_t count = 0;
  };
  const auto result = std::make_shared<Result>();
  std::ranges::copy_if(words, std::back_inserter(result->words),
                       [](cl_uint word) { return word < kOnePercent; });
  const auto take_sum = [result] {
    const cl_ulong sum = std::accumulate(result->words.begin(), result->words.end(), cl_ulong{0});
    std::ranges::fill(result->words, 0);
    return sum;
  };
  const auto check = [=, expected = take_sum()] {
    if (take_sum() != expected || result->count != result->words.size())
      throw std::runtime_error("wrong data in the words that were kept");
  };
  const auto run = [=, &engine](std::size_t /*sample*/) {
    engine
        .stream({.inputs = {words}, .outputs = {counted(result->words, &result->count)}},
                [&](const Chunk& chunk) {
                  return chunk.launch(kernel, chunk.inputs[0], chunk.outputs[0], chunk.counter(0),
                                      kOnePercent);
                })
        .wait();
  };
  return {.contenders = {{.name = "clferry", .run = run, .check = check},
                         copier(workbench, "upload", Api::clferry, Memory::ordinary,
                                Direction::upload, bytes, 1)},
          .bytes = bytes};
}

void add_filter(Suite& suite) {
  const std::size_t bytes = suite.sizes({kGiB}).front();
  suite.add(case_name("filter", "ordinary", bytes),
            [=, &workbench = suite.workbench()] { return compare_filter(workbench, bytes); });
}

const Family kFilter(add_filter);

}  // namespace
}  // namespace clferry::bench
