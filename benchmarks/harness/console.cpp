#include "harness/console.hpp"

#include <support/text.hpp>

#include <benchmark/benchmark.h>

#include <utility>
#include <vector>

namespace clferry::bench {
namespace {

/// Moves each run's counters into its label, and hands it to the console.
class PlainFigures final : public benchmark::BenchmarkReporter {
 public:
  explicit PlainFigures(BenchmarkReporter& console) : console_(console) {}

  bool ReportContext(const Context& context) override { return console_.ReportContext(context); }
  void Finalize() override { console_.Finalize(); }

  void ReportRuns(const std::vector<Run>& reports) override {
    std::vector<Run> runs = reports;
    for (Run& run : runs) {
      for (const auto& [name, counter] : std::exchange(run.counters, {})) {
        run.report_label += (run.report_label.empty() ? "" : " ") + name + "=" +
                            support::format_figure(counter.value);
      }
    }
    console_.ReportRuns(runs);
  }

 private:
  BenchmarkReporter& console_;
};

}  // namespace

std::size_t run_and_print_cases() {
  // Google Benchmark keeps this reporter, which --benchmark_format chooses, for the whole process.
  benchmark::BenchmarkReporter* const display = benchmark::CreateDefaultDisplayReporter();
  PlainFigures console(*display);
  const bool is_console = dynamic_cast<benchmark::ConsoleReporter*>(display) != nullptr;
  return benchmark::RunSpecifiedBenchmarks(is_console ? &console : display);
}

}  // namespace clferry::bench
