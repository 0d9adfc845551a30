// Runs the seeded random programs on a real device for as long as asked.

#include <atomic>
#include <chrono>
#include <cstdio>
#include <future>
#include <limits>
#include <support/command_line.hpp>

#include "scenarios/random_cal.hpp"
#include "scenarios/random_copies.hpp"
#include "scenarios/random_stream.hpp"

namespace clferry::hostile {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t kSmallestBytes = 4096;

struct Plan {
  unsigned seconds = 120;
  unsigned seed = 1;
  unsigned threads = 2;
  std::size_t largest_bytes = std::size_t{64} << 20;
};

// One kind of random program, run by several threads at once with seeds of their own.
class Workload {
 public:
  Workload(const char* name, const Plan& plan, std::function<Outcome(const Trial&)> program)
      : name_(name), plan_(plan), program_(std::move(program)), next_seed_(plan.seed) {}

  void start(unsigned threads, Clock::time_point deadline) {
    for (unsigned i = 0; i < threads; ++i) {
      threads_.push_back(
          std::async(std::launch::async, [this, deadline] { work_until(deadline); }));
    }
  }

  /// Waits for the threads and prints a line. Returns how many programs went wrong.
  unsigned finish() {
    for (auto& thread : threads_) thread.get();
    std::printf("%-8s %8u programs, %10s checked, %u wrong\n", name_, programs_.load(),
                format_size(checked_bytes_).c_str(), wrong_.load());
    return wrong_;
  }

 private:
  void work_until(Clock::time_point deadline) {
    do {
      const std::uint64_t seed = next_seed_++;
      const std::size_t bytes = Dice(seed).size_up_to(plan_.largest_bytes);
      const std::string failure = run({seed, std::max(bytes, kSmallestBytes)});
      if (failure.empty()) continue;
      ++wrong_;
      std::fprintf(stderr, "%s, seed %s: %s\n", name_, std::to_string(seed).c_str(),
                   failure.c_str());
    } while (wrong_ == 0 && Clock::now() < deadline);
  }

  std::string run(const Trial& trial) {
    ++programs_;
    try {
      const Outcome outcome = program_(trial);
      checked_bytes_ += outcome.checked_bytes;
      return outcome.error;
    } catch (const Mismatch& mismatch) {
      return mismatch.what();
    }
  }

  const char* name_;
  const Plan& plan_;
  std::function<Outcome(const Trial&)> program_;
  std::atomic<std::uint64_t> next_seed_;
  std::atomic<std::uint64_t> checked_bytes_ = 0;
  std::atomic<unsigned> programs_ = 0;
  std::atomic<unsigned> wrong_ = 0;
  std::vector<std::future<void>> threads_;
};

int soak(support::Arguments arguments) {
  Plan plan;
  support::CommandLine command_line(
      "clferry_soak", "",
      "Runs random copies, streams and CAL programs at once on the device that CLFERRY_DEVICE\n"
      "names, and checks every byte against a model on the host.");
  constexpr unsigned kAny = std::numeric_limits<unsigned>::max();
  command_line.number("seconds", "how long to go on starting programs", plan.seconds, 0, kAny);
  command_line.number("seed", "the first seed of each kind of program", plan.seed, 0, kAny);
  command_line.number("threads", "threads for copies, and as many for streams", plan.threads, 1,
                      64);
  command_line.size("size", "the largest piece of memory", plan.largest_bytes);
  command_line.parse(arguments);
  plan.largest_bytes = std::max(plan.largest_bytes, kSmallestBytes);

  const Engine engine = Engine::open();
  const Mixer mixer(engine);
  const CalSession session;
  std::printf("%s, for %u s\n", engine.info().name.c_str(), plan.seconds);
  std::fflush(stdout);

  Workload copies("copies", plan,
                  [&](const Trial& trial) { return run_random_copies(engine, mixer, trial); });
  Workload streams("streams", plan,
                   [&](const Trial& trial) { return run_random_stream(engine, mixer, trial); });
  Workload cal("CAL", plan, [&](const Trial& trial) { return run_random_cal(session, trial); });
  const auto deadline = Clock::now() + std::chrono::seconds(plan.seconds);
  copies.start(plan.threads, deadline);
  streams.start(plan.threads, deadline);
  cal.start(1, deadline);  // The kernel's bindings belong to the session.
  unsigned wrong = 0;
  for (Workload* workload : {&copies, &streams, &cal}) wrong += workload->finish();
  return wrong == 0 ? 0 : 1;
}

}  // namespace
}  // namespace clferry::hostile

int main(int argc, char** argv) {
  return clferry::support::run_program("clferry_soak", argc, argv, clferry::hostile::soak);
}
