// What only the strict driver can show or cause: commands not issued, work held back, failures.

#include "fixture.hpp"

#include <strict/control.hpp>
#include <strict/heap.hpp>

#include <chrono>
#include <future>
#include <thread>

namespace clferry::cal::test {
namespace {

class CalDriverView : public CalTest {
 protected:
  void SetUp() override {
    start();
    if (!strict::loaded()) GTEST_SKIP() << "the strict driver is not loaded";
  }

  void TearDown() override {
    if (strict::loaded()) {
      strict::start_device();
      strict::inject({});
    }
    CalTest::TearDown();
  }

  /// Once earlier work has ended, makes the next command of this kind fail on the device.
  static void fail_next(const char* call) {
    strict::wait_until_idle();
    strict::inject({.command = 1, .only = call});
  }
};

TEST_F(CalDriverView, MappingHostMemoryMakesNoCall) {
  const Surface remote = make(Kind::remote, 1024, 1024), created = make(Kind::created, 1024, 1024);
  strict::wait_until_idle();
  strict::reset_counters();
  remote.write(created.read());
  EXPECT_EQ(strict::counters().calls, 0U);
}

TEST_F(CalDriverView, CopiesAreOneDmaAndACurrentShadowIsNotFetchedAgain) {
  const Surface local = make(Kind::local, 1024, 256);
  constexpr std::size_t kBytes = 1 << 20;
  for (const Kind kind : {Kind::remote, Kind::created}) {
    const Surface host = make(kind, 1024, 256);
    strict::wait_until_idle();
    strict::reset_counters();
    finish(copy(host, local));
    EXPECT_EQ(strict::counters().pinned_transfer_bytes, kBytes) << name_of(kind);
    EXPECT_EQ(strict::counters().pageable_transfer_bytes, 0U) << name_of(kind);
  }
  std::ignore = local.read();
  strict::wait_until_idle();
  strict::reset_counters();
  void* mapped = nullptr;
  CALuint pitch = 0;
  ok(calResMap(&mapped, &pitch, local.res, 0));
  EXPECT_EQ(strict::counters().pinned_transfer_bytes, 0U);
}

TEST_F(CalDriverView, MapsInARowCostOneUploadWhenACommandNeedsIt) {
  const Surface heap = make(Kind::local, 1024, 256), out = make(Kind::remote, 1024, 256);
  Words expected = heap.read();
  heap.write(expected);
  strict::wait_until_idle();
  strict::reset_counters();
  for (std::uint32_t i = 1; i <= 20; ++i) {
    EXPECT_EQ(heap.read(), expected);
    expected[i * 1000] = i;
    heap.write(expected);
  }
  EXPECT_EQ(strict::counters().calls, 0U);
  finish(copy(heap, out));
  EXPECT_EQ(strict::counters().pinned_transfer_bytes, 2U << 20);
  EXPECT_EQ(out.read(), expected);
}

/// Small copies into one resource.
class CalCopyRun : public CalDriverView {
 protected:
  void SetUp() override {
    CalDriverView::SetUp();
    if (IsSkipped()) return;
    source = make_with(data, Kind::remote, 1024, 1);
    local = make(Kind::local, 1024, 1);
    finish(copy(source, local));
    strict::wait_until_idle();
  }

  CALevent copy_word(CALuint from, CALuint to) {
    CALevent event = 0;
    ok(extension<MemCopyRaw>(kMemCopyRaw, "calMemCopyRaw")(&event, context, source.mem, 4 * from,
                                                           local.mem, 4 * to, 4, 0));
    return event;
  }

  /// The driver calls that `copies` makes while the device stands still. Eight others come first,
  /// since the engine completes the first few small copies within their calls.
  template <class Copy>
  std::uint64_t calls_for(CALuint copies, const Copy& start_copy) {
    for (CALuint i = 0; i < 8; ++i) start_copy(i);
    strict::stop_device();
    const std::uint64_t before = strict::calls_by_this_thread();
    for (CALuint i = 8; i < 8 + copies; ++i) start_copy(i);
    const std::uint64_t calls = strict::calls_by_this_thread() - before;
    strict::start_device();
    return calls;
  }

  const Words data = pattern(1024, 1);
  Surface source;
  Surface local;
};

TEST_F(CalCopyRun, RepeatsReachTheDriverWithoutWaitingForEachOther) {
  EXPECT_GE(calls_for(50, [&](CALuint) { copy(source, local); }), 50U);
  EXPECT_EQ(local.read(), data);
}

TEST_F(CalCopyRun, SoDoCopiesToOtherBytes) {
  EXPECT_GE(calls_for(50, [&](CALuint i) { copy_word(100 + i, i); }), 50U);
  Words expected = data;
  std::copy_n(&data[100], 58, expected.begin());
  EXPECT_EQ(local.read(), expected);
}

TEST_F(CalCopyRun, OtherValuesForTheSameBytesKeepTheirOrder) {
  EXPECT_EQ(calls_for(50, [&](CALuint i) { copy_word(i, 0); }), 0U);
  EXPECT_EQ(local.read()[0], data[57]);
}

TEST_F(CalCopyRun, AFailureInTheMiddleLosesTheContents) {
  strict::inject({.command = 2, .only = "clEnqueueWriteBuffer"});
  for (CALuint i = 0; i < 4; ++i) copy_word(0, i);
  for (int maps = 0; maps < 2; ++maps) EXPECT_THROW(std::ignore = local.read(), std::runtime_error);
  finish(copy(source, local));
  EXPECT_EQ(local.read(), data);
}

TEST_F(CalDriverView, FreedPinnedMemoryIsKeptWithinTwiceTheMostInUse) {
  constexpr CALuint kMaxRows = 2048;
  strict::reset_counters();
  for (CALuint rows = 64; rows <= kMaxRows; rows += 64) {
    CALresource res = 0;
    ok(calResAllocRemote2D(&res, &device, 1, 4096, rows, CAL_FORMAT_UINT_1, 0));
    ok(calResFree(res));
  }
  strict::wait_until_idle();
  strict::reset_counters();
  EXPECT_LE(strict::counters().peak_pinned_bytes, 2U * 4096 * 4 * kMaxRows);
}

/// A call that needs the device is made while the device stands still.
class CalStall : public CalDriverView {
 protected:
  template <class Work>
  void expect_others_go_on_during(const Work& work) {
    using namespace std::chrono_literals;
    const Surface other = make(Kind::remote, 1, 1);
    strict::wait_until_idle();
    strict::stop_device();
    auto stalled = std::async(std::launch::async, work);
    EXPECT_EQ(stalled.wait_for(300ms), std::future_status::timeout);
    auto map = std::async(std::launch::async, [&] { other.write(Words{1}); });
    EXPECT_EQ(map.wait_for(20s), std::future_status::ready);
    strict::start_device();
    stalled.get();
  }
};

TEST_F(CalStall, AllocatingAMirrorHoldsUpNoOtherThread) {
  const Program program = load(kAddConstantIl);
  const Surface in = make(Kind::local, 64, 1), out = make(Kind::created, 64, 1);
  bind(program, {{"i0", in}, {"cb0", make_with(Words{5}, Kind::remote, 1, 1)}, {"o0", in}});
  finish(run(program, {0, 0, 64, 1}));
  bind(program, {{"o0", out}});
  expect_others_go_on_during([&] { finish(run(program, {0, 0, 64, 1})); });
  EXPECT_EQ(out.peek(), Words(64, 10));
}

TEST_F(CalStall, AllocatingStagingMemoryHoldsUpNoOtherThread) {
  const Surface both = make_with(pattern(1024 * 1024, 1), Kind::local, 1024, 1024);
  expect_others_go_on_during([&] { finish(copy(both, both)); });
  EXPECT_EQ(both.read(), pattern(1024 * 1024, 1));
}

TEST_F(CalDriverView, WaitingForASnapshotOfConstantsHoldsUpNoOtherThread) {
  using namespace std::chrono_literals;
  const Program program = load(
      "kernel void k(global uint* o0, constant uint* cb0) { *o0 += *cb0; }", CAL_LANGUAGE_OPENCL_C);
  const Surface sum = make(Kind::local, 1, 1), constants = make(Kind::created, 1, 1);
  bind(program, {{"o0", sum}, {"cb0", constants}});

  // A user event holds the queue of the kernels, so that every snapshot stays in use.
  cl_context opencl = nullptr;
  cl_command_queue queue = nullptr;
  ok(extension<PFNCALCTXGETOPENCL>(CAL_EXT_OPENCL, "calCtxGetOpenCL")(&opencl, nullptr, &queue,
                                                                      context));
  cl_event gate = clCreateUserEvent(opencl, nullptr);
  ASSERT_EQ(clEnqueueBarrierWithWaitList(queue, 1, &gate, nullptr), CL_SUCCESS);
  std::promise<void> all_in_use;
  auto launches = std::async(std::launch::async, [&] {
    for (std::uint32_t addend = 1; addend <= 100; ++addend) {
      if (addend == 65) all_in_use.set_value();
      constants.poke({addend});
      run(program, {0, 0, 1, 1});
    }
  });
  EXPECT_EQ(all_in_use.get_future().wait_for(60s), std::future_status::ready);
  EXPECT_EQ(launches.wait_for(300ms), std::future_status::timeout);
  auto flush = std::async(std::launch::async, calCtxFlush, context);
  EXPECT_EQ(flush.wait_for(20s), std::future_status::ready);

  clSetUserEventStatus(gate, CL_COMPLETE);
  clReleaseEvent(gate);
  launches.get();
  EXPECT_EQ(sum.read(), Words{5050});
}

TEST_F(CalDriverView, ARepeatedLaunchIsOneKernelAndNothingIsBuiltTwice) {
  const Surface in = make(Kind::local, 64, 64), out = make(Kind::local, 64, 64),
                constants = make(Kind::remote, 1, 1);
  const auto load_and_run = [&] {
    const Program program = load(kAddConstantIl);
    bind(program, {{"i0", in}, {"cb0", constants}, {"o0", out}});
    finish(run(program, {0, 0, 64, 64}));
    ok(calModuleUnload(context, program.module));
  };
  load_and_run();
  constants.write(Words{4});
  strict::inject({.call = 1, .only = "clBuildProgram"});
  strict::reset_counters();
  load_and_run();
  EXPECT_EQ(strict::injected(), "");
  EXPECT_EQ(strict::counters().commands, 1U);
  EXPECT_EQ(out.read(), Words(64 * 64, 4));
}

/// Launches that each add 1 to `sum`, given while the device stands still.
class CalBurst : public CalDriverView {
 protected:
  static constexpr std::uint32_t kLaunches = 50;

  void SetUp() override {
    CalDriverView::SetUp();
    if (IsSkipped()) return;
    program = load(kAddConstantIl);
    sum = make(Kind::local, 1, 1);
    bind(program, {{"i0", sum}, {"cb0", make_with(Words{1}, Kind::remote, 1, 1)}, {"o0", sum}});
    finish(launch());
    strict::stop_device();
    strict::reset_counters();
    events.push_back(launch());
  }

  CALevent launch() { return run(program, {0, 0, 1, 1}); }

  void launch_the_rest() {
    while (events.size() < kLaunches) events.push_back(launch());
  }

  Program program;
  Surface sum;
  std::vector<CALevent> events;
};

TEST_F(CalBurst, EachFurtherLaunchCostsItsThreadOneCallAndAtMostEverySixteenthAFlush) {
  const std::uint64_t before = strict::calls_by_this_thread();
  launch_the_rest();
  // Fewer flushes if a pause lets the engine's thread make one.
  EXPECT_GE(strict::calls_by_this_thread() - before, kLaunches - 1);
  EXPECT_LE(strict::calls_by_this_thread() - before, kLaunches - 1 + kLaunches / 16);
  strict::start_device();
  finish(events.back());
  // The enqueue, the wait, the release, at most one flush, and a poll for each status it can have.
  EXPECT_LE(strict::counters().calls, 7 * kLaunches);
  EXPECT_EQ(sum.read(), Words{1 + kLaunches});
}

TEST_F(CalBurst, RunsThoughNobodyAsks) {
  launch_the_rest();
  strict::start_device();
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (strict::counters().commands < kLaunches && std::chrono::steady_clock::now() < deadline)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  EXPECT_EQ(strict::counters().commands, kLaunches);
}

TEST_F(CalBurst, AFailureShowsFromItsOwnLaunchOn) {
  launch_the_rest();
  strict::inject({.command = 20, .only = "clEnqueueNDRangeKernel"});
  strict::start_device();
  for (std::size_t i = 0; i < kLaunches; ++i)
    EXPECT_EQ(outcome(events[i]), i + 1 < 20 ? CAL_RESULT_OK : CAL_RESULT_ERROR) << i;
  EXPECT_THROW(std::ignore = sum.read(), std::runtime_error);
}

TEST_F(CalBurst, AFailureReachesACopyThatWasGivenBeforeItHappened) {
  strict::start_device();
  const Surface out = make(Kind::remote, 1, 1);
  strict::stop_device();
  launch_the_rest();
  const CALevent copied = copy(sum, out);
  strict::inject({.command = 20, .only = "clEnqueueNDRangeKernel"});
  strict::start_device();
  EXPECT_THAT(outcome(copied), Refused(CAL_RESULT_ERROR, "CL_OUT_OF_RESOURCES"));
}

TEST_F(CalBurst, AFailureSparesTheLaunchesThatDoNotDependOnIt) {
  strict::start_device();
  const Surface other = make(Kind::local, 1, 1);
  finish(events.back());
  strict::wait_until_idle();
  strict::stop_device();
  for (int i = 0; i < 20; ++i) {
    const Surface& target = i % 2 == 0 ? sum : other;
    bind(program, {{"i0", target}, {"o0", target}});
    events.push_back(launch());
  }
  strict::inject({.command = 5, .only = "clEnqueueNDRangeKernel"});
  strict::start_device();
  EXPECT_EQ(outcome(events[19]), CAL_RESULT_ERROR);
  EXPECT_EQ(outcome(events[20]), CAL_RESULT_OK);
  EXPECT_EQ(other.read(), Words{10});
}

TEST_F(CalBurst, IsFlushedAsItGrowsAndSurvivesARefusal) {
  strict::inject({.call = kLaunches / 16, .only = "clFlush"});
  launch_the_rest();
  EXPECT_EQ(strict::injected(), "clFlush");
  strict::start_device();
  EXPECT_EQ(sum.read(), Words{1 + kLaunches});
}

TEST_F(CalBurst, SurvivesARefusalOfItsLastFlush) {
  strict::inject({.call = 1, .only = "clFlush"});
  launch();
  strict::start_device();
  EXPECT_EQ(sum.read(), Words{3});
  EXPECT_EQ(strict::injected(), "clFlush");
}

TEST_F(CalDriverView, ANewBufferIsSetEvenIfItHasTheHandleOfAFreedOne) {
  const Program program = load(kAddConstantIl);
  bind(program, {{"i0", make(Kind::local, 1, 1)}, {"cb0", make(Kind::remote, 1, 1)}});
  for (int round = 0; round < 3; ++round) {
    const Surface out = make_with(Words{7}, Kind::local, 1, 1);
    bind(program, {{"o0", out}});
    run(program, {0, 0, 1, 1});
    EXPECT_EQ(out.read(), Words{0});
    ok(calCtxReleaseMem(context, out.mem));
    ok(calResFree(out.res));
  }
}

TEST_F(CalDriverView, AMirrorBringsBackOnlyTheDomainAndFetchesNoOutputThatIsReplaced) {
  const Program program = load(kAddConstantIl);
  const Surface out = make(Kind::remote, 1024, 256);
  bind(program, {{"i0", make(Kind::local, 1, 1)},
                 {"cb0", make_with(Words{1}, Kind::remote, 1, 1)},
                 {"o0", out}});
  const auto bytes_moved_by = [&](const CALdomain& domain) {
    strict::wait_until_idle();
    strict::reset_counters();
    finish(run(program, domain));
    return strict::counters().pinned_transfer_bytes + strict::counters().pageable_transfer_bytes;
  };
  finish(run(program, {0, 0, 1, 1}));  // Allocates the mirror.
  EXPECT_EQ(bytes_moved_by({0, 0, 1024, 256}), 1024U * 256 * 4);
  EXPECT_EQ(bytes_moved_by({64, 8, 128, 16}), 2U * 128 * 16 * 4);
}

TEST_F(CalDriverView, ACopyOvertakesALaunchThatItSharesNothingWith) {
  const Program program = load(kAddConstantIl);
  const Surface sum = make(Kind::local, 1, 1), other = make(Kind::local, 1, 1);
  const Surface in = make_with(Words{6}, Kind::remote, 1, 1), out = make(Kind::created, 1, 1);
  bind(program, {{"i0", sum}, {"cb0", in}, {"o0", sum}});
  finish(run(program, {0, 0, 1, 1}));
  std::ignore = other.read();

  // A user event holds the queue of the kernels.
  cl_context opencl = nullptr;
  cl_command_queue queue = nullptr;
  ok(extension<PFNCALCTXGETOPENCL>(CAL_EXT_OPENCL, "calCtxGetOpenCL")(&opencl, nullptr, &queue,
                                                                      context));
  cl_event gate = clCreateUserEvent(opencl, nullptr);
  ASSERT_EQ(clEnqueueBarrierWithWaitList(queue, 1, &gate, nullptr), CL_SUCCESS);
  const CALevent held = run(program, {0, 0, 1, 1});
  copy(in, other);
  EXPECT_EQ(outcome(copy(other, out)), CAL_RESULT_OK);
  EXPECT_EQ(out.peek(), Words{6});
  const CALevent dependent = copy(sum, out);
  EXPECT_EQ(calCtxIsEventDone(context, held), CAL_RESULT_PENDING);
  EXPECT_EQ(calCtxIsEventDone(context, dependent), CAL_RESULT_PENDING);

  clSetUserEventStatus(gate, CL_COMPLETE);
  clReleaseEvent(gate);
  finish(dependent);
  EXPECT_EQ(out.peek(), Words{12});
}

TEST_F(CalDriverView, AFailureReachesWhatDependsOnItUntilTheResourceIsOverwritten) {
  const Words data = pattern(1024 * 256, 1);
  const Surface in = make_with(data, Kind::remote, 1024, 256);
  const Surface local = make(Kind::local, 1024, 256), out = make(Kind::remote, 1024, 256);
  fail_next("clEnqueueWriteBuffer");
  testing::internal::CaptureStderr();
  const CALevent failed = copy(in, local);
  for (int asked = 0; asked < 3; ++asked)
    EXPECT_THAT(outcome(failed), Refused(CAL_RESULT_ERROR, "CL_OUT_OF_RESOURCES"));
  const std::string logged = testing::internal::GetCapturedStderr();
  EXPECT_EQ(std::count(logged.begin(), logged.end(), '\n'), 1) << logged;

  EXPECT_THROW(finish(copy(local, out)), std::runtime_error);
  EXPECT_THROW(std::ignore = local.read(), std::runtime_error);
  EXPECT_THAT(calGetErrorString(), HasSubstr("copy over all of it"));

  copy(in, local);
  finish(copy(local, out));
  EXPECT_EQ(out.read(), data);
  EXPECT_EQ(calCtxIsEventDone(context, failed), CAL_RESULT_ERROR);
}

TEST_F(CalDriverView, ALaterEventDoesNotVouchForLiveMemoryThatWasLost) {
  const Surface local = make(Kind::local, 1024, 256), live = make(Kind::created, 1024, 256);
  const Surface a = make(Kind::local, 1, 1), b = make(Kind::local, 1, 1);
  fail_next("clEnqueueReadBuffer");
  copy(local, live);
  EXPECT_THAT(outcome(copy(a, b)), Refused(CAL_RESULT_ERROR, "failed, after the copy"));
  EXPECT_EQ(outcome(copy(a, b)), CAL_RESULT_OK);
}

TEST_F(CalDriverView, AFailureThatNobodyAskedAboutIsLogged) {
  const Surface local = make(Kind::local, 1024, 256), live = make(Kind::created, 1024, 256);
  fail_next("clEnqueueReadBuffer");
  testing::internal::CaptureStderr();
  copy(local, live);
  calCtxDestroy(context);
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("CL_OUT_OF_RESOURCES"));
}

TEST_F(CalDriverView, AFailedMapCanBeTriedAgain) {
  const Words data = pattern(1024 * 256, 1);
  const Surface local = make(Kind::local, 1024, 256);
  finish(copy(make_with(data, Kind::remote, 1024, 256), local));
  fail_next("clEnqueueReadBuffer");
  EXPECT_THROW(std::ignore = local.read(), std::runtime_error);
  EXPECT_EQ(local.read(), data);
}

TEST_F(CalDriverView, MemoryStaysFlatWhenNobodyAsksAboutEvents) {
  const Surface in = make(Kind::remote, 1, 1), local = make(Kind::local, 1, 1);
  const auto heap_after = [&](int copies) {
    for (int i = 1; i < copies; ++i) copy(in, local);
    finish(copy(in, local));
    copy(local, in);
    std::ignore = in.read();
    strict::wait_until_idle();
    return strict::heap_bytes_in_use();
  };
  const std::size_t before = heap_after(5000);
  if (before == 0) GTEST_SKIP() << "a sanitizer has replaced the allocator, which reports no use";
  // So many that what is kept for the commands in flight, which varies, does not count.
  EXPECT_LT(heap_after(60000), before + 60000 * 32);
}

TEST_F(CalDriverView, MemoryStaysFlatOverEmptyArraysOfLaunches) {
  const auto heap_after = [&](int arrays) {
    CALprogramGridArray empty = {nullptr, 0, 0};
    CALevent event = 0;
    for (int i = 0; i < arrays; ++i) ok(calCtxRunProgramGridArray(&event, context, &empty));
    return strict::heap_bytes_in_use();
  };
  const std::size_t before = heap_after(5000);
  if (before == 0) GTEST_SKIP() << "a sanitizer has replaced the allocator, which reports no use";
  EXPECT_LT(heap_after(15000), before + 15000 * 8);
}

using CalOnApu = CalDriverView;

TEST_F(CalOnApu, KernelsUseRemoteMemoryInPlace) {
  const Program program = load(kAddConstantIl);
  const Surface in = make(Kind::remote, 100, 50), out = make(Kind::remote, 100, 50);
  bind(program, {{"i0", in}, {"cb0", make_with(Words{1}, Kind::remote, 1, 1)}, {"o0", out}});
  strict::reset_counters();
  for (std::uint32_t round = 0; round < 3; ++round) {
    in.write(pattern(5000, round));
    run(program, {0, 0, 100, 50});
    EXPECT_EQ(out.read(), plus(pattern(5000, round), 1));
  }
  const strict::Counters counters = strict::counters();
  EXPECT_EQ(counters.zero_copy_bytes, 2U * 128 * 50 * 4);
  EXPECT_EQ(counters.hidden_copy_bytes + counters.pinned_transfer_bytes +
                counters.pageable_transfer_bytes,
            0U);
}

TEST_F(CalOnApu, RemoteMemoryWorksAgainAfterAnyStepOfALaunchFails) {
  const Program program = load(kAddConstantIl);
  const Words data = pattern(64, 1);
  const Surface source = make_with(data, Kind::local, 64, 1);
  for (const char* call :
       {"clEnqueueUnmapMemObject", "clEnqueueNDRangeKernel", "clEnqueueMapBuffer"}) {
    const Surface both = make(Kind::remote, 64, 1);
    bind(program, {{"i0", both}, {"cb0", make_with(Words{1}, Kind::remote, 1, 1)}, {"o0", both}});
    finish(run(program, {0, 0, 64, 1}));
    fail_next(call);
    EXPECT_EQ(outcome(run(program, {0, 0, 64, 1})), CAL_RESULT_ERROR) << call;
    copy(source, both);
    run(program, {0, 0, 64, 1});
    EXPECT_EQ(both.read(), plus(data, 1)) << call;
  }
}

}  // namespace
}  // namespace clferry::cal::test
