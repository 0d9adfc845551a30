#include "stencil.hpp"

#include <numeric>

namespace clferry::test {
namespace {

using Streams = StencilTest;
using AlignedWords = std::vector<std::uint32_t, AlignedAllocator<std::uint32_t>>;

TEST_F(Streams, GiveTheRightResultAtAnyLengthAndAlignment) {
  for (const std::size_t count : {1, 1023, 70001, 900001}) {
    for (const std::size_t skew : {0, 3}) {
      const auto in = pattern<AlignedWords>(count + 4);
      AlignedWords out(count + 12, 9);
      const std::span source = std::span(in).subspan(4);
      engine
          .stream({.inputs = {source}, .outputs = {std::span(out).subspan(4 + skew, count)}},
                  launch_triple)
          .wait();
      ASSERT_TRUE(Words(&out[4 + skew], &out[4 + skew + count]) == tripled(source)) << count;
      ASSERT_EQ(out[3 + skew], 9U);
      ASSERT_EQ(out[4 + skew + count], 9U);
    }
  }
}

TEST_F(Streams, CopyNothingOfAlignedMemoryAndOnlyTheEndsOfAVectorWhereMemoryIsShared) {
  if (stages()) GTEST_SKIP() << "the device has memory of its own";
  const auto in = pattern<AlignedWords>(64 * kKiB);
  AlignedWords out(in.size());
  const Event aligned =
      engine.stream({.inputs = {in}, .outputs = {out}, .max_chunk_elements = 10000}, launch_triple);
  aligned.wait();
  engine.stream({.inputs = {in}, .outputs = {out}, .halo = 2}, stencil(2)).wait();
  EXPECT_EQ(aligned.route().path, Path::zero_copy);
  EXPECT_EQ(engine.statistics().bytes.zero_copy, kMiB);
  EXPECT_EQ(engine.statistics().bytes.driver, 0U);

  engine
      .stream({.inputs = {std::span(in).subspan(4)}, .outputs = {std::span(out).subspan(4)}},
              launch_triple)
      .wait();
  EXPECT_LE(engine.statistics().bytes.driver, 2 * 4096U);
}

TEST_F(Streams, TakeSeveralRangesWithElementsOfDifferentSizes) {
  static const Kernel grey = shared().build(R"(
    __attribute__((reqd_work_group_size(1, 1, 1)))
    kernel void grey(global const uchar* rgb, global const uint* bias, global uchar* grey, global ulong* index, ulong first) {
      size_t i = get_global_id(0);
      grey[i] = (rgb[3 * i] + rgb[3 * i + 1] + rgb[3 * i + 2]) / 3;
      index[i] = first + i + bias[i];
    })",
                                            "grey");
  const Words bias = pattern(50001);
  const auto rgb = pattern<Bytes>(3 * bias.size());
  Bytes greys(bias.size());
  std::vector<std::uint64_t> indexes(bias.size());
  engine
      .stream({.inputs = {elements(rgb, 3), bias},
               .outputs = {greys, indexes},
               .max_chunk_elements = 8192},
              [&](const Chunk& chunk) {
                return chunk.launch(grey, chunk.inputs[0], chunk.inputs[1], chunk.outputs[0],
                                    chunk.outputs[1], cl_ulong{chunk.first});
              })
      .wait();
  for (std::size_t i = 0; i < bias.size(); ++i) {
    ASSERT_EQ(greys[i], (rgb[3 * i] + rgb[3 * i + 1] + rgb[3 * i + 2]) / 3) << i;
    ASSERT_EQ(indexes[i], i + bias[i]) << i;
  }
}

TEST_F(Streams, WorkInPlaceWithOneBuffer) {
  Words words = pattern(50000);
  const Words expected = tripled(words);
  engine
      .stream({.inputs = {words}, .outputs = {words}, .max_chunk_elements = 4096},
              [](const Chunk& chunk) {
                EXPECT_EQ(chunk.inputs[0], chunk.outputs[0]);
                return launch_triple(chunk);
              })
      .wait();
  EXPECT_EQ(words, expected);
}

TEST_F(Streams, ReduceWithChunksInOrderOnPlainOpenClCalls) {
  static const Kernel fold = shared().build(R"(
    kernel void fold(global const uint* in, global uint* hash, ulong count) {
      for (ulong i = 0; i < count; ++i) *hash = 31 * *hash + in[i];
    })",
                                            "fold");
  const Words words = pattern(30000);
  const Buffer hash = filled(Words{0});
  engine
      .stream({.inputs = {words}, .max_chunk_elements = 1024},
              [&](const Chunk& chunk) {
                const std::size_t one = 1;
                cl_mem result = hash.native();
                clSetKernelArg(fold.native(), 0, sizeof(cl_mem), chunk.inputs.data());
                clSetKernelArg(fold.native(), 1, sizeof(cl_mem), &result);
                const cl_ulong count = chunk.count;
                clSetKernelArg(fold.native(), 2, sizeof count, &count);
                return clEnqueueNDRangeKernel(chunk.queue, fold.native(), 1, nullptr, &one, &one, 0,
                                              nullptr, nullptr);
              })
      .wait();
  EXPECT_EQ(contents(hash)[0],
            std::accumulate(words.begin(), words.end(), 0U,
                            [](auto sum, auto word) { return 31 * sum + word; }));
}

TEST_F(Streams, GiveStencilsTheirHalosAlsoInPlaceAndWiderThanAChunk) {
  for (const std::size_t halo : {1, 1024, 2500, 50000}) {
    Words words = pattern(20000);
    const Words expected = stenciled(words, halo);
    Words out(words.size());
    engine
        .stream({.inputs = {words}, .outputs = {out}, .halo = halo, .max_chunk_elements = 1024},
                stencil(halo))
        .wait();
    ASSERT_EQ(out, expected) << halo;
    engine
        .stream({.inputs = {words}, .outputs = {words}, .halo = halo, .max_chunk_elements = 1024},
                stencil(halo))
        .wait();
    ASSERT_EQ(words, expected) << halo;
  }
}

TEST_F(Streams, CoverTheDataInOrderInMultiplesOfTheGranularityAndReportProgress) {
  const Words words = pattern(100000);
  std::size_t launched = 0;
  std::size_t done = 0;
  const auto progress = [&](const Progress& now) {
    EXPECT_GT(now.done_elements, done);
    EXPECT_LE(now.done_elements, launched);
    EXPECT_EQ(now.total_elements, words.size());
    done = now.done_elements;
  };
  engine
      .stream(
          {.inputs = {words}, .granularity = 700, .max_chunk_elements = 9000, .progress = progress},
          [&](const Chunk& chunk) {
            EXPECT_EQ(chunk.first, launched);
            EXPECT_EQ(chunk.first % 700, 0U);
            EXPECT_LE(chunk.count, 9000U);
            launched += chunk.count;
            return CL_SUCCESS;
          })
      .wait();
  EXPECT_EQ(done, words.size());
}

TEST_F(Streams, UsePinnedRangesWithoutStaging) {
  SKIP_WITHOUT_PINNED_MEMORY();
  const Words words = pattern(200000);
  const PinnedMemory block = engine.allocate_pinned(800000);
  const std::span values = block.as<std::uint32_t>();
  std::copy(words.begin(), words.end(), values.begin());
  engine.stream({.inputs = {values}, .outputs = {values}}, launch_triple).wait();
  EXPECT_TRUE(Words(values.begin(), values.end()) == tripled(words));
  const Statistics::Bytes bytes = engine.statistics().bytes;
  EXPECT_EQ(bytes.pinned + bytes.zero_copy, 1600000U);
}

TEST_F(Streams, ShareAnInputAndAKernelAndWaitForTheirList) {
  AlignedWords in(40960);
  const Words words = pattern(in.size());
  std::vector<AlignedWords> outs(3, in);
  Gate gate(engine);
  const Event fetched = engine.download(in, filled(words), {gate.event()});
  std::vector<Event> streams;
  streams.reserve(outs.size());
  for (AlignedWords& out : outs) {
    streams.push_back(engine.stream(
        {.inputs = {in}, .outputs = {out}, .max_chunk_elements = 4096, .after = {fetched}},
        launch_triple));
  }
  gate.open();
  for (const Event& stream : streams) stream.wait();
  for (const AlignedWords& out : outs) EXPECT_EQ(Words(out.begin(), out.end()), tripled(words));
}

}  // namespace
}  // namespace clferry::test
