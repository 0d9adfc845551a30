// Every driver call and command of the engine's work fails in turn, in the run's model.

#include "scenarios/random_copies.hpp"
#include "scenarios/random_stream.hpp"
#include "sweep.hpp"
#include "temporary_file.hpp"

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

TEST_F(EngineSweep, ABatchEachWay) {
  // Short pieces for a pack, and one that goes by itself.
  constexpr std::size_t kShortPieces = 10;
  const Bytes source = Dice(3).bytes(300 * kKiB);
  sweep_engine([&](const Engine& engine, const Mixer& /*mixer*/) {
    const Buffer buffer = engine.allocate(source.size());
    Bytes back(source.size());
    std::vector<Upload> up;
    std::vector<Download> down;
    for (std::size_t at = 0; at <= 7 * kShortPieces; at += 7) {
      const std::size_t bytes = at < 7 * kShortPieces ? 7 : source.size() - at;
      up.push_back({buffer.slice(at, bytes), std::span(source).subspan(at, bytes)});
      down.push_back({std::span(back).subspan(at, bytes), buffer.slice(at, bytes)});
    }
    engine.download_batch(down, {engine.upload_batch(up)}).wait();
    Outcome outcome;
    outcome.check(back, source, "the batch");
    return outcome;
  });
}

TEST_F(EngineSweep, FromAFileThroughAFillALaunchAndACallbackToAFile) {
  Bytes input = Dice(4).bytes(1000);
  const test::TemporaryFile source(input);
  std::fill_n(input.begin() + 3, 6, std::byte{7});
  sweep_engine([&](const Engine& engine, const Mixer& mixer) {
    const test::TemporaryFile result;
    const Buffer buffer = engine.allocate(input.size());
    const Event loaded = engine.upload_file(buffer, source.path);
    const Event filled = engine.fill(buffer.slice(3, 6), cl_ushort{0x0707}, {loaded});
    const Event ran = mixer.launch(engine, buffer, 0, buffer, 0, input.size(), {filled});
    const Event saved = engine.download_file(result.path, buffer, 0, {engine.join({loaded, ran})});
    Outcome outcome;
    const auto check = [&](const std::exception_ptr& error) {
      if (!error) outcome.check(result.read<Bytes>(), Mixer::on_host({}, input, input), "the file");
    };
    engine.on_completion(check, {saved}).wait();
    return outcome;
  });
}

TEST_F(EngineSweep, APartOfRowsToACountedFile) {
  const Bytes rows = Dice(5).bytes(60);
  Bytes packed;
  for (std::size_t at = 0; at < rows.size(); at += 2) packed.push_back(rows[at]);
  const Bytes mixed = Mixer::on_host({}, packed, packed);
  sweep_engine([&](const Engine& engine, const Mixer& mixer) {
    const test::TemporaryFile result;
    Bytes expected;
    const auto keep_the_first = [&](const Chunk& chunk) {
      expected.push_back(mixed[chunk.first]);
      const cl_int status = mixer.launch(chunk, {}, chunk.outputs[0]);
      return status != CL_SUCCESS ? status : set_counter(chunk, 0, 1);
    };
    const StreamSpec spec{.inputs = {input_rows({rows.data(), 2}, {1, packed.size()})},
                          .outputs = {counted(output_file(result.path))},
                          .max_chunk_elements = 10};
    engine.stream(spec, {5, 20}, keep_the_first).wait();
    Outcome outcome;
    outcome.check(result.read<Bytes>(), expected, "the file");
    return outcome;
  });
}

TEST_F(EngineSweep, ACopyToAnotherEngine) {
  if (select_device().queues == QueueMode::single) GTEST_SKIP() << "two engines have two queues";
  const Bytes source = Dice(6).bytes(kMiB + 5);
  sweep_engine([&](const Engine& engine, const Mixer& /*mixer*/) {
    const Engine other = Engine::open({}, always_staging(kQuiet));
    const Buffer here = engine.allocate(source.size());
    const Buffer there = other.allocate(source.size());
    engine.copy_peer(there, here, {engine.upload(here, source)}).wait();
    Outcome outcome;
    outcome.check(contents_of(other, there), source, "the copy");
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
