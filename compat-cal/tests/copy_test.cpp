// Copies, their order and their events.

#include "fixture.hpp"

#include <algorithm>
#include <future>

namespace clferry::cal::test {
namespace {

using CalCopy = CalTest;

TEST_F(CalCopy, CarriesEveryFormat) {
  constexpr std::array<CALuint, 47> kElementBytes = {
      1, 2, 4, 2, 4, 8, 16, 4, 2, 4, 8, 4, 8, 16, 8, 16, 4,  8, 1, 2, 4, 8, 16, 1,
      2, 4, 1, 2, 4, 2, 4,  8, 2, 4, 8, 4, 8, 16, 4, 8,  16, 2, 2, 4, 2, 4, 8};
  for (CALuint value = 0; value < kElementBytes.size(); ++value) {
    const Format format = {static_cast<CALformat>(value), kElementBytes[value]};
    const Bytes data = pattern<std::uint8_t>(65 * 3 * format.bytes, value);
    const Surface local = make(Kind::local, 65, 3, format);
    copy(make_with(data, Kind::remote, 65, 3, format), local);
    EXPECT_EQ(local.read<std::uint8_t>(), data) << "format " << value;
  }
}

TEST_F(CalCopy, GoesBetweenAnyTwoKindsAndLeavesTheRestUntouched) {
  for (const Kind from : kKinds) {
    for (const Kind to : kKinds) {
      const CALuint width = from == Kind::created ? 64 : 70;
      const Words data = pattern(width * 5, 1);
      Words expected = pattern(192 * 7, 2);
      const Surface destination = make_with(expected, to, 192, 7);
      finish(copy(make_with(data, from, width, 5), destination));
      for (std::size_t y = 0; y < 5; ++y) std::copy_n(&data[y * width], width, &expected[y * 192]);
      EXPECT_EQ(destination.read(), expected) << name_of(from) << " to " << name_of(to);
    }
  }
}

TEST_F(CalCopy, RefusesWhatDoesNotFit) {
  const Surface source = make(Kind::remote, 65, 4);
  CALevent event = 1;
  const auto copy_to = [&](CALmem destination) {
    return calMemCopy(&event, context, source.mem, destination, 0);
  };
  EXPECT_THAT(copy_to(make(Kind::local, 65, 4, kFloat1).mem),
              Refused(CAL_RESULT_ERROR, "FLOAT32_1"));
  EXPECT_EQ(event, 0U);
  EXPECT_THAT(copy_to(make(Kind::local, 64, 9).mem), Refused(CAL_RESULT_ERROR, "only 64 x 9"));
  EXPECT_THAT(copy_to(make(Kind::local, 999, 3).mem), Refused(CAL_RESULT_ERROR, "only 999 x 3"));

  CALcontext other = 0;
  CALmem foreign = 0;
  ok(calCtxCreate(&other, device));
  ok(calCtxGetMem(&foreign, other, source.res));
  EXPECT_THAT(copy_to(foreign), Refused(CAL_RESULT_ERROR, "another context"));
}

TEST_F(CalCopy, CommandsBehaveAsIfInOrder) {
  constexpr CALuint kSide = 512;
  const Words first = pattern(kSide * kSide, 1), second = pattern(kSide * kSide, 2);
  const Surface a = make_with(first, Kind::remote, kSide, kSide),
                b = make_with(second, Kind::created, kSide, kSide);
  const Surface spare = make(Kind::local, kSide, kSide);
  for (int swaps = 0; swaps < 5; ++swaps) {
    copy(a, spare);
    copy(b, a);
    copy(spare, b);
  }
  // This one shares nothing with the others, and still vouches for them.
  finish(copy(make(Kind::local, 1, 1), make(Kind::local, 1, 1)));
  EXPECT_EQ(b.peek(), first);
  EXPECT_EQ(a.read(), second);
}

TEST_F(CalCopy, CreatedMemoryIsLive) {
  const Surface in = make(Kind::created, 128, 8), out = make(Kind::created, 128, 8);
  const Surface local = make(Kind::local, 128, 8);
  for (std::uint32_t round = 0; round < 3; ++round) {
    in.poke(pattern(1024, round));
    copy(in, local);
    finish(copy(local, out));
    EXPECT_EQ(out.peek(), pattern(1024, round));
  }
}

TEST_F(CalCopy, ResourcesMayStayMapped) {
  for (const Kind kind : {Kind::local, Kind::remote}) {
    const Surface staging = make(kind, 64, 2), other = make(Kind::local, 64, 2);
    Surface view = staging;
    CALuint pitch = 0;
    ok(calResMap(&view.memory, &pitch, staging.res, 0));
    view.poke(pattern(128, 1));
    finish(copy(staging, other));
    EXPECT_EQ(other.read(), pattern(128, 1));

    other.write(pattern(128, 2));
    finish(copy(other, staging));
    EXPECT_EQ(view.peek(), pattern(128, 2));
    ok(calResUnmap(staging.res));
    other.write(pattern(128, 3));
    copy(staging, other);
    EXPECT_EQ(other.read(), pattern(128, 2));
  }
}

TEST_F(CalCopy, ResourcesOverTheSameMemoryKeepTheirOrder) {
  constexpr CALuint kRows = 2048;
  const Words data = pattern(64 * kRows, 1);
  const Surface whole = make(Kind::created, 64, kRows);
  const Surface from_second_row =
      make(Kind::created, 64, kRows - 1, kUint1, static_cast<char*>(whole.memory) + 256);
  const Surface result = make(Kind::local, 64, kRows - 1);
  copy(make_with(data, Kind::local, 64, kRows), whole);
  copy(from_second_row, result);
  finish(copy(from_second_row, whole));

  const Words shifted(data.begin() + 64, data.end());
  EXPECT_EQ(result.read(), shifted);
  EXPECT_TRUE(std::equal(shifted.begin(), shifted.end(), whole.peek().begin()));
}

TEST_F(CalCopy, RawCopiesTakeAnyBytesOfAnyFormat) {
  const auto copy_raw = extension<MemCopyRaw>(kMemCopyRaw, "calMemCopyRaw");
  CALevent event = 0;
  for (const Kind from : kKinds) {
    for (const Kind to : kKinds) {
      const Bytes data = pattern<std::uint8_t>(1024, 1);
      Bytes expected = pattern<std::uint8_t>(2048, 2);
      const Surface source = make_with(data, from, 64, 4),
                    destination = make_with(expected, to, 64, 2, kUint4);
      ok(copy_raw(&event, context, source.mem, 3, destination.mem, 1027, 1021, 0));
      std::copy_n(&data[3], 1021, &expected[1027]);
      ok(copy_raw(&event, context, destination.mem, 1000, destination.mem, 1001, 500, 0));
      std::memmove(&expected[1001], &expected[1000], 500);
      ok(copy_raw(&event, context, source.mem, 1024, destination.mem, 0, 0, 0));
      finish(event);
      EXPECT_EQ(destination.read<std::uint8_t>(), expected)
          << name_of(from) << " to " << name_of(to);

      EXPECT_THAT(copy_raw(&event, context, source.mem, 4, destination.mem, 0, 1021, 0),
                  Refused(CAL_RESULT_ERROR, "source, which has 1024"));
      EXPECT_THAT(copy_raw(&event, context, source.mem, 0, destination.mem, 0xFFFFFFFF, 2, 0),
                  Refused(CAL_RESULT_ERROR, "destination"));
    }
  }
}

TEST_F(CalCopy, OldEventsStayAnswerableAndForeignOnesAreRefused) {
  const Surface source = make(Kind::remote, 1, 1), destination = make(Kind::local, 1, 1);
  std::vector<CALevent> events(500);
  for (CALevent& event : events) event = copy(source, destination);
  ok(extension<WaitForEvents>(kSyncObject, "calCtxWaitForEvents")(context, events.data(), 500, 0));
  for (const CALevent event : events) ASSERT_EQ(calCtxIsEventDone(context, event), CAL_RESULT_OK);

  for (const CALevent invented : {0U, events.front() - 1, events.back() + 1}) {
    EXPECT_EQ(calCtxIsEventDone(context, invented), CAL_RESULT_BAD_HANDLE);
  }
  ok(calCtxCreate(&context, device));
  finish(copy(make(Kind::remote, 1, 1), make(Kind::local, 1, 1)));
  EXPECT_EQ(calCtxIsEventDone(context, events.front()), CAL_RESULT_BAD_HANDLE);
}

TEST_F(CalCopy, ThreadsShareAContext) {
  std::vector<std::future<void>> threads;
  for (std::uint32_t thread = 0; thread < 4; ++thread) {
    threads.push_back(std::async(std::launch::async, [this, thread] {
      for (std::uint32_t round = 0; round < 10; ++round) {
        const Words data = pattern(100 * 20, 100 * thread + round);
        const Surface in = make_with(data, Kind::remote, 100, 20),
                      local = make(Kind::local, 100, 20);
        finish(copy(in, local));
        EXPECT_EQ(local.read(), data);
        for (const Surface& surface : {in, local}) {
          ok(calCtxReleaseMem(context, surface.mem));
          ok(calResFree(surface.res));
        }
      }
    }));
  }
  for (std::future<void>& thread : threads) thread.get();
}

TEST_F(CalCopy, ShutdownUnderAnotherThreadGivesItErrors) {
  const Surface source = make(Kind::remote, 512, 512), destination = make(Kind::local, 512, 512);
  std::promise<void> copying;
  auto worker = std::async(std::launch::async, [&] {
    finish(copy(source, destination));
    copying.set_value();
    while (true) {
      copy(source, destination);
      std::ignore = destination.read();
    }
  });
  copying.get_future().wait();
  ok(calShutdown());
  EXPECT_THROW(worker.get(), std::runtime_error);
}

/// The suite's own entry gives PoCL two devices.
class CalTwoDevices : public CalTest {
 protected:
  void SetUp() override {
    start();
    CALuint count = 0;
    ok(calDeviceGetCount(&count));
    if (count < 2) GTEST_SKIP() << "there is only one device";
    first_device = device;
    ok(calDeviceOpen(&second_device, 1));
  }

  /// A resource of the second device, with a CALmem in the first one's context.
  Surface make_on_second(Kind kind, CALuint width, CALuint height) {
    device = second_device;
    const Surface surface = make(kind, width, height);
    device = first_device;
    return surface;
  }

  CALdevice first_device = 0;
  CALdevice second_device = 0;
};

TEST_F(CalTwoDevices, CopiesCrossBetweenAnyTwoKinds) {
  const Words data = pattern(128 * 300, 1);
  for (const Kind from : kKinds) {
    for (const Kind to : kKinds) {
      const Surface there = make_on_second(to, 128, 300), back = make(from, 128, 300);
      copy(make_with(data, from, 128, 300), there);
      copy(there, back);
      EXPECT_EQ(back.read(), data) << name_of(from) << " to " << name_of(to);
    }
  }
}

TEST_F(CalTwoDevices, KernelsReachHostMemoryButNotAnotherDevicesOwn) {
  const Program program = load(kAddConstantIl);
  EXPECT_THAT(calCtxSetMem(context, name(program, "i0"), make_on_second(Kind::local, 1, 1).mem),
              Refused(CAL_RESULT_ERROR, "local to device 1"));
  const Surface out = make_on_second(Kind::remote, 1, 1);
  bind(program, {{"i0", make_with(Words{1}, Kind::local, 1, 1)},
                 {"cb0", make_with(Words{2}, Kind::remote, 1, 1)},
                 {"o0", out}});
  run(program, {0, 0, 1, 1});
  EXPECT_EQ(out.read(), Words{3});
}

TEST_F(CalTwoDevices, SharedRemoteMemoryLastsUntilBothClose) {
  std::array both = {second_device, first_device};
  Surface shared{0, 0, 4, 4, 1};
  ok(calResAllocRemote1D(&shared.res, both.data(), 2, 1, CAL_FORMAT_UINT_1, 0));
  ok(calCtxGetMem(&shared.mem, context, shared.res));
  const Surface only_there = make_on_second(Kind::local, 1, 1);
  ok(calDeviceClose(second_device));
  copy(make_with(Words{5}, Kind::local, 1, 1), shared);
  EXPECT_EQ(shared.read(), Words{5});
  EXPECT_EQ(calCtxReleaseMem(context, only_there.mem), CAL_RESULT_BAD_HANDLE);
}

TEST_F(CalTwoDevices, AnIndexListsOneDevice) {
  ok(calShutdown());
  const ScopedVariable choice("CLFERRY_DEVICE", "1");
  ok(calInit());
  CALuint count = 0;
  ok(calDeviceGetCount(&count));
  EXPECT_EQ(count, 1U);
}

}  // namespace
}  // namespace clferry::cal::test
