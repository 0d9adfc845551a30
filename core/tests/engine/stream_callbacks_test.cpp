#include "stencil.hpp"

#include <atomic>
#include <memory>

namespace clferry::test {
namespace {

class StreamCallbacks : public StencilTest {
 protected:
  /// Reads `source` in short pieces of changing length.
  static auto trickle(const Words& source) {
    return producer<std::uint32_t>(
        [&source, at = std::size_t{0}](std::span<std::uint32_t> room) mutable {
          const std::size_t count = std::min({room.size(), source.size() - at, 1 + at % 777});
          std::copy_n(source.data() + at, count, room.begin());
          at += count;
          return count;
        });
  }

  static auto append_to(Words& sink) {
    return consumer<std::uint32_t>([&sink](std::span<const std::uint32_t> part) {
      sink.insert(sink.end(), part.begin(), part.end());
    });
  }

  StreamSpec in_ten_chunks(const WaitList& after = {}) {
    return {.inputs = {in}, .outputs = {out}, .max_chunk_elements = 1024, .after = after};
  }

  const Words in = pattern(10240);
  Words out = Words(in.size());
};

TEST_F(StreamCallbacks, ProduceAndConsumeDataOfUnknownLengthWithHalos) {
  for (const std::size_t count : {0, 1, 1024, 8192, 8193, 9001}) {
    for (const std::size_t halo : {0, 3, 1500}) {
      const Words source = pattern(count);
      Words sink;
      engine
          .stream({.inputs = {trickle(source)},
                   .outputs = {append_to(sink)},
                   .halo = halo,
                   .max_chunk_elements = 1024},
                  stencil(halo))
          .wait();
      ASSERT_EQ(sink, stenciled(source, halo)) << count << " with a halo of " << halo;
    }
  }
}

TEST_F(StreamCallbacks, MayOwnWhatCannotBeCopied) {
  auto fill = [left = std::make_unique<int>(3)](std::span<std::uint32_t> room) {
    room[0] = *left;
    return (*left)-- > 0 ? 1 : 0;
  };
  Words sink;
  auto drain = [to = std::make_unique<Words*>(&sink)](std::span<const std::uint32_t> part) {
    (*to)->assign(part.begin(), part.end());
  };
  engine
      .stream({.inputs = {producer<std::uint32_t>(std::move(fill))},
               .outputs = {consumer<std::uint32_t>(std::move(drain))}},
              launch_triple)
      .wait();
  EXPECT_EQ(sink, (Words{10, 7, 4}));
}

TEST_F(StreamCallbacks, ProduceAtMostTwoChunksAheadOfTheKernels) {
  constexpr int kChunks = 40;
  int produced = 0;
  int launched = 0;
  const auto fill = [&](std::span<char> room) -> std::size_t {
    if (produced == kChunks) return 0;
    EXPECT_LE(++produced - launched, 2);
    return room.size();
  };
  const auto count = [&](const Chunk& /*chunk*/) {
    ++launched;
    return CL_SUCCESS;
  };
  engine.stream({.inputs = {producer<char>(fill)}, .max_chunk_elements = 64 * kKiB}, count).wait();
  EXPECT_EQ(launched, kChunks);
}

TEST_F(StreamCallbacks, ThatProduceTheWrongAmountFailTheStream) {
  const auto run = [&](const StreamInput& input) {
    engine.stream({.inputs = {input}, .outputs = {out}}, launch_triple).wait();
  };
  run(trickle(in));
  EXPECT_EQ(out, tripled(in));
  EXPECT_TRUE(rejects("ended after 10239", [&] { run(trickle(pattern(10239))); }));
  EXPECT_TRUE(rejects("more than the stream's 10240", [&] { run(trickle(pattern(10241))); }));
  EXPECT_TRUE(
      rejects("room", [&] { run(producer<int>([](std::span<int>) { return SIZE_MAX; })); }));
  EXPECT_TRUE(rejects("into an element", [&] {
    run(producer<char>(
        [left = std::size_t{1}](std::span<char>) mutable { return std::exchange(left, 0); }, 4));
  }));
}

TEST_F(StreamCallbacks, NeverRunForAnEmptyStream) {
  Words none;
  int calls = 0;
  engine
      .stream({.inputs = {none}, .outputs = {none}, .progress = [&](const Progress&) { ++calls; }},
              [&](const Chunk&) { return ++calls; })
      .wait();
  EXPECT_EQ(calls, 0);
}

TEST_F(StreamCallbacks, FailTheStreamByStatusOrExceptionAndAreNotCalledAgain) {
  int calls = 0;
  const Event refused = engine.stream(in_ten_chunks(), [&](const Chunk& chunk) {
    return ++calls == 3 ? CL_INVALID_KERNEL_ARGS : launch_triple(chunk);
  });
  EXPECT_TRUE(throws(ErrorCode::driver, "CL_INVALID_KERNEL_ARGS", [&] { refused.wait(); }));
  EXPECT_EQ(calls, 3);
  EXPECT_THROW(
      engine
          .stream(in_ten_chunks(), [](const Chunk&) -> cl_int { throw std::domain_error("mine"); })
          .wait(),
      std::domain_error);
  engine.stream(in_ten_chunks(), launch_triple).wait();
  EXPECT_EQ(out, tripled(in));
}

TEST_F(StreamCallbacks, CannotHideAKernelThatNeverLaunched) {
  const Event stream = engine.stream(in_ten_chunks(), [](const Chunk& chunk) {
    static_cast<void>(chunk.launch(triple(), chunk.inputs[0], chunk.outputs[0], 1));
    return CL_SUCCESS;
  });
  EXPECT_TRUE(throws(ErrorCode::driver, "argument 2 of kernel triple", [&] { stream.wait(); }));
}

TEST_F(StreamCallbacks, FailTheStreamWithACommandThatTheyWatch) {
  Gate failed(engine);
  failed.open(CL_OUT_OF_RESOURCES);
  const Event stream = engine.stream(in_ten_chunks(), [&](const Chunk& chunk) {
    chunk.watch(failed.event());
    return launch_triple(chunk);
  });
  EXPECT_TRUE(throws(ErrorCode::driver, "CL_OUT_OF_RESOURCES", [&] { stream.wait(); }));
}

TEST_F(StreamCallbacks, MayCopyAndStreamOnTheirEngine) {
  const Words large = pattern(100000);
  engine
      .stream({.inputs = {in}, .outputs = {out}, .max_chunk_elements = 4096},
              [&](const Chunk& chunk) {
                EXPECT_TRUE(contents(filled(large)) == large);
                Words inner(100, 1);
                engine.stream({.inputs = {inner}, .outputs = {inner}}, launch_triple).wait();
                EXPECT_EQ(inner, Words(100, 4));
                return launch_triple(chunk);
              })
      .wait();
  EXPECT_EQ(out, tripled(in));
}

TEST_F(StreamCallbacks, MayMakeTheirQueueWaitForTheEnginesOwnWork) {
  const Words large = pattern(200000);
  const Buffer table = engine.allocate(800000);
  Event sent;
  engine
      .stream({.inputs = {in}, .outputs = {out}, .max_chunk_elements = 4096},
              [&](const Chunk& chunk) {
                sent = engine.upload(table, large, {sent});
                cl_event native = sent.native();
                EXPECT_EQ(clEnqueueBarrierWithWaitList(chunk.queue, 1, &native, nullptr),
                          CL_SUCCESS);
                return launch_triple(chunk);
              })
      .wait();
  EXPECT_TRUE(sent.ready());
  EXPECT_EQ(out, tripled(in));
}

TEST_F(StreamCallbacks, ThatWaitForTheirOwnStreamThrow) {
  Gate gate(engine);
  Event stream;
  Event later;
  stream = engine.stream(in_ten_chunks({gate.event()}), [&](const Chunk&) {
    EXPECT_TRUE(rejects("its own stream", [&] { later.wait(); }));
    stream.wait();
    return CL_SUCCESS;
  });
  later = engine.copy(Buffer(), Buffer(), {stream});
  gate.open();
  EXPECT_TRUE(rejects("its own stream", [&] { stream.wait(); }));
  EXPECT_TRUE(rejects("its own stream", [&] { later.wait(); }));
}

TEST_F(StreamCallbacks, StopWhenAnEndlessStreamIsCancelledAndUseBoundedMemory) {
  std::atomic<int> chunks = 0;
  const Event stream =
      engine.stream({.inputs = {producer<char>([](std::span<char> room) { return room.size(); })},
                     .max_chunk_elements = 4096},
                    [&](const Chunk&) {
                      ++chunks;
                      chunks.notify_one();
                      return CL_SUCCESS;
                    });
  for (int seen = 0; seen < 200; seen = chunks) chunks.wait(seen);
  stream.cancel();
  EXPECT_TRUE(throws(ErrorCode::cancelled, "stream was cancelled", [&] { stream.wait(); }));
  EXPECT_LE(engine.statistics().pool.peak_staging_bytes, 16 * 4096U);
  EXPECT_EQ(engine.statistics().pool.used_bytes, 0U);
}

}  // namespace
}  // namespace clferry::test
