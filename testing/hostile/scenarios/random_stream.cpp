#include "random_stream.hpp"

#include <algorithm>
#include <array>
#include <deque>

#include "stream_data.hpp"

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
    choose_part();
    choose_chunking();
    add_input();
    if (dice_.one_in(2)) add_input();
    const std::size_t outputs = dice_.one_in(6) ? 0 : dice_.between(1, 2);
    for (std::size_t i = 0; i < outputs; ++i) add_output(i + 1 == outputs);
    if (outputs == 0) add_reduction();
    spec_.progress = [this](const Progress& progress) {
      expect(progress.done_elements >= reported_ &&
                 progress.done_elements <= next_first_ - part_.first,
             "progress went backwards, or past the last chunk");
      reported_ = progress.done_elements;
      trial_.stepped();
    };
    const auto callback = [this](const Chunk& chunk) { return compute(chunk); };
    (has_part_ ? engine_.stream(spec_, part_, callback) : engine_.stream(spec_, callback)).wait();
    check(outcome);
  }

 private:
  struct Input {
    cl_uint element_bytes;
    Bytes original;
    StreamData* data = nullptr;  ///< Null for a producer.
  };
  struct Output {
    Mixer::Recipe recipe;
    StreamData* data = nullptr;  ///< Null for a consumer or a reduction, which fill `collected`.
    Bytes collected{};
    bool is_counted = false;
    std::size_t written_elements = 0;
    /// The elements that it has got of each chunk.
    std::vector<StreamPart> kept{};
  };

  void expect(bool condition, const char* breach) const {
    if (!condition) throw Mismatch(std::string(breach) + describe());
  }

  std::string describe() const {
    return " (" + std::to_string(count_) + " elements, of which " + std::to_string(part_.count) +
           " from " + std::to_string(part_.first) + ", halo " + std::to_string(spec_.halo) +
           ", granularity " + std::to_string(spec_.granularity) + ", chunks of at most " +
           std::to_string(spec_.max_chunk_elements) + ")";
  }

  void choose_part() {
    has_part_ = dice_.one_in(4);
    part_.first = has_part_ ? dice_.below(count_ / 2 + 1) : 0;
    part_.count = count_ - part_.first - (has_part_ ? dice_.below(count_ / 2 + 1) : 0);
    next_first_ = part_.first;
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
    if (has_part_ || !dice_.one_in(5)) {
      StreamData& data = data_.emplace_back(engine_, dice_, count_, element_bytes);
      inputs_.push_back({element_bytes, data.read_model(), &data});
      spec_.inputs.push_back(data.input());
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

  StreamOutput place(Output& output, bool in_place) {
    const cl_uint element_bytes = output.recipe.output_bytes;
    if (!in_place && dice_.one_in(4)) {
      const auto drain = [&output](std::span<const std::byte> part) {
        output.collected.insert(output.collected.end(), part.begin(), part.end());
      };
      return consumer<std::byte>(drain, element_bytes);
    }
    output.data = in_place ? inputs_.front().data
                           : &data_.emplace_back(engine_, dice_, count_, element_bytes);
    return output.data->output();
  }

  // Only the last launch may work in place, since it destroys an input.
  void add_output(bool is_last) {
    const Input& input = inputs_.front();
    const bool in_place = is_last && input.data != nullptr && dice_.one_in(3);
    Output& output = new_output(in_place ? input.element_bytes : dice_.among(kElementBytes));
    output.is_counted = dice_.one_in(4);
    const StreamOutput port = place(output, in_place);
    spec_.outputs.push_back(output.is_counted ? counted(port, &output.written_elements) : port);
  }

  void add_reduction() {
    new_output(1);
    reduced_ = engine_.allocate(count_);
  }

  std::size_t part_end() const { return part_.first + part_.count; }

  cl_int compute(const Chunk& chunk) {
    const std::size_t end = chunk.first + chunk.count;
    expect(chunk.first == next_first_ && chunk.count != 0 && end <= part_end(),
           "a chunk is empty, out of order or past the end");
    expect(end == part_end() || chunk.count % spec_.granularity == 0,
           "a chunk breaks the granularity");
    expect(spec_.max_chunk_elements == 0 || chunk.count <= spec_.max_chunk_elements,
           "a chunk is too long");
    expect(chunk.halo_before == std::min(spec_.halo, chunk.first) &&
               chunk.halo_after == std::min(spec_.halo, count_ - end),
           "a halo has the wrong length");
    next_first_ = end;
    cl_int status = CL_SUCCESS;
    for (std::size_t i = 0; i < outputs_.size() && status == CL_SUCCESS; ++i) {
      Output& output = outputs_[i];
      const std::size_t kept =
          output.is_counted ? dice_.size_up_to(chunk.count + 1) - 1 : chunk.count;
      output.kept.push_back({chunk.first, kept});
      status = spec_.outputs.empty()
                   ? mixer_.launch(chunk, output.recipe, reduced_.native(), chunk.first)
                   : mixer_.launch(chunk, output.recipe, chunk.outputs[i]);
      // A counter that is left alone must be zero.
      if (status == CL_SUCCESS && output.is_counted && kept > 0)
        status = set_counter(chunk, i, static_cast<cl_uint>(kept));
    }
    return status;
  }

  Bytes expected_of(const Output& output) const {
    const Bytes all =
        Mixer::on_host(output.recipe, inputs_.front().original, inputs_.back().original);
    const std::size_t element_bytes = output.recipe.output_bytes;
    Bytes expected;
    for (const auto& [first, count] : output.kept) {
      const auto bytes = std::span(all).subspan(first * element_bytes, count * element_bytes);
      expected.insert(expected.end(), bytes.begin(), bytes.end());
    }
    return expected;
  }

  void check(Outcome& outcome) {
    expect(next_first_ == part_end() && reported_ == part_.count, "the stream ended early");
    if (spec_.outputs.empty()) {
      outputs_[0].collected.resize(part_.count);
      engine_.download(outputs_[0].collected, reduced_.slice(part_.first, part_.count)).wait();
    }
    for (const Output& output : outputs_) {
      const Bytes expected = expected_of(output);
      expect(!output.is_counted ||
                 output.written_elements * output.recipe.output_bytes == expected.size(),
             "a counted output has the wrong total");
      if (output.data != nullptr) {
        output.data->write_model(output.is_counted ? 0 : part_.first, expected);
      } else {
        outcome.check(output.collected, expected, "an output" + describe());
      }
    }
    for (const StreamData& data : data_) data.check(outcome, "an input or output" + describe());
  }

  const Engine& engine_;
  const Mixer& mixer_;
  const Trial& trial_;
  Dice dice_;
  std::size_t count_;
  bool has_part_ = false;
  StreamPart part_;
  std::deque<StreamData> data_;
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
