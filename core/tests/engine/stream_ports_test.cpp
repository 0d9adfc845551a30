// Streams over files, rows with a pitch, counted outputs, and parts of longer data.

#include "stencil.hpp"
#include "temporary_file.hpp"

#include <algorithm>

namespace clferry::test {
namespace {

class StreamPorts : public StencilTest {
 protected:
  /// Keeps the words below `limit`, in any order within a chunk.
  static auto keep_below(cl_uint limit) {
    static const Kernel kernel = shared().build(R"(
      __attribute__((reqd_work_group_size(1, 1, 1)))
      kernel void keep(global const uint* in, global uint* out, global uint* kept, uint limit) {
        if (in[get_global_id(0)] < limit) out[atomic_inc(kept)] = in[get_global_id(0)];
      })",
                                                "keep");
    return [limit](const Chunk& chunk) {
      return chunk.launch(kernel, chunk.inputs[0], chunk.outputs[0], chunk.counter(0), limit);
    };
  }

  static Words sorted_below(Words words, cl_uint limit) {
    std::erase_if(words, [&](cl_uint word) { return word >= limit; });
    std::ranges::sort(words);
    return words;
  }

  static constexpr cl_uint kOneInAHundred = (1U << 23) / 100;
};

TEST_F(StreamPorts, AStencilRunsFromFileToFileAndWithinOne) {
  Words data = pattern(30'001);
  const TemporaryFile in(data);
  const TemporaryFile out;
  data.erase(data.begin());
  const Words expected = stenciled(data, 900);
  for (const auto& output : {output_file(out.path, 4), output_file(in.path, 4, 4)}) {
    engine
        .stream({.inputs = {input_file(in.path, 4, 4)},
                 .outputs = {output},
                 .halo = 900,
                 .max_chunk_elements = 700},
                stencil(900))
        .wait();
  }
  EXPECT_EQ(out.read<Words>(), expected);
  EXPECT_TRUE(std::ranges::equal(std::span<const cl_uint>(in.read<Words>()).subspan(1), expected));
  EXPECT_TRUE(rejects("output 0 overlaps input 0", [&] {
    return engine.stream(
        {.inputs = {input_file(in.path, 4)}, .outputs = {output_file(in.path, 4, 8)}},
        launch_triple);
  }));
}

TEST_F(StreamPorts, APartGivesAStreamWithNoRangeItsLength) {
  const Words data = pattern(5000);
  const Buffer resident = filled(data);
  const TemporaryFile file;
  Progress last;
  engine
      .stream({.outputs = {output_file(file.path, 4)},
               .max_chunk_elements = 600,
               .progress = [&](const Progress& now) { last = now; }},
              {.first = 1000, .count = 4000},
              [&](const Chunk& chunk) {
                return clEnqueueCopyBuffer(chunk.queue, resident.native(), chunk.outputs[0],
                                           4 * chunk.first, 0, 4 * chunk.count, 0, nullptr,
                                           nullptr);
              })
      .wait();
  Words expected = data;
  std::fill_n(expected.begin(), 1000, 0);
  EXPECT_EQ(file.read<Words>(), expected);
  EXPECT_EQ(last.done_elements, 4000U);
  EXPECT_EQ(last.total_elements, 4000U);
}

TEST_F(StreamPorts, APartNeedsNoInputOrOutputAtAll) {
  std::size_t next = 7;
  engine
      .stream({.max_chunk_elements = 10}, {7, 95},
              [&](const Chunk& chunk) {
                EXPECT_EQ(std::exchange(next, next + chunk.count), chunk.first);
                return CL_SUCCESS;
              })
      .wait();
  EXPECT_EQ(next, 102U);
}

TEST_F(StreamPorts, APartThatNoFileCanReachIsRefused) {
  const TemporaryFile file;
  EXPECT_TRUE(rejects("no file reaches", [&] {
    return engine.stream({.outputs = {output_file(file.path, 4, INT64_MAX - 8)}}, {2, 1},
                         launch_triple);
  }));
  EXPECT_FALSE(std::filesystem::exists(file.path));
}

TEST_F(StreamPorts, TwoPartsOfAStencilHaveNoSeam) {
  const Words in = pattern(2 * kMiB);
  Words out(in.size());
  const StreamSpec spec{.inputs = {in}, .outputs = {out}, .halo = 3, .max_chunk_elements = 100'000};
  const std::size_t seam = 1'234'567;
  engine.stream(spec, {0, seam}, stencil(3)).wait();
  EXPECT_TRUE(std::all_of(out.begin() + seam, out.end(), [](cl_uint word) { return word == 0; }));
  shared().stream(spec, {seam, in.size() - seam}, stencil(3)).wait();
  EXPECT_TRUE(out == stenciled(in, 3));

  EXPECT_TRUE(rejects("does not fit", [&] {
    return engine.stream(spec, {1, in.size()}, stencil(3));
  }));
  const auto nothing = producer<cl_uint>([](std::span<cl_uint>) { return 0; });
  EXPECT_TRUE(rejects("a producer", [&] {
    return engine.stream({.inputs = {nothing}}, {0, 1}, launch_triple);
  }));
}

TEST_F(StreamPorts, RowsMayHaveAPitchBeBottomUpAndInterleave) {
  constexpr std::size_t kWidth = 100;
  constexpr std::size_t kRows = 2000;
  constexpr std::size_t kPitch = 2 * kWidth + 3;
  constexpr auto kPitchBytes = static_cast<std::ptrdiff_t>(4 * kPitch);
  Words image = pattern(kRows * kPitch);
  Words expected = image;
  for (std::size_t y = 0; y < kRows; ++y) {
    std::ranges::copy(tripled(std::span(image).subspan(y * kPitch, kWidth)),
                      &expected[(kRows - 1 - y) * kPitch + kWidth]);
  }
  const Extent extent{4 * kWidth, kRows};
  const auto compute = [](const Chunk& chunk) {
    return chunk.launch(triple(), NDRange{.global = {chunk.count * kWidth}}, chunk.inputs[0],
                        chunk.outputs[0]);
  };
  const StreamInput left = input_rows({image.data(), kPitchBytes}, extent);
  engine
      .stream(
          {.inputs = {left},
           .outputs = {output_rows({&image[(kRows - 1) * kPitch + kWidth], -kPitchBytes}, extent)},
           .max_chunk_elements = 701},
          compute)
      .wait();
  EXPECT_TRUE(image == expected);
  EXPECT_TRUE(rejects("overlaps", [&] {
    return engine.stream(
        {.inputs = {left}, .outputs = {output_rows({&image[1], kPitchBytes}, extent)}}, compute);
  }));
}

TEST_F(StreamPorts, AFilterDownloadsOnlyWhatItKeeps) {
  std::size_t downloaded = 0;
  engine = engine_with({.on_activity = [&](const Activity& activity) {
    downloaded += activity.kind == Activity::Kind::download ? activity.bytes : 0;
  }});
  const Words in = pattern(100'000);
  const Words expected = sorted_below(in, kOneInAHundred);
  Words out(expected.size());
  std::size_t kept = 0;
  std::size_t chunks = 0;
  engine
      .stream({.inputs = {in},
               .outputs = {counted(out, &kept)},
               .max_chunk_elements = 5000,
               .progress = [&](const Progress&) { ++chunks; }},
              keep_below(kOneInAHundred))
      .wait();
  EXPECT_EQ(kept, expected.size());
  EXPECT_EQ(sorted_below(out, UINT32_MAX), expected);
  EXPECT_EQ(downloaded, 4 * (kept + chunks)) << "the words that are kept, and a counter a chunk";
}

TEST_F(StreamPorts, AFilterMayWriteAFileAConsumerOrItsOwnInput) {
  Words data = pattern(3000);
  const Words expected = sorted_below(data, kOneInAHundred);
  const TemporaryFile file;
  Words drained;
  const auto drain = [&](std::span<const cl_uint> part) {
    EXPECT_FALSE(part.empty());
    drained.insert(drained.end(), part.begin(), part.end());
  };
  for (const StreamOutput& output :
       {output_file(file.path, 4), StreamOutput(consumer<cl_uint>(drain)), StreamOutput(data)}) {
    engine
        .stream({.inputs = {data}, .outputs = {counted(output)}, .max_chunk_elements = 90},
                keep_below(kOneInAHundred))
        .wait();
  }
  data.resize(expected.size());
  for (const Words& found : {file.read<Words>(), drained, data})
    EXPECT_EQ(sorted_below(found, UINT32_MAX), expected);
}

TEST_F(StreamPorts, ACountedOutputNamesItsMistakes) {
  const Words in(100, 1);
  Words out(11, 5);
  const auto run = [&](const StreamOutput& output,
                       const std::function<cl_int(const Chunk&)>& compute) {
    return [&, output, compute] {
      engine.stream({.inputs = {in}, .outputs = {output}}, compute).wait();
    };
  };
  EXPECT_TRUE(rejects("output 0 has room for 10 elements",
                      run(counted(std::span(out).first(10)), keep_below(2))));
  EXPECT_EQ(out.back(), 5U);
  EXPECT_TRUE(rejects("the counter of output 0 is 101", run(counted(out), [](const Chunk& chunk) {
                        const cl_uint count = 101;
                        return clEnqueueFillBuffer(chunk.queue, chunk.counter(0), &count, 4, 0, 4,
                                                   0, nullptr, nullptr);
                      })));
  Words whole(100);
  EXPECT_TRUE(rejects("not a counted output", run(whole, keep_below(2))));

  const TemporaryFile file;
  std::size_t kept = 9;
  engine
      .stream(
          {.inputs = {std::span(in).first(0)}, .outputs = {counted(output_file(file.path), &kept)}},
          keep_below(2))
      .wait();
  EXPECT_EQ(kept, 0U);
  EXPECT_EQ(file.read<Bytes>(), Bytes());
}

}  // namespace
}  // namespace clferry::test
