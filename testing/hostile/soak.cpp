// Runs the seeded random programs on a real device for as long as asked.

#include <atomic>
#include <chrono>
#include <cstdio>
#include <future>
#include <limits>
#include <optional>
#include <support/command_line.hpp>

#include "scenarios/random_cal.hpp"
#include "scenarios/random_copies.hpp"
#include "scenarios/random_stream.hpp"
#include "watchdog.hpp"

namespace clferry::hostile {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t kSmallestBytes = 4096;

struct Plan {
  unsigned seconds = 120;
  unsigned timeout_seconds = 20;
  unsigned seed = 1;
  unsigned threads = 2;
  std::size_t largest_bytes = std::size_t{64} << 20;
};

using Program = std::function<Outcome(const Trial&)>;

// One kind of random program, run by several threads at once with seeds of their own.
class Workload {
 public:
  Workload(const char* name, const Plan& plan) : name_(name), plan_(plan), next_seed_(plan.seed) {}

  /// Runs one program, and more until the deadline or the first that goes wrong.
  void work_until(Clock::time_point deadline, const Program& program, Watchdog& watchdog) {
    do {
      const std::uint64_t seed = next_seed_++;
      const std::size_t bytes = Dice(seed).size_up_to(plan_.largest_bytes);
      const std::string title = name_ + ", seed " + std::to_string(seed);
      Watchdog::Task task(watchdog, title);
      const std::string failure = run(program, {.seed = seed,
                                                .largest_bytes = std::max(bytes, kSmallestBytes),
                                                .stepped = [&task] { task.progressed(); }});
      ++programs_;
      if (failure.empty()) continue;
      ++wrong_;
      std::fprintf(stderr, "%s: %s\n", title.c_str(), failure.c_str());
    } while (wrong_ == 0 && Clock::now() < deadline);
  }

  [[nodiscard]] bool went_wrong() const { return wrong_ != 0; }

  [[nodiscard]] std::string summary() const {
    return name_ + ": " + std::to_string(programs_) + " programs, " + format_size(checked_bytes_) +
           " checked, " + std::to_string(wrong_) + " wrong";
  }

 private:
  std::string run(const Program& program, const Trial& trial) {
    try {
      const Outcome outcome = program(trial);
      checked_bytes_ += outcome.checked_bytes;
      return outcome.error;
    } catch (const Mismatch& mismatch) {
      return mismatch.what();
    }
  }

  std::string name_;
  const Plan& plan_;
  std::atomic<std::uint64_t> next_seed_;
  std::atomic<std::uint64_t> checked_bytes_ = 0;
  std::atomic<unsigned> programs_ = 0;
  std::atomic<unsigned> wrong_ = 0;
};

void say(const std::string& line) {
  std::puts(line.c_str());
  std::fflush(stdout);
}

// Returns whether every program was right.
bool run_plan(const Plan& plan) {
  const Clock::time_point start = Clock::now();
  const Clock::time_point deadline = start + std::chrono::seconds(plan.seconds);
  Workload copies("copies", plan);
  Workload streams("streams", plan);
  Workload cal("CAL", plan);
  Watchdog watchdog(std::chrono::seconds(plan.timeout_seconds), [&] {
    return copies.summary() + "; " + streams.summary() + "; " + cal.summary();
  });
  std::optional<Watchdog::Task> closing;  // Outlives the engine and the session.

  const Engine engine = Engine::open();
  const Mixer mixer(engine);
  const CalSession session;
  const auto opening = std::chrono::round<std::chrono::seconds>(Clock::now() - start);
  say(engine.info().name + ", for " + std::to_string(plan.seconds) + " s, of which opening took " +
      std::to_string(opening.count()));

  std::vector<std::future<void>> threads;
  const auto start_thread = [&](Workload& workload, const Program& program) {
    threads.push_back(std::async(std::launch::async, &Workload::work_until, &workload, deadline,
                                 program, std::ref(watchdog)));
  };
  for (unsigned i = 0; i < plan.threads; ++i) {
    start_thread(copies,
                 [&](const Trial& trial) { return run_random_copies(engine, mixer, trial); });
    start_thread(streams,
                 [&](const Trial& trial) { return run_random_stream(engine, mixer, trial); });
  }
  // Only one, since the kernel's bindings belong to the session.
  start_thread(cal, [&](const Trial& trial) { return run_random_cal(session, trial); });
  for (auto& thread : threads) thread.get();

  for (const Workload* workload : {&copies, &streams, &cal}) say(workload->summary());
  closing.emplace(watchdog, "closing the device");
  return !copies.went_wrong() && !streams.went_wrong() && !cal.went_wrong();
}

int soak(support::Arguments arguments) {
  Plan plan;
  support::CommandLine command_line(
      "clferry_soak", "",
      "Runs random copies, streams and CAL programs at once on the device that CLFERRY_DEVICE\n"
      "names, and checks every byte against a model on the host.");
  constexpr unsigned kAny = std::numeric_limits<unsigned>::max();
  command_line.number("seconds", "how long to go on starting programs", plan.seconds, 0, kAny);
  command_line.number("patience", "seconds without progress after which a program counts as hung",
                      plan.timeout_seconds, 1, kAny);
  command_line.number("seed", "the first seed of each kind of program", plan.seed, 0, kAny);
  command_line.number("threads", "threads for copies, and as many for streams", plan.threads, 1,
                      64);
  command_line.size("size", "the largest piece of memory", plan.largest_bytes);
  command_line.parse(arguments);
  plan.largest_bytes = std::max(plan.largest_bytes, kSmallestBytes);
  return run_plan(plan) ? 0 : 1;
}

}  // namespace
}  // namespace clferry::hostile

int main(int argc, char** argv) {
  return clferry::support::run_program("clferry_soak", argc, argv, clferry::hostile::soak);
}
