// transfer_overlap: one job done in four ways, timed, checked and drawn side by side.

#include "flags.hpp"
#include "job.hpp"
#include "methods.hpp"
#include "report.hpp"

#include <clferry/clferry.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace overlap {
namespace {

struct Contender {
  std::string_view name;
  std::unique_ptr<Method> (*make)(const Setting&);
};

constexpr std::array<Contender, 4> kContenders = {{
    {"naive", make_naive},
    {"mapped", make_mapped},
    {"pinned", make_pinned},
    {"stream", make_stream},
}};

std::size_t job_bytes(const Flags& flags, const clferry::DeviceInfo& device) {
  constexpr std::size_t kMiB = 1 << 20;
  if (!flags.bytes) {
    const std::size_t usual = (device.kind == clferry::DeviceKind::cpu ? 32 : 256) * kMiB;
    const auto fitting =
        std::min<std::uint64_t>({usual, device.max_allocation_bytes, device.memory_bytes / 4});
    return static_cast<std::size_t>(fitting) / 1024 * 1024;
  }
  if (*flags.bytes > device.max_allocation_bytes) {
    throw std::runtime_error(fmt::format("--size is {}, but a buffer on {} holds at most {}",
                                         clferry::format_size(*flags.bytes), device.name,
                                         clferry::format_size(device.max_allocation_bytes)));
  }
  return *flags.bytes;
}

bool has_persistent_memory(const clferry::Engine& engine) {
  constexpr auto kWanted = clferry::Placement::device_mappable;
  return engine.allocate(1024, kWanted).placement() == kWanted;
}

Outcome measure(const Contender& contender, const Setting& setting, Job& job, const Flags& flags,
                std::span<Word> output) {
  const Clock::time_point start = Clock::now();
  const std::unique_ptr<Method> method = contender.make(setting);
  const std::chrono::duration<double> set_up = Clock::now() - start;

  std::vector<Timeline> timed;
  for (unsigned loop = 0; loop < flags.skip + flags.iterations; ++loop) {
    job.refresh_input();
    method->prepare();
    setting.recorder.start();
    const std::span<const Word> result = method->run(output);
    Timeline timeline = setting.recorder.stop();
    job.check(result);
    if (flags.log) {
      fmt::print("{} loop {}: {:.3f} ms{}\n", contender.name, loop, timeline.seconds() * 1e3,
                 loop < flags.skip ? " (skipped)" : "");
    }
    if (loop >= flags.skip) timed.push_back(std::move(timeline));
  }

  const auto median = timed.begin() + static_cast<std::ptrdiff_t>(timed.size() / 2);
  std::nth_element(timed.begin(), median, timed.end(),
                   [](const Timeline& a, const Timeline& b) { return a.seconds() < b.seconds(); });
  return {contender.name, method->description(), *median, set_up.count()};
}

int run(clferry::support::Arguments arguments) {
  const Flags flags = read_flags(arguments);

  Recorder recorder;
  clferry::Options options;
  options.on_activity = [&](const clferry::Activity& activity) { recorder.add(activity); };
  if (flags.no_overlap) options.queues = clferry::QueueMode::single;
  const clferry::Engine engine = clferry::Engine::open(device_selector(flags), options);

  const std::size_t bytes = job_bytes(flags, engine.info());
  Job job(engine, bytes, flags.wavefronts);
  if (flags.kernel_passes) {
    job.set_passes(*flags.kernel_passes);
  } else {
    job.balance_passes();
  }

  Setting setting = {engine, job, recorder, flags.input_flags, !flags.no_overlap};
  const bool lacks_persistent =
      (flags.input_flags & kPersistentMemory) != 0 && !has_persistent_memory(engine);
  if (lacks_persistent) setting.input_flags &= ~kPersistentMemory;

  const std::string work =
      fmt::format("{} through a kernel of {} {} and back", clferry::format_size(bytes),
                  job.passes(), job.passes() == 1 ? "pass" : "passes");
  if (!flags.quiet) {
    fmt::print("Device  {} ({})\nJob     {}; the median of {} loops\n", engine.info().name,
               to_string(engine.info().kind), work, flags.iterations);
    if (lacks_persistent)
      fmt::print("Note    no USE_PERSISTENT_MEM_AMD here: mapped does without\n");
    fmt::print("\n");
    std::fflush(stdout);
  }

  std::vector<Word> output(job.input().size());
  std::vector<Outcome> outcomes;
  for (const Contender& contender : kContenders) {
    try {
      outcomes.push_back(measure(contender, setting, job, flags, output));
    } catch (const std::exception& error) {
      throw std::runtime_error(fmt::format("{}: {}", contender.name, error.what()));
    }
  }

  if (!flags.quiet || flags.timing) fmt::print("{}", table(outcomes, bytes, flags.timing));
  if (!flags.quiet) fmt::print("\n{}\nEvery result was right.\n", text_timelines(outcomes));
  if (!flags.timeline_path.empty()) {
    write_svg(outcomes, engine.info().name + ": " + work, flags.timeline_path);
  }
  if (flags.verify) fmt::print("Passed!\n");
  return 0;
}

}  // namespace
}  // namespace overlap

int main(int argc, char** argv) {
  return clferry::support::run_program("transfer_overlap", argc, argv, overlap::run);
}
