// clferry_bench: reads its flags, opens the device and runs the families of cases.

#include "harness/suite.hpp"

#include <clferry/clferry.hpp>

#include <benchmark/benchmark.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <stdexcept>

namespace clferry::bench {
namespace {

constexpr std::size_t kSmallestBytes = 4 * kKiB;
constexpr std::size_t kLargestBytes = kGiB;

constexpr std::string_view kHelp = R"(Usage: clferry_bench [OPTION]...

Times clferry beside plain OpenCL, and CUDA where it can, and checks every byte. Time is the median
wall time of clferry; vs_NAME is that twin's time over clferry's, so above 1 clferry is faster.

Options:
  --device DEVICE   a number from 'clferry devices', gpu, cpu, or part of a name
  --max-size SIZE   the largest transfer, rounded down to a power of two (default 1 GiB)
  --no-cuda         leave the CUDA twins out
  --quick           one round of each case on small arenas: checks the bytes, times nothing well
  -h, --help        print this help
  -v, --version     print the version

Google Benchmark's options work too, among them:
  --benchmark_list_tests     list the cases
  --benchmark_filter=REGEX   run the cases that match, such as ^upload/ordinary
  --benchmark_out=FILE       also write JSON, which scripts/bench-report reads
  --benchmark_repetitions=N  run each case N times
)";

struct Flags {
  std::string device;
  std::size_t max_bytes = kLargestBytes;
  bool cuda = true;
  bool quick = false;
};

[[noreturn]] void exit_for_wrong_call(std::string_view cause) {
  fmt::print(stderr, "clferry_bench: {}\nTry 'clferry_bench --help'.\n", cause);
  std::exit(2);
}

std::size_t read_max_size(std::string_view text) {
  try {
    const std::size_t bytes = parse_size(text, "--max-size");
    if (bytes < kSmallestBytes) exit_for_wrong_call("--max-size must be at least 4 KiB");
    return std::min(bytes, kLargestBytes);
  } catch (const Error& error) {
    exit_for_wrong_call(error.what());
  }
}

/// Takes our flags out of `words`, and leaves Google Benchmark's. Empty after --help or --version.
/// By hand, so that the program runs on a machine with no Boost.
std::optional<Flags> take_flags(std::vector<char*>& words) {
  Flags flags;
  std::vector<char*> others = {words.front()};
  for (std::size_t index = 1; index < words.size(); ++index) {
    const std::string_view word = words[index];
    const std::string_view name = word.substr(0, word.find('='));
    const auto value = [&]() -> std::string_view {
      if (name.size() < word.size()) return word.substr(name.size() + 1);
      if (++index == words.size()) exit_for_wrong_call(fmt::format("{} needs a value", name));
      return words[index];
    };
    if (word == "--help" || word == "-h") {
      fmt::print("{}", kHelp);
      return std::nullopt;
    }
    if (word == "--version" || word == "-v") {
      fmt::print("clferry_bench {}\n", version());
      return std::nullopt;
    }
    if (name == "--device") {
      flags.device = value();
    } else if (name == "--max-size") {
      flags.max_bytes = read_max_size(value());
    } else if (word == "--no-cuda") {
      flags.cuda = false;
    } else if (word == "--quick") {
      flags.quick = true;
    } else {
      others.push_back(words[index]);
    }
  }
  words = others;
  return flags;
}

/// The largest arena that fits: a run holds about a dozen in host memory, and six on the device.
std::size_t affordable_bytes(const DeviceInfo& device) {
  const auto host_bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return std::bit_floor(std::min(
      {kLargestBytes, device.max_allocation_bytes, device.memory_bytes / 7, host_bytes / 16}));
}

void describe(const DeviceInfo& device) {
  benchmark::AddCustomContext("clferry", std::string(version()));
  benchmark::AddCustomContext("device", device.name);
  benchmark::AddCustomContext("driver", device.platform + " " + device.driver_version);
  benchmark::AddCustomContext(
      "path", fmt::format("{}: {}", to_string(device.route.path), device.route.reason));
}

void run(const Flags& flags) {
  Engine engine = Engine::open(flags.device);
  describe(engine.info());

  const std::size_t affordable = affordable_bytes(engine.info());
  const std::size_t max_bytes = std::bit_floor(std::min(flags.max_bytes, affordable));
  if (affordable < flags.max_bytes) {
    Suite::skip("sizes above " + format_size(affordable), "too little host or device memory");
  }
  const std::string no_cuda = flags.cuda ? cuda_obstacle(engine.info()) : "--no-cuda was given";
  if (!no_cuda.empty()) Suite::skip("cuda", no_cuda);

  const std::size_t arena_bytes = flags.quick ? std::min(2 * max_bytes, affordable) : affordable;
  Workbench workbench(std::move(engine), arena_bytes, no_cuda.empty());
  Suite suite(workbench, max_bytes, flags.quick);
  suite.add_families();
  const std::size_t cases = benchmark::RunSpecifiedBenchmarks();
  benchmark::ClearRegisteredBenchmarks();
  benchmark::Shutdown();
  if (cases == 0) throw std::invalid_argument("no case matches the filter");
  if (!suite.failure().empty()) throw std::runtime_error(suite.failure());
}

}  // namespace
}  // namespace clferry::bench

int main(int argc, char** argv) {
  namespace bench = clferry::bench;
  std::vector<char*> words(argv, argv + argc);
  const std::optional<bench::Flags> flags = bench::take_flags(words);
  if (!flags) return 0;

  int count = static_cast<int>(words.size());
  benchmark::Initialize(&count, words.data());
  if (count > 1) bench::exit_for_wrong_call(fmt::format("unrecognised argument '{}'", words[1]));
  try {
    bench::run(*flags);
    return 0;
  } catch (const std::invalid_argument& error) {
    bench::exit_for_wrong_call(error.what());
  } catch (const std::exception& error) {
    fmt::print(stderr, "clferry_bench: {}\n", error.what());
    return 1;
  }
}
