// Streams, and their callbacks.

#include "fixture.hpp"
#include "temporary_file.hpp"

#include <algorithm>

namespace clferry::test {
namespace {

/// A stream from `in` through `triple` to `out`, which each test changes in one way.
class CStreamTest : public CTest {
 protected:
  CStreamTest() {
    input.element_bytes = output.element_bytes = 4;
    input.bytes = output.bytes = 4 * in.size();
    input.data = in.data();
    output.data = out.data();
    spec.input_count = spec.output_count = 1;
    spec.inputs = &input;
    spec.outputs = &output;
    spec.max_chunk_elements = 300;
  }

  static CStreamTest& self(void* data) { return *static_cast<CStreamTest*>(data); }

  clferry_status launch(const clferry_chunk* chunk, const clferry_ndrange* range = nullptr) const {
    const std::array arguments = {clferry_value_argument(chunk->inputs, sizeof(cl_mem)),
                                  clferry_value_argument(chunk->outputs, sizeof(cl_mem))};
    return clferry_chunk_launch(chunk, c_triple, range, 2, arguments.data());
  }

  static clferry_status on_chunk(void* data, const clferry_chunk* chunk) {
    return self(data).compute(chunk);
  }
  clferry_status run() {
    return clferry_stream(c_engine, &spec, on_chunk, this, 0, nullptr, nullptr);
  }

  static clferry_status produce(void* data, void* slot, std::size_t slot_bytes,
                                std::size_t* written) {
    CStreamTest& test = self(data);
    const std::size_t count =
        std::min({slot_bytes / 4, test.in.size() - test.produced, std::size_t{77}});
    std::copy_n(test.in.begin() + test.produced, count, static_cast<std::uint32_t*>(slot));
    test.produced += count;
    *written = 4 * count;
    return CLFERRY_SUCCESS;
  }

  static clferry_status consume(void* data, const void* results, std::size_t bytes) {
    const auto* const words = static_cast<const std::uint32_t*>(results);
    self(data).out.insert(self(data).out.end(), words, words + bytes / 4);
    return CLFERRY_SUCCESS;
  }

  static clferry_status note_progress(void* data, std::size_t done, std::size_t total) {
    self(data).progress = {done, total};
    return CLFERRY_SUCCESS;
  }

  void drop_ranges() {
    input.data = output.data = nullptr;
    input.bytes = output.bytes = 0;
  }

  void use_callbacks() {
    drop_ranges();
    input.producer = produce;
    output.consumer = consume;
    input.user_data = output.user_data = this;
    out.clear();
  }

  const Words in = pattern(1000);
  Words out = Words(in.size());
  std::size_t produced = 0;
  std::array<std::size_t, 2> progress = {};
  clferry_stream_input input = sized<clferry_stream_input>();
  clferry_stream_output output = sized<clferry_stream_output>();
  clferry_stream_spec spec = sized<clferry_stream_spec>();
  std::function<clferry_status(const clferry_chunk*)> compute = [this](const clferry_chunk* chunk) {
    return launch(chunk);
  };
};

TEST_F(CStreamTest, ChunksFollowEachOtherWithinTheBoundsOfTheSpec) {
  spec.granularity = 7;
  spec.progress = note_progress;
  std::size_t next = 0;
  compute = [&](const clferry_chunk* chunk) {
    EXPECT_EQ(chunk->first, next);
    EXPECT_EQ(chunk->first % 7, 0U);
    EXPECT_LE(chunk->count, 300U);
    next += chunk->count;
    const clferry_ndrange range = {sizeof(range), 1, {chunk->count}, {}};
    return launch(chunk, &range);
  };
  ASSERT_OK(run());
  EXPECT_EQ(out, tripled(in));
  EXPECT_EQ(progress, (std::array{in.size(), in.size()}));
}

TEST_F(CStreamTest, ACallbacksOwnCommandsSeeTheHalo) {
  spec.halo = 2;
  compute = [&](const clferry_chunk* chunk) {
    EXPECT_EQ(chunk->halo_before, chunk->first == 0 ? 0U : 2U);
    EXPECT_EQ(chunk->halo_after, chunk->first + chunk->count == in.size() ? 0U : 2U);
    cl_event copied = nullptr;
    EXPECT_EQ(clEnqueueCopyBuffer(chunk->queue, chunk->inputs[0], chunk->outputs[0],
                                  4 * chunk->halo_before, 0, 4 * chunk->count, 0, nullptr, &copied),
              CL_SUCCESS);
    const clferry_status status = clferry_chunk_watch(chunk, copied);
    clReleaseEvent(copied);
    return status;
  };
  ASSERT_OK(run());
  EXPECT_EQ(out, in);
}

TEST_F(CStreamTest, AProducerAndAConsumerCarryAStreamOfUnknownLength) {
  use_callbacks();
  spec.progress = note_progress;
  ASSERT_OK(run());
  EXPECT_EQ(out, tripled(in));
  EXPECT_EQ(progress, (std::array{in.size(), SIZE_MAX}));
}

TEST_F(CStreamTest, APartRunsFromFileToFile) {
  const TemporaryFile source(in), result;
  const std::string source_path = source.utf8(), result_path = result.utf8();
  const clferry_stream_part part = {sizeof part, 2, 500};
  drop_ranges();
  input.path = source_path.c_str();
  input.offset_bytes = 4 * 10;
  output.path = result_path.c_str();
  output.offset_bytes = 4;
  spec.part = &part;
  ASSERT_OK(run());
  Words expected = tripled(std::span(in).subspan(12, 500));
  expected.insert(expected.begin(), 3, 0);
  EXPECT_EQ(result.read<Words>(), expected);
}

TEST_F(CStreamTest, RowsHaveAPitchOnEitherSide) {
  drop_ranges();
  input.rows = output.rows = 3;
  input.first_row = in.data();
  input.row_pitch_bytes = 4 * 5;
  output.first_row = &out[4];
  output.row_pitch_bytes = std::ptrdiff_t{-4} * 2;
  ASSERT_OK(run());
  const Words all = tripled(in);
  EXPECT_EQ(Words(out.begin(), out.begin() + 6), (Words{all[10], 0, all[5], 0, all[0], 0}));
}

TEST_F(CStreamTest, ACountedOutputGetsWhatTheCounterSays) {
  std::size_t written = 0;
  output.written_elements = &written;
  EXPECT_TRUE(refuses(run(), "is not counted"));
  output.counted = 1;
  Words expected;
  compute = [&](const clferry_chunk* chunk) {
    const cl_uint one = 1;
    cl_mem counter = nullptr;
    EXPECT_TRUE(refuses(clferry_chunk_get_counter(chunk, 1, &counter), "output 1 has none"));
    EXPECT_OK(clferry_chunk_get_counter(chunk, 0, &counter));
    EXPECT_EQ(clEnqueueFillBuffer(chunk->queue, counter, &one, 4, 0, 4, 0, nullptr, nullptr), 0);
    expected.push_back(in[chunk->first]);
    return launch(chunk);
  };
  ASSERT_OK(run());
  EXPECT_GE(written, 4U);
  EXPECT_EQ(written, expected.size());
  expected = tripled(expected);
  expected.resize(out.size());
  EXPECT_EQ(out, expected);
}

TEST_F(CStreamTest, AProducersMinusOneIsNotTakenForAnOpenClStatus) {
  use_callbacks();
  input.producer = [](void*, void*, std::size_t, std::size_t*) -> clferry_status { return -1; };
  EXPECT_TRUE(fails(run(), CLFERRY_ERROR_CALLBACK, "the producer returned -1"));
}

TEST_F(CStreamTest, AFailedLaunchFailsTheStreamWhateverTheCallbackReturns) {
  compute = [](const clferry_chunk* chunk) -> clferry_status {
    EXPECT_TRUE(
        refuses(clferry_chunk_launch(chunk, nullptr, nullptr, 0, nullptr), "`kernel` is null"));
    return CLFERRY_SUCCESS;
  };
  EXPECT_TRUE(refuses(run(), "`kernel` is null"));
  compute = [&](const clferry_chunk* chunk) {
    const std::array arguments = {clferry_local_argument(1)};
    return clferry_chunk_launch(chunk, c_triple, nullptr, 1, arguments.data());
  };
  // Some drivers refuse the argument, and others the launch that lacks the second.
  EXPECT_TRUE(fails(run(), CLFERRY_ERROR_DRIVER, "kernel triple"));
}

TEST_F(CStreamTest, ABadSpecNamesItsPort) {
  output.element_bytes = 0;
  EXPECT_TRUE(refuses(run(), "element_bytes of `outputs[0]`"));
  input.offset_bytes = 4;
  EXPECT_TRUE(refuses(run(), "`inputs[0]` has an offset_bytes, which only a file takes"));
  input.path = "data";
  EXPECT_TRUE(refuses(run(), "`inputs[0]` sets the fields of more than one kind"));
  spec.inputs = nullptr;
  EXPECT_TRUE(refuses(run(), "`inputs` is null"));
  const auto made_up = sized<clferry_chunk>();
  EXPECT_TRUE(refuses(clferry_chunk_watch(&made_up, nullptr), "not one that a stream gave"));
}

}  // namespace
}  // namespace clferry::test
