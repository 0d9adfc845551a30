#include "boxes.hpp"

#include <set>
#include <stdexcept>

namespace clferry::test {
namespace {

class FramePipelines : public EngineTest {
 protected:
  /// One work-item for each row, in groups of a fixed size, so that PoCL compiles it once.
  static const Kernel& stamp() {
    static const Kernel kernel = shared().build(R"(
      __attribute__((reqd_work_group_size(1, 1, 1)))
      kernel void stamp(global const uchar* in, ulong in_pitch, global uchar* out, ulong out_pitch,
                        ulong row_bytes, ulong index) {
        const size_t y = get_global_id(1);
        for (ulong x = 0; x < row_bytes; ++x) out[y * out_pitch + x] = in[y * in_pitch + x];
        if (y == 0) out[0] = index;
      })",
                                                "stamp");
    return kernel;
  }

  /// Crops each plane to the output's size, and puts the frame's index in its first byte.
  static cl_int launch_stamp(const FrameStep& step) {
    cl_int status = CL_SUCCESS;
    for (std::size_t index = 0; index < step.output.shape().plane_count(); ++index) {
      const Plane in = step.input.plane(index);
      const Plane out = step.output.plane(index);
      const Extent extent = out.shape().extent();
      status |= step.launch(stamp(), {1, extent.rows}, in.native(), cl_ulong{in.row_pitch_bytes()},
                            out.native(), cl_ulong{out.row_pitch_bytes()},
                            cl_ulong{extent.row_bytes}, cl_ulong{step.index});
    }
    return status;
  }

  static Bytes stamped(const FrameShape& to, const Bytes& source, const FrameShape& from,
                       std::size_t frame) {
    Bytes result(to.packed_bytes());
    for (std::size_t index = 0, to_at = 0, from_at = 0; index < to.plane_count(); ++index) {
      const Extent out = to.plane(index).extent();
      const Extent in = from.plane(index).extent();
      result = with_box(result, {to_at, static_cast<std::ptrdiff_t>(out.row_bytes)}, source,
                        {from_at, static_cast<std::ptrdiff_t>(in.row_bytes)}, out);
      result[to_at] = static_cast<std::uint8_t>(frame);
      to_at += out.row_bytes * out.rows;
      from_at += in.row_bytes * in.rows;
    }
    return result;
  }

  /// Submits one more frame, which is worked on in place.
  void submit(FramePipeline& pipeline, const WaitList& after = {}) {
    const HostFrame frame =
        packed_frame(shape, frames.emplace_back(noise(shape.packed_bytes(), frames.size())));
    events.push_back(pipeline.submit(frame, frame, after));
  }

  void expect_stamped(std::size_t index) {
    events[index].wait();
    EXPECT_TRUE(
        same_bytes(frames[index], stamped(shape, noise(shape.packed_bytes(), index), shape, index)))
        << "frame " << index;
  }

  FrameShape shape{PixelFormat::nv12, 101, 33};
  std::vector<Bytes> frames;
  std::vector<Event> events;
};

TEST_F(FramePipelines, FramesCompleteInOrderThroughAFixedSetOfSlots) {
  shape = {PixelFormat::nv12, 1281, 361};
  for (const std::size_t depth : {1, 3}) {
    std::set<cl_mem> planes_seen;
    std::size_t calls = 0;
    FramePipeline pipeline(engine, {.input = shape, .depth = depth}, [&](const FrameStep& step) {
      EXPECT_EQ(step.index, calls++);
      planes_seen.insert({step.input.plane(0).native(), step.output.plane(0).native()});
      return launch_stamp(step);
    });
    frames.clear();
    events.clear();
    while (frames.size() < 20) submit(pipeline);
    events.back().wait();
    for (std::size_t index = 0; index < frames.size(); ++index) {
      EXPECT_TRUE(events[index].ready());
      expect_stamped(index);
    }
    EXPECT_EQ(planes_seen.size(), 2 * depth);
  }
}

TEST_F(FramePipelines, TheOutputMayHaveAnotherShape) {
  const FrameShape large{PixelFormat::yuv420p, 101, 33};
  const FrameShape small{PixelFormat::yuv420p, 51, 17};
  FramePipeline pipeline(engine, {.input = large, .output = small}, launch_stamp);
  const Bytes source = noise(large.packed_bytes(), 1);
  Bytes result(large.packed_bytes());
  EXPECT_TRUE(rejects("submit: the host's frame is 101 x 33 YUV420P but the device's is 51", [&] {
    return pipeline.submit(packed_frame(large, result), packed_frame(large, source));
  }));
  result.resize(small.packed_bytes());
  pipeline.submit(packed_frame(small, result), packed_frame(large, source)).wait();
  EXPECT_TRUE(same_bytes(result, stamped(small, source, large, 0)));
}

TEST_F(FramePipelines, LaterFramesGoUpWhileAnEarlierOneIsHeldBack) {
  FramePipeline pipeline(engine, {.input = shape, .depth = 3}, launch_stamp);
  Gate gate(engine);
  submit(pipeline, {gate.event()});
  while (frames.size() < 6) submit(pipeline);
  const auto moved = [&] {
    const Statistics::Bytes bytes = engine.statistics().bytes;
    return bytes.driver + bytes.staged + bytes.pinned;
  };
  for (int tries = 0; tries < 1000 && moved() < 2 * shape.packed_bytes(); ++tries) {
    EXPECT_FALSE(events[1].wait_for(std::chrono::milliseconds(10)));
  }
  // Frames 1 and 2 have slots of their own. The others wait for theirs.
  EXPECT_FALSE(events[1].wait_for(std::chrono::milliseconds(10)));
  EXPECT_EQ(moved(), 2 * shape.packed_bytes());
  gate.open();
  for (std::size_t index = 0; index < frames.size(); ++index) expect_stamped(index);
}

TEST_F(FramePipelines, ItMayBeDroppedWithItsEngineWhileFramesAreUnderWay) {
  Gate gate(engine);
  {
    FramePipeline pipeline(engine_with({}), {.input = shape}, launch_stamp);
    while (frames.size() < 6) submit(pipeline, {gate.event()});
  }
  gate.open();
  for (std::size_t index = 0; index < frames.size(); ++index) expect_stamped(index);
}

TEST_F(FramePipelines, AFailedFrameFailsAllLaterOnesAndNoEarlierOne) {
  FramePipeline pipeline(engine, {.input = shape, .depth = 2}, [](const FrameStep& step) {
    if (step.index == 3) throw std::logic_error("no such filter");
    return launch_stamp(step);
  });
  while (frames.size() < 9) submit(pipeline);
  for (std::size_t index = 0; index < 3; ++index) expect_stamped(index);
  EXPECT_THROW(events[3].wait(), std::logic_error);
  for (std::size_t index = 4; index < frames.size(); ++index) {
    EXPECT_TRUE(rejects("no such filter", [&] { events[index].wait(); }));
    EXPECT_TRUE(same_bytes(frames[index], noise(shape.packed_bytes(), index)));
  }
}

TEST_F(FramePipelines, AKernelThatNeverLaunchedIsNoSuccess) {
  FramePipeline refusing(engine, {.input = shape},
                         [](const FrameStep&) { return CL_INVALID_OPERATION; });
  submit(refusing);
  EXPECT_TRUE(throws(ErrorCode::driver, "callback of frame 0", [&] { events.back().wait(); }));

  FramePipeline careless(engine, {.input = shape}, [](const FrameStep& step) {
    EXPECT_NE(step.launch(stamp(), {1, 1}, step.input.plane(0).native(), cl_uchar{1}), CL_SUCCESS);
    return CL_SUCCESS;
  });
  submit(careless);
  EXPECT_TRUE(
      throws(ErrorCode::driver, "argument 1 of kernel stamp", [&] { events.back().wait(); }));
}

TEST_F(FramePipelines, ACallbackMayWaitForEarlierFramesOnly) {
  Gate gate(engine);
  FramePipeline pipeline(engine, {.input = shape, .depth = 2}, [&](const FrameStep& step) {
    if (step.index == 1) {
      events[0].wait();
      for (std::size_t index = 1; index < events.size(); ++index) {
        EXPECT_TRUE(rejects("would never end", [&] { events[index].wait(); })) << index;
      }
    }
    return launch_stamp(step);
  });
  while (frames.size() < 6) submit(pipeline, {gate.event()});
  gate.open();
  for (std::size_t index = 0; index < frames.size(); ++index) expect_stamped(index);
}

TEST_F(FramePipelines, ACancelledFrameEndsWithoutItsWaitList) {
  FramePipeline pipeline(engine, {.input = shape, .depth = 2}, launch_stamp);
  const Gate gate(engine);
  submit(pipeline);
  submit(pipeline, {gate.event()});
  while (frames.size() < 6) submit(pipeline);
  events[1].cancel();
  expect_stamped(0);
  for (std::size_t index = 1; index < frames.size(); ++index) {
    EXPECT_TRUE(throws(ErrorCode::cancelled, "cancelled", [&] { events[index].wait(); }));
  }
}

TEST_F(FramePipelines, WhatCannotWorkIsRefusedWithTheReason) {
  EXPECT_TRUE(rejects("callback is empty", [&] { return FramePipeline(engine, {shape}, {}); }));
  EXPECT_TRUE(rejects("depth is 65", [&] {
    return FramePipeline(engine, {.input = shape, .depth = 65}, launch_stamp);
  }));
  EXPECT_TRUE(
      rejects("no frame of 0 x 0", [&] { return FramePipeline(engine, {}, launch_stamp); }));
}

TEST_F(FramePipelines, ACancelledFrameMayBeTheLastOwnerOfACallbackThatOwnsAnEvent) {
  const auto source = pattern<Bytes>(shape.packed_bytes());
  Bytes destination(source.size());
  const Buffer buffer = engine.allocate(source.size());
  Gate frame_gate(engine);
  Gate upload_gate(engine);
  // Dropping the callback waits for this upload, which only a running scheduler can finish.
  auto callback = [sent = engine.upload(buffer, source, {upload_gate.event()})](const FrameStep&) {
    return CL_SUCCESS;
  };
  const Event frame = FramePipeline(engine, {.input = shape}, std::move(callback))
                          .submit(packed_frame(shape, destination), packed_frame(shape, source),
                                  {frame_gate.event()});
  frame.cancel();
  EXPECT_FALSE(frame.wait_for(std::chrono::milliseconds(20)));
  upload_gate.open();
  EXPECT_TRUE(throws(ErrorCode::cancelled, "cancelled", [&] { frame.wait(); }));
  EXPECT_TRUE(contents<Bytes>(buffer) == source);
}

}  // namespace
}  // namespace clferry::test
