// Engine::launch, ranges, fill, join and on_completion.

#include "fixture.hpp"

#include <array>
#include <atomic>
#include <chrono>

namespace clferry::test {
namespace {

class Launch : public EngineTest {
 protected:
  static const Program& program() {
    static const Program built = shared().build_program(R"(
      kernel void add(global uint* values, uint amount) { values[get_global_id(0)] += amount; }

      kernel void number(global uint* out, uint width, uint height, local uint* spare) {
        const uint x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
        if (x < width && y < height) out[(z * height + y) * width + x] = x + 100 * y + 10000 * z;
      }

      __attribute__((reqd_work_group_size(8, 1, 1)))
      kernel void by_eights(global const uint* in, global uint* out, ulong count) {
        if (get_global_id(0) < count) out[get_global_id(0)] = 3 * in[get_global_id(0)] + 1;
      }

      __attribute__((reqd_work_group_size(4, 4, 1)))
      kernel void tiled(global const uint* in, global uint* out) {})");
    return built;
  }

  /// Work that has failed, as `Event::wait` has been told.
  Event failure() const {
    Event failed = engine.enqueue([](cl_command_queue, cl_event*) { return CL_INVALID_VALUE; });
    EXPECT_THROW(failed.wait(), Error);
    return failed;
  }
};

TEST_F(Launch, RoundsEachDimensionUpToTheWorkGroup) {
  const int width = 13;
  const int height = 5;
  const Buffer buffer = engine.allocate(sizeof(cl_uint) * width * height * 2);
  engine
      .launch(program().kernel("number"), {.global = {width, height, 2}, .local = {4, 4, 1}},
              {buffer, width, height, LocalMemory{16}})
      .wait();
  Words expected;
  for (cl_uint i = 0; i < width * height * 2; ++i)
    expected.push_back(i % width + 100 * (i / width % height) + 10000 * (i / width / height));
  EXPECT_EQ(contents(buffer), expected);
}

TEST_F(Launch, CapturesItsArgumentsAndBorrowsNothing) {
  const Buffer buffer = filled(Words(64, 0));
  Gate gate(engine);
  Event last = engine.join({gate.event()});
  {
    const Kernel add = program().kernel("add");
    // Each assignment drops an Event whose work is still held back.
    for (cl_uint amount = 1; amount <= 1000; amount *= 10)
      last = engine.launch(add, {.global = {64}, .local = {8}}, {buffer, amount}, {last});
    last = engine.launch(add, {.global = {64}, .local = {8}}, {filled(Words(64)), 1U}, {last});
  }
  EXPECT_EQ(contents(buffer), Words(64, 0));
  gate.open();
  last.wait();
  EXPECT_EQ(contents(buffer), Words(64, 1111));
}

TEST_F(Launch, OfAnEmptyRangeOnlyWaits) {
  const Buffer buffer = filled(Words(1, 7));
  Gate gate(engine);
  const Event ran =
      engine.launch(program().kernel("add"), {.global = {0}}, {buffer, 1U}, {gate.event()});
  EXPECT_FALSE(ran.ready());
  gate.open();
  ran.wait();
  EXPECT_EQ(contents(buffer), Words(1, 7));
}

TEST_F(Launch, NamesItsMistakesInTheCall) {
  const Buffer buffer = filled(Words(8));
  const Kernel add = program().kernel("add");
  const Gate gate(engine);
  const auto on = [&](const NDRange& range) {
    return [&, range] { return engine.launch(add, range, {buffer, 1U}, {gate.event()}); };
  };
  EXPECT_TRUE(rejects("has 0 dimensions", on({})));
  EXPECT_TRUE(rejects("has 4 dimensions", on({.global = {1, 1, 1, 1}})));
  EXPECT_TRUE(rejects("the local size has 1", on({.global = {4, 2}, .local = {4}})));
  EXPECT_TRUE(rejects("the local size is 0", on({.global = {8}, .local = {0}})));
  EXPECT_TRUE(rejects("negative", on({.global = {-8}})));
  EXPECT_TRUE(rejects("add takes 2 arguments, not 1",
                      [&] { return engine.launch(add, {.global = {8}}, {buffer}); }));
  EXPECT_TRUE(rejects("null", [&] { return engine.launch(Kernel(), {.global = {8}}, {}); }));
  EXPECT_TRUE(throws(ErrorCode::driver, "argument 1 of kernel add", [&] {
    return engine.launch(add, {.global = {8}}, {buffer, cl_ulong{1}}, {gate.event()});
  }));
  EXPECT_TRUE(throws(ErrorCode::build_failed, "by_eights", [] { return program().kernel("sub"); }));
  const Mapping mapping = buffer.map();
  EXPECT_TRUE(rejects("mapped", on({.global = {8}})));
}

TEST_F(Launch, RefusesWhatWouldCrashADriver) {
  const Buffer buffer = filled(Words(8));
  const Kernel kernel = engine.build("kernel void k(global ulong* p, ulong n, local int* l) {}",
                                     "k", "-cl-kernel-arg-info");
  const auto launch = [&](const NDRange& range, const auto&... arguments) {
    return [=, this] { return engine.launch(kernel, range, {arguments...}); };
  };
  const NDRange one = {.global = {1}};
  const cl_ulong number = 1;
  EXPECT_TRUE(rejects("argument 1 is a Buffer", launch(one, number, buffer, LocalMemory{4})));
  EXPECT_TRUE(
      rejects("argument 0 is local memory", launch(one, LocalMemory{8}, number, LocalMemory{4})));
  EXPECT_TRUE(rejects("bytes of local memory", launch(one, buffer, number, LocalMemory{1U << 30})));
  EXPECT_TRUE(rejects("2^32 work-groups", launch({.global = {65536, 65536}, .local = {1, 1}},
                                                 buffer, number, LocalMemory{4})));
}

TEST_F(Launch, InAStreamMayRoundTheLastChunkUp) {
  const Words in = pattern(1003);
  Words out(in.size());
  const Kernel kernel = program().kernel("by_eights");
  engine
      .stream({.inputs = {in}, .outputs = {out}, .max_chunk_elements = 250},
              [&](const Chunk& chunk) {
                return chunk.launch(kernel, NDRange{.global = {chunk.count}, .local = {8}},
                                    chunk.inputs[0], chunk.outputs[0], cl_ulong{chunk.count});
              })
      .wait();
  EXPECT_EQ(out, tripled(in));
}

TEST_F(Launch, OfAFrameTakesARange) {
  // The first plane has five words in each of its six rows.
  const FrameShape shape{PixelFormat::nv12, 20, 6};
  Words in(shape.packed_bytes() / 4);
  Words out(in.size());
  const Kernel kernel = program().kernel("number");
  FramePipeline pipeline(engine, {.input = shape}, [&](const FrameStep& step) {
    const Plane plane = step.output.plane(0);
    return step.launch(kernel, NDRange{.global = {5, 6}, .local = {4, 4}}, plane.native(),
                       static_cast<cl_uint>(plane.row_pitch_bytes() / 4), 6U, LocalMemory{16});
  });
  pipeline.submit(packed_frame(shape, out), packed_frame(shape, in)).wait();
  EXPECT_EQ(out.at(29), 504U);
}

TEST_F(Launch, AdvisesWhatSuitsTheKernelsWorkGroup) {
  Words data(12);
  const auto stream = [&](const std::function<cl_int(const Chunk&)>& compute) {
    return [&, compute] { engine.stream({.inputs = {data}, .outputs = {data}}, compute).wait(); };
  };
  EXPECT_TRUE(throws(ErrorCode::driver, "an NDRange whose local size is {8}",
                     stream([](const Chunk& chunk) {
                       return chunk.launch(program().kernel("by_eights"), NDRange{.global = {9}},
                                           chunk.inputs[0], chunk.outputs[0], cl_ulong{0});
                     })));
  const Buffer buffer = filled(data);
  EXPECT_TRUE(throws(
      ErrorCode::driver, "work-groups of 4 x 4, so launch it with an NDRange of 2 dimensions", [&] {
        engine.launch(program().kernel("tiled"), {.global = {9}}, {buffer, buffer}).wait();
      }));
  EXPECT_TRUE(throws(ErrorCode::driver, "work-groups of 65536; use smaller ones", [&] {
    engine.launch(program().kernel("add"), {.global = {1}, .local = {65536}}, {buffer, 0U}).wait();
  }));
  EXPECT_TRUE(rejects(
      "the source's row pitch is 0, which suits only a single row; for rows with no gaps it is 8",
      [&] {
        return engine.upload_rect(BufferSurface{buffer, 8}, {data.data()}, {8, 2});
      }));
}

TEST_F(Launch, FillsFromAnyOffset) {
  const std::array<std::uint8_t, 16> value = {1, 2,  3,  4,  5,  6,  7,  8,
                                              9, 10, 11, 12, 13, 14, 15, 16};
  for (const std::size_t offset : {0, 1, 6, 15, 16}) {
    for (const std::size_t bytes : {0, 16, 160}) {
      Bytes expected(200, 0xEE);
      const Buffer buffer = filled(expected);
      engine.fill(buffer.slice(offset, bytes), value).wait();
      for (std::size_t i = 0; i < bytes; ++i) expected[offset + i] = value.at(i % value.size());
      EXPECT_EQ(contents<Bytes>(buffer), expected) << bytes << " bytes at " << offset;
    }
  }
  const Buffer buffer = engine.allocate(6);
  EXPECT_TRUE(
      rejects("no whole number of 4-byte values", [&] { return engine.fill(buffer, 1.0F); }));
  EXPECT_TRUE(rejects("has 3 bytes", [&] { return engine.fill(buffer, std::array<char, 3>{}); }));
}

TEST_F(Launch, AJoinOutlastsAFailure) {
  Gate gate(engine);
  const Event held = engine.join({gate.event()});
  const Event first_fails = engine.join({failure(), held});
  const Event last_fails = engine.join({held, failure()});
  EXPECT_FALSE(first_fails.wait_for(std::chrono::milliseconds(5)));
  EXPECT_FALSE(last_fails.ready());
  gate.open();
  EXPECT_TRUE(throws(ErrorCode::driver, "CL_INVALID_VALUE", [&] { first_fails.wait(); }));
  EXPECT_TRUE(throws(ErrorCode::driver, "CL_INVALID_VALUE", [&] { last_fails.wait(); }));
  engine.join({}).wait();
}

TEST_F(Launch, TheCompletionCallbackSeesTheResultAndMayUseTheEngine) {
  const Buffer buffer = engine.allocate(400);
  Words seen;
  const auto look = [&](const std::exception_ptr& error) {
    if (!error) seen = contents(buffer);
  };
  engine.on_completion(look, {engine.fill(buffer, 5U)}).wait();
  EXPECT_EQ(seen, Words(100, 5));
  const auto raise = [](const std::exception_ptr&) { throw std::range_error("mine"); };
  EXPECT_THROW(engine.on_completion(raise, {}).wait(), std::range_error);
}

TEST_F(Launch, TheCompletionCallbackHearsOnceOfAFailureOrACancellation) {
  std::atomic<int> errors = 0;
  const auto count = [&](const std::exception_ptr& error) { errors += error ? 1 : 0; };
  EXPECT_THROW(engine.on_completion(count, {failure()}).wait(), Error);
  EXPECT_EQ(errors, 1);
  const Gate gate(engine);
  const Event called = engine.on_completion(count, {gate.event()});
  called.cancel();
  EXPECT_TRUE(throws(ErrorCode::cancelled, "cancelled", [&] { called.wait(); }));
  EXPECT_EQ(errors, 2);
}

}  // namespace
}  // namespace clferry::test
