#include "harness/suite.hpp"

#include <clferry/size.hpp>

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace clferry::bench {
namespace {

std::vector<void (*)(Suite&)>& families() {
  static std::vector<void (*)(Suite&)> all;
  return all;
}

std::map<std::string, double> counters_of(const Comparison& comparison,
                                          const std::vector<Measurement>& measurements) {
  std::map<std::string, double> counters;
  for (std::size_t index = 0; index < measurements.size(); ++index) {
    const std::string& name = comparison.contenders[index].name;
    const std::string prefix = index == 0 ? "" : name + "_";
    const double seconds = measurements[index].median_seconds;
    if (comparison.bytes != 0) {
      counters[prefix + "GBps"] = static_cast<double>(comparison.bytes) / seconds / 1e9;
      counters[prefix + "cpu_ms_per_GB"] =
          10 * measurements[index].cpu_percent / counters[prefix + "GBps"];
    } else if (index != 0) {
      counters[prefix + "us"] = seconds * 1e6;
    }
    if (index != 0) counters["vs_" + name] = seconds / measurements.front().median_seconds;
    if (comparison.report_cpu) counters[prefix + "cpu_percent"] = measurements[index].cpu_percent;
  }
  if (comparison.annotate) comparison.annotate(counters);
  return counters;
}

void run_case(benchmark::State& state, Comparison comparison, bool quick) {
  if (quick) comparison.warm_up = false;
  Effort effort;
  effort.most_rounds *= comparison.rounds_factor;
  if (quick) effort = {.least_rounds = 1, .most_rounds = 1};
  while (state.KeepRunning()) {
    const std::vector<Measurement> measurements = measure(comparison, effort);
    state.SetIterationTime(measurements.front().median_seconds);
    for (const auto& [name, value] : counters_of(comparison, measurements)) {
      state.counters[name] = value;
    }
  }
}

}  // namespace

Family::Family(void (*add_cases)(Suite&)) { families().push_back(add_cases); }

Suite::Suite(Workbench& workbench, std::size_t max_bytes, bool quick)
    : workbench_(workbench), max_bytes_(max_bytes), quick_(quick) {}

void Suite::add_families() {
  for (const auto add_cases : families()) add_cases(*this);
}

std::vector<std::size_t> Suite::sizes(std::initializer_list<std::size_t> wanted) const {
  std::vector<std::size_t> allowed;
  for (const std::size_t bytes : wanted) allowed.push_back(std::min(bytes, max_bytes_));
  allowed.erase(std::unique(allowed.begin(), allowed.end()), allowed.end());
  return allowed;
}

void Suite::add(const std::string& name, std::function<Comparison()> set_up) {
  auto body = [this, name, set_up = std::move(set_up)](benchmark::State& state) {
    // A failed case leaves the shared arenas in no known state.
    if (!failure_.empty()) return state.SkipWithError("not run, since an earlier case failed");
    try {
      run_case(state, set_up(), quick_);
    } catch (const std::exception& error) {
      failure_ = name + ": " + error.what();
      state.SkipWithError(error.what());
      while (state.KeepRunning()) {
      }
    }
  };
  // The rounds of a comparison are one iteration to Google Benchmark, which has no medians of
  // interleaved samples.
  benchmark::RegisterBenchmark(name.c_str(), std::move(body))
      ->Iterations(1)
      ->UseManualTime()
      ->Unit(benchmark::kMicrosecond);
}

void Suite::skip(const std::string& what, const std::string& reason) {
  benchmark::AddCustomContext("skipped " + what, reason);
  skipped() += "\nskipped " + what + ": " + reason;
}

std::string& Suite::skipped() {
  static std::string lines;
  return lines;
}

std::string case_name(std::string_view job, std::string_view variant, std::size_t bytes) {
  std::string size = format_size(bytes);
  std::erase(size, ' ');
  return fmt::format("{}/{}/{}", job, variant, size);
}

}  // namespace clferry::bench
