// Needs the strict driver, which counts commands and breaks them on request.

#include "boxes.hpp"

#include <strict/control.hpp>

namespace clferry::test {
namespace {

class StrictSurfaces : public EngineTest {
 protected:
  void SetUp() override {
    if (!strict::loaded()) GTEST_SKIP() << "the strict driver is not in OPENCL_LAYERS";
  }

  void TearDown() override { strict::inject({}); }

  /// Breaks each command of `job` in turn. It must throw exactly when one was broken.
  static void break_each_command(const std::function<void()>& job) {
    for (std::uint64_t command = 1;; ++command) {
      strict::inject({.command = command});
      bool threw = false;
      try {
        job();
      } catch (const Error&) {
        threw = true;
      }
      strict::wait_until_idle();
      ASSERT_EQ(threw, !strict::injected().empty()) << command << ": " << strict::injected();
      if (!threw) {
        EXPECT_GT(command, 2);
        return;
      }
    }
  }
};

TEST_F(StrictSurfaces, NoPitchedCopyBecomesACommandForEachRow) {
  const Extent extent{1000, 500};
  const ImageSurface image{engine.allocate_image({{CL_RGBA, CL_UNSIGNED_INT8}, 250, 500})};
  const Buffer buffer = engine.allocate(2 * kMiB);
  const BufferSurface odd{buffer.slice(kMiB, kMiB), 1043};
  Bytes host(kMiB);
  const auto commands_of = [](const std::function<Event()>& copy) {
    copy().wait();  // Whatever it allocates is kept.
    strict::reset_counters();
    copy().wait();
    return strict::counters().commands;
  };
  EXPECT_LE(commands_of([&] { return engine.copy_rect(image, odd, extent); }), 4);
  EXPECT_LE(commands_of([&] { return engine.copy_rect(odd, image, extent); }), 4);
  EXPECT_LE(commands_of([&] {
              return engine.copy_rect(odd, BufferSurface{buffer, 1024}, extent);
            }),
            4);
  EXPECT_LE(commands_of([&] {
              return engine.upload_rect(odd, {&host[499'000], -1000}, extent);
            }),
            8);
}

TEST_F(StrictSurfaces, OnlyAmdGetsAnOddDevicePitchByWayOfScratchMemory) {
  const Bytes host(1042 * 500);
  engine.upload_rect(BufferSurface{engine.allocate(kMiB), 1043}, {host.data(), 1042}, {1042, 500})
      .wait();
  const bool amd = engine.info().platform.starts_with("AMD");
  EXPECT_EQ(engine.statistics().bytes.on_device, amd ? host.size() : 0);
}

TEST_F(StrictSurfaces, AnOddDevicePitchWorksOnAFullDevice) {
  const Extent extent{1042, 500};
  const Placing tight{0, 1042};
  const Placing odd{0, 1043};
  const Bytes before = noise(odd.bytes(extent), 1);
  const Bytes source = noise(tight.bytes(extent), 2);
  const Buffer buffer = filled(before);
  const strict::Settings roomy = strict::settings();
  strict::Settings full = roomy;
  full.device_bytes = before.size();
  strict::configure(full);
  Bytes result(source.size());
  const Event sent = engine.upload_rect(odd.in(buffer), {source.data(), tight.row}, extent);
  EXPECT_NO_THROW(
      engine.download_rect(tight.in(result.data(), extent), odd.in(buffer), extent, {sent}).wait());
  strict::configure(roomy);
  EXPECT_EQ(engine.statistics().bytes.on_device, 0);
  EXPECT_TRUE(same_bytes(result, source));
  EXPECT_TRUE(same_bytes(contents<Bytes>(buffer), with_box(before, odd, source, tight, extent)));
}

TEST_F(StrictSurfaces, OnlyNvidiaGetsALastRowWithoutPaddingApart) {
  const Bytes host(1000);
  const auto commands_into = [&](std::size_t buffer_bytes) {
    const Buffer buffer = engine.allocate(buffer_bytes);
    strict::reset_counters();
    engine.upload_rect(BufferSurface{buffer, 128}, {host.data(), 100}, {100, 10}).wait();
    return strict::counters().commands;
  };
  EXPECT_EQ(commands_into(1280), 1);
  EXPECT_EQ(commands_into(1279), strict::settings().model == strict::DeviceModel::nvidia ? 2 : 1);
}

TEST_F(StrictSurfaces, AFailedCommandFailsItsPitchedCopy) {
  const Extent extent{1042, 600};
  const Placing placing{0, 1043};
  Bytes source = noise(placing.bytes(extent), 1);
  Bytes result(source.size());
  const Buffer buffer = engine.allocate(source.size());
  const auto round_trip = [&] {
    const Event sent =
        engine.upload_rect(placing.in(buffer), placing.in(source.data(), extent), extent);
    engine.download_rect(placing.in(result.data(), extent), placing.in(buffer), extent, {sent})
        .wait();
  };
  for (const char* call : {"clEnqueueWriteBuffer", "clEnqueueReadBuffer"}) {
    strict::inject({.command = 1, .only = call});
    EXPECT_THROW(round_trip(), Error) << call;
  }
}

TEST_F(StrictSurfaces, AFailedCommandFailsItsFrame) {
  const FrameShape shape{PixelFormat::nv12, 64, 4};
  const Bytes source = noise(shape.packed_bytes(), 1);
  Bytes result(2 * source.size());
  const Kernel& kernel = triple();
  const auto compute = [&](const FrameStep& step) {
    cl_event copied = nullptr;
    if (clEnqueueCopyBuffer(step.queue, step.input.plane(1).native(), step.output.plane(1).native(),
                            0, 0, 128, 0, nullptr, &copied) == CL_SUCCESS) {
      step.watch(copied);
      clReleaseEvent(copied);
    }
    return step.launch(kernel, {64, 1}, step.input.plane(0).native(),
                       step.output.plane(0).native());
  };
  const auto two_frames = [&] {
    FramePipeline pipeline(engine, {.input = shape, .depth = 1}, compute);
    const Event first = pipeline.submit(packed_frame(shape, result), packed_frame(shape, source));
    pipeline
        .submit(packed_frame(shape, std::span(result).last(source.size())),
                packed_frame(shape, source))
        .wait();
  };
  break_each_command(two_frames);
}

}  // namespace
}  // namespace clferry::test
