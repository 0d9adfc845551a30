// clferry_bench: reads its flags, opens the device and runs the families of cases.

#include "harness/console.hpp"
#include "harness/suite.hpp"

#include <clferry/clferry.hpp>
#include <clferry/detail/system.hpp>
#include <support/command_line.hpp>

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <stdexcept>
#include <string>
#include <vector>

namespace clferry::bench {
namespace {

constexpr std::size_t kSmallestBytes = 4 * kKiB;
constexpr std::size_t kLargestBytes = kGiB;

constexpr const char* kDescription =
    R"(Times clferry beside plain OpenCL, and CUDA where it can, and checks every byte. Time is the median
wall time of clferry; vs_NAME is that baseline's time over clferry's, so above 1 clferry is faster.

Google Benchmark's options work too, among them:
  --benchmark_list_tests     list the cases
  --benchmark_filter=REGEX   run the cases that match, such as ^upload/ordinary
  --benchmark_out=FILE       also write the results as JSON
  --benchmark_repetitions=N  run each case N times)";

struct Flags {
  std::string device;
  std::size_t max_bytes = kLargestBytes;
  bool no_cuda = false;
  bool quick = false;
};

/// Gives Google Benchmark its options, and returns the other words.
std::vector<std::string> start_google_benchmark(support::Arguments arguments) {
  static std::vector<std::string> its_words = {"clferry_bench"};  // It keeps the first.
  std::vector<std::string> others;
  for (auto word = arguments.begin(); word != arguments.end(); ++word) {
    if (!word->starts_with("--benchmark_")) {
      others.push_back(*word);
      continue;
    }
    its_words.push_back(*word);
    // It takes a value only after "=", and this program has no operands.
    if (word->find('=') == std::string::npos && word + 1 != arguments.end() &&
        !word[1].starts_with('-')) {
      its_words.back() += "=" + *++word;
    }
  }

  std::vector<char*> pointers(its_words.size());
  std::ranges::transform(its_words, pointers.begin(),
                         [](std::string& word) { return word.data(); });
  int left = static_cast<int>(pointers.size());
  // For such a value it would print its help, and exit with 0.
  benchmark::Initialize(&left, pointers.data(), [] {
    throw support::UsageError("Google Benchmark does not know that format, colour or time unit");
  });
  if (left > 1) throw support::UsageError(fmt::format("cannot use '{}'", pointers[1]));
  return others;
}

Flags read_flags(support::Arguments arguments) {
  Flags flags;
  support::CommandLine line("clferry_bench", "", kDescription);
  line.device(flags.device);
  line.size("max-size", "the largest transfer, rounded down to a power of two; 4 KiB to 1 GiB",
            flags.max_bytes);
  line.flag("no-cuda", "leave the CUDA baselines out", flags.no_cuda);
  line.flag("quick", "one round of each case on small arenas: checks the bytes, times nothing well",
            flags.quick);
  line.parse(start_google_benchmark(arguments));
  if (flags.max_bytes < kSmallestBytes)
    throw support::UsageError("--max-size must be at least 4 KiB");
  flags.max_bytes = std::min(flags.max_bytes, kLargestBytes);
  return flags;
}

/// The largest arena that fits: a run holds about a dozen in host memory, and six on the device.
std::size_t affordable_bytes(const DeviceInfo& device) {
  const auto device_share =
      static_cast<std::size_t>(std::min<std::uint64_t>(device.memory_bytes / 7, kLargestBytes));
  return std::bit_floor(std::min(
      {device_share, device.max_allocation_bytes, detail::system::usable_memory_bytes() / 16}));
}

void describe(const DeviceInfo& device) {
  benchmark::AddCustomContext("clferry", std::string(version()));
  benchmark::AddCustomContext("device", device.name);
  benchmark::AddCustomContext("driver", device.platform + " " + device.driver_version);
  benchmark::AddCustomContext(
      "path", fmt::format("{}: {}", to_string(device.route.path), device.route.reason));
}

int run(support::Arguments arguments) {
  const Flags flags = read_flags(arguments);
  Engine engine = Engine::open(flags.device);
  describe(engine.info());

  const std::size_t affordable = affordable_bytes(engine.info());
  const std::size_t max_bytes = std::bit_floor(std::min(flags.max_bytes, affordable));
  if (affordable < flags.max_bytes) {
    Suite::skip("sizes above " + format_size(affordable), "too little host or device memory");
  }
  const std::string no_cuda = flags.no_cuda ? "--no-cuda was given" : cuda_obstacle(engine.info());
  if (!no_cuda.empty()) Suite::skip("cuda", no_cuda);

  const std::size_t arena_bytes = flags.quick ? std::min(2 * max_bytes, affordable) : affordable;
  Workbench workbench(std::move(engine), arena_bytes, no_cuda.empty());
  Suite suite(workbench, max_bytes, flags.quick);
  suite.add_families();
  const std::size_t cases = run_and_print_cases();
  benchmark::ClearRegisteredBenchmarks();
  benchmark::Shutdown();
  if (cases == 0) throw support::UsageError("no case matches the filter" + Suite::skipped());
  if (!suite.failure().empty()) throw std::runtime_error(suite.failure());
  return 0;
}

}  // namespace
}  // namespace clferry::bench

int main(int argc, char** argv) {
  return clferry::support::run_program("clferry_bench", argc, argv, clferry::bench::run);
}
