// Every driver call and command of the engine's work fails in turn, in the run's model.

#include "scenarios/random_copies.hpp"
#include "scenarios/random_stream.hpp"
#include "sweep.hpp"

namespace clferry::hostile {
namespace {

const Options kQuiet{.threads = 2, .log = LogLevel::error};

class EngineSweep : public FaultSweep {
 protected:
  // Each run has a new engine, but the kernel is built only once.
  static void sweep_engine(const std::function<Outcome(const Engine&, const Mixer&)>& program) {
    const Engine first = Engine::open();
    const Mixer mixer(first);
    cl_context context = first.context();
    sweep([&] {
      return program(Engine::attach(context, first.device(), always_staging(kQuiet)), mixer);
    });
  }
};

TEST_F(EngineSweep, OpeningAndASmallCopy) {
  const Bytes source = Dice(1).bytes(100);
  sweep([&] {
    Outcome outcome;
    outcome.check(round_trip(Engine::open({}, kQuiet), source), source, "the copy");
    return outcome;
  });
}

TEST_F(EngineSweep, ALargeCopy) {
  const Bytes source = Dice(2).bytes(kLargeBytes);
  sweep_engine([&](const Engine& engine, const Mixer& /*mixer*/) {
    Outcome outcome;
    outcome.check(round_trip(engine, source), source, "the copy");
    return outcome;
  });
}

TEST_F(EngineSweep, AStream) {
  sweep_engine([](const Engine& engine, const Mixer& mixer) {
    EightChunks stream;
    stream.start(engine, mixer).wait();
    Outcome outcome;
    outcome.check(stream.output, Mixer::on_host(EightChunks::kRecipe, stream.input, stream.input),
                  "the stream");
    return outcome;
  });
}

TEST_F(EngineSweep, AGraphOfCopies) {
  // Each model gets a graph of its own.
  const Trial trial{static_cast<std::uint64_t>(strict::settings().model), 16 * kKiB, 12};
  sweep_engine([&](const Engine& engine, const Mixer& mixer) {
    return run_random_copies(engine, mixer, trial);
  });
}

TEST_F(EngineSweep, ARandomStream) {
  const Trial trial{10 + static_cast<std::uint64_t>(strict::settings().model), 64 * kKiB, 5};
  sweep_engine([&](const Engine& engine, const Mixer& mixer) {
    return run_random_stream(engine, mixer, trial);
  });
}

}  // namespace
}  // namespace clferry::hostile
