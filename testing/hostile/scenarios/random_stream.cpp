#include "random_stream.hpp"

#include <algorithm>
#include <array>
#include <deque>

#include "host_memory.hpp"

namespace clferry::hostile {
namespace {

constexpr std::array<cl_uint, 6> kElementBytes{1, 3, 4, 4, 8, 12};

class RandomStream {
 public:
  RandomStream(const Engine& engine, const Mixer& mixer, const Trial& trial)
      : engine_(engine),
        mixer_(mixer),
        trial_(trial),
        dice_(trial.seed),
        count_(dice_.one_in(32) ? 0
                                : dice_.size_up_to(trial.largest_bytes / kElementBytes.back())) {}

  void run(Outcome& outcome) {
    choose_chunking();
    add_input();
    if (dice_.one_in(2)) add_input();
    const std::size_t outputs = dice_.one_in(6) ? 0 : dice_.between(1, 2);
    for (std::size_t i = 0; i < outputs; ++i) add_output(i + 1 == outputs);
    if (outputs == 0) add_reduction();
    spec_.progress = [this](const Progress& progress) {
      expect(progress.done_elements >= reported_ && progress.done_elements <= next_first_,
             "progress went backwards, or past the last chunk");
      reported_ = progress.done_elements;
      trial_.stepped();
    };
    engine_.stream(spec_, [this](const Chunk& chunk) { return compute(chunk); }).wait();
    check(outcome);
  }

 private:
  struct Input {
    cl_uint element_bytes;
    Bytes original;
    /// Empty for a producer, and once an output has taken it over.
    std::span<std::byte> range{};
  };
  struct Output {
    Mixer::Recipe recipe;
    std::span<const std::byte> range{};
    Bytes collected{};
  };

  void expect(bool condition, const char* breach) const {
    if (!condition) throw Mismatch(std::string(breach) + describe());
  }

  std::string describe() const {
    return " (" + std::to_string(count_) + " elements, halo " + std::to_string(spec_.halo) +
           ", granularity " + std::to_string(spec_.granularity) + ", chunks of at most " +
           std::to_string(spec_.max_chunk_elements) + ")";
  }

  void choose_chunking() {
    if (dice_.one_in(3)) spec_.granularity = dice_.size_up_to(300);
    if (!dice_.one_in(4)) {
      spec_.max_chunk_elements = spec_.granularity + count_ / dice_.between(2, trial_.steps);
    }
    // Sometimes wider than a chunk.
    if (dice_.one_in(3)) spec_.halo = dice_.size_up_to(1 + count_ / 8);
  }

  void add_input() {
    const cl_uint element_bytes = dice_.among(kElementBytes);
    if (!dice_.one_in(5)) {
      const auto range = memory_.emplace_back(engine_, dice_, count_ * element_bytes).bytes();
      inputs_.push_back({element_bytes, Bytes(range.begin(), range.end()), range});
      spec_.inputs.emplace_back(elements(range, element_bytes));
      return;
    }
    inputs_.push_back({element_bytes, dice_.bytes(count_ * element_bytes)});
    // Short reads that end in the middle of an element, as from a pipe.
    auto fill = [rest = std::span(inputs_.back().original),
                 dice = Dice(dice_.below(1000))](std::span<std::byte> room) mutable {
      const std::size_t given = std::min(rest.size(), dice.size_up_to(room.size()));
      std::copy_n(rest.begin(), given, room.begin());
      rest = rest.subspan(given);
      return given;
    };
    spec_.inputs.emplace_back(producer<std::byte>(fill, element_bytes));
  }

  Output& new_output(cl_uint element_bytes) {
    outputs_.push_back(
        {{inputs_.front().element_bytes, inputs_.back().element_bytes, element_bytes,
          static_cast<cl_uint>(spec_.halo), static_cast<cl_uint>(dice_.below(999))}});
    return outputs_.back();
  }

  // Only the last launch may work in place, since it destroys an input.
  void add_output(bool is_last) {
    Input& input = inputs_.front();
    const bool in_place = is_last && !input.range.empty() && dice_.one_in(3);
    const cl_uint element_bytes = in_place ? input.element_bytes : dice_.among(kElementBytes);
    Output& output = new_output(element_bytes);
    if (!in_place && dice_.one_in(4)) {
      const auto drain = [&output](std::span<const std::byte> part) {
        output.collected.insert(output.collected.end(), part.begin(), part.end());
      };
      spec_.outputs.emplace_back(consumer<std::byte>(drain, element_bytes));
      return;
    }
    const auto range = in_place
                           ? std::exchange(input.range, {})
                           : memory_.emplace_back(engine_, dice_, count_ * element_bytes).bytes();
    output.range = range;
    spec_.outputs.emplace_back(elements(range, element_bytes));
  }

  void add_reduction() {
    new_output(1);
    reduced_ = engine_.allocate(count_);
  }

  cl_int compute(const Chunk& chunk) {
    const std::size_t end = chunk.first + chunk.count;
    expect(chunk.first == next_first_ && chunk.count != 0 && end <= count_,
           "a chunk is empty, out of order or past the end");
    expect(end == count_ || chunk.count % spec_.granularity == 0, "a chunk breaks the granularity");
    expect(spec_.max_chunk_elements == 0 || chunk.count <= spec_.max_chunk_elements,
           "a chunk is too long");
    expect(chunk.halo_before == std::min(spec_.halo, chunk.first) &&
               chunk.halo_after == std::min(spec_.halo, count_ - end),
           "a halo has the wrong length");
    next_first_ = end;
    if (spec_.outputs.empty()) {
      return mixer_.launch(chunk, outputs_[0].recipe, reduced_.native(), chunk.first);
    }
    cl_int status = CL_SUCCESS;
    for (std::size_t i = 0; i < outputs_.size() && status == CL_SUCCESS; ++i) {
      status = mixer_.launch(chunk, outputs_[i].recipe, chunk.outputs[i]);
    }
    return status;
  }

  void check(Outcome& outcome) {
    expect(next_first_ == count_ && reported_ == count_, "the stream ended early");
    if (spec_.outputs.empty()) {
      outputs_[0].collected.resize(count_);
      engine_.download(outputs_[0].collected, reduced_).wait();
    }
    for (const Output& output : outputs_) {
      outcome.check(
          output.range.empty() ? output.collected : output.range,
          Mixer::on_host(output.recipe, inputs_.front().original, inputs_.back().original),
          "an output" + describe());
    }
    for (const Input& input : inputs_) {
      if (!input.range.empty()) outcome.check(input.range, input.original, "an input" + describe());
    }
    for (const HostMemory& memory : memory_) memory.check_guards(outcome);
  }

  const Engine& engine_;
  const Mixer& mixer_;
  const Trial& trial_;
  Dice dice_;
  std::size_t count_;
  std::deque<HostMemory> memory_;
  std::deque<Input> inputs_;
  std::deque<Output> outputs_;
  Buffer reduced_;
  StreamSpec spec_;
  std::size_t next_first_ = 0;
  std::size_t reported_ = 0;
};

}  // namespace

Outcome run_random_stream(const Engine& engine, const Mixer& mixer, const Trial& trial) {
  Outcome outcome;
  try {
    RandomStream(engine, mixer, trial).run(outcome);
  } catch (const Error& error) {
    outcome.note_error(error.what());
  }
  return outcome;
}

}  // namespace clferry::hostile
