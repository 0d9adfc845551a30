#include <array>
#include <atomic>
#include <set>

#include "raw_opencl.hpp"

namespace clferry::strict {
namespace {

using Scheduling = RawOpenCl;

TEST_F(Scheduling, NothingRunsUntilItsQueueIsFlushed) {
  cl_mem buffer = new_buffer();
  const Bytes source = counting();
  cl_event written = write(queue, buffer, source);
  wait_until_idle();
  EXPECT_EQ(status_of(written), CL_QUEUED);
  EXPECT_THAT(read(other_queue, buffer), Each(kPoisonValue));

  EXPECT_CL(clFlush(queue));
  wait_until_idle();
  EXPECT_EQ(status_of(written), CL_COMPLETE);
  EXPECT_EQ(read(other_queue, buffer), source);
}

TEST_F(Scheduling, ReportsAWaitListWithAnEventOfAnUnflushedQueue) {
  cl_mem buffer = new_buffer();
  const Bytes source = counting();
  cl_event flushed = write(queue, buffer, source);
  EXPECT_CL(clFlush(queue));
  write(other_queue, buffer, source, flushed);
  EXPECT_CL(clFinish(other_queue));
  EXPECT_THAT(broken_rules(), IsEmpty());

  write(other_queue, buffer, source, write(queue, buffer, source));
  EXPECT_CL(clFinish(other_queue));
  EXPECT_THAT(broken_rules(), ElementsAre(Rule::unflushed_wait));
}

TEST_F(Scheduling, ReportsAndRescuesAProgramThatPollsAnUnflushedEvent) {
  set(&Settings::timeout, std::chrono::milliseconds(5));
  const Bytes source = counting();
  cl_event written = write(queue, new_buffer(), source);
  while (status_of(written) != CL_COMPLETE) std::this_thread::yield();
  EXPECT_THAT(broken_rules(), ElementsAre(Rule::unflushed_wait));
}

TEST_F(Scheduling, ReportsAReadThatIsPolledAndNeverWaitedFor) {
  cl_mem buffer = new_buffer();
  Bytes bytes(kBytes);
  for (const bool waits : {true, false}) {
    cl_event event = nullptr;
    EXPECT_CL(
        clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, kBytes, bytes.data(), 0, nullptr, &event));
    EXPECT_CL(clFlush(queue));
    wait_until_idle();
    EXPECT_EQ(status_of(event), CL_COMPLETE);
    if (waits) clWaitForEvents(1, &event);
    EXPECT_CL(clReleaseEvent(event));
    EXPECT_EQ(broken_rules(), waits ? std::vector<Rule>{} : std::vector{Rule::poll_without_wait});
  }
}

TEST_F(Scheduling, TheSeedDecidesWhichOfTwoQueuesGoesFirst) {
  set(&Settings::delay, std::chrono::microseconds(0));
  const Bytes ones(kBytes, 1);
  const Bytes twos(kBytes, 2);
  // The order shows in which write meets the fault.
  std::set<cl_int> outcomes;
  for (std::uint64_t seed = 1; seed <= 16; ++seed) {
    std::vector<cl_int> repeats;
    for (int repeat = 0; repeat < 2; ++repeat) {
      stop_device();
      cl_event first = write(queue, new_buffer(), ones);
      write(other_queue, new_buffer(), twos);
      EXPECT_CL(clFlush(queue));
      EXPECT_CL(clFlush(other_queue));
      set(&Settings::seed, seed);
      inject({.command = 1});
      start_device();
      wait_until_idle();
      repeats.push_back(status_of(first));
    }
    EXPECT_EQ(repeats[0], repeats[1]) << "seed " << seed;
    outcomes.insert(repeats[0]);
  }
  EXPECT_THAT(outcomes, ElementsAre(CL_OUT_OF_RESOURCES, CL_COMPLETE));
}

TEST_F(Scheduling, ReadsTheHostPointerWhenTheCommandRuns) {
  cl_mem buffer = new_buffer();
  Bytes source(kBytes, 1);
  stop_device();
  write(queue, buffer, source);
  EXPECT_CL(clFlush(queue));
  source.assign(kBytes, 2);
  start_device();
  EXPECT_THAT(read(queue, buffer), Each(2));
}

TEST_F(Scheduling, ABlockingWriteReturnsBeforeItHasArrived) {
  cl_mem buffer = new_buffer();
  EXPECT_THAT(read(queue, buffer), Each(kPoisonValue));
  Bytes source(kBytes, 1);
  cl_event event = nullptr;
  stop_device();
  EXPECT_CL(
      clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, kBytes, source.data(), 0, nullptr, &event));
  source.assign(kBytes, 2);
  EXPECT_EQ(status_of(own(event, clReleaseEvent)), CL_SUBMITTED);
  start_device();
  EXPECT_THAT(read(queue, buffer), Each(1));
}

TEST_F(Scheduling, AnUnsetUserEventStallsItsQueueAndNoOther) {
  const Bytes source = counting();
  cl_event gate = new_user_event();
  write(queue, new_buffer(), source, gate);
  cl_event behind = write(queue, new_buffer(), source);
  cl_event beside = write(other_queue, new_buffer(), source);
  EXPECT_CL(clFlush(queue));
  EXPECT_CL(clWaitForEvents(1, &beside));
  wait_until_idle();
  EXPECT_EQ(status_of(behind), CL_SUBMITTED);
  EXPECT_CL(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_CL(clWaitForEvents(1, &behind));
  EXPECT_EQ(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION);
}

TEST_F(Scheduling, OnAnOutOfOrderQueueOnlyABarrierHoldsLaterCommands) {
  cl_command_queue unordered = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const Bytes source = counting();
  cl_event gate = new_user_event();
  cl_event marker = nullptr;
  write(unordered, new_buffer(), source, gate);
  EXPECT_CL(clEnqueueMarkerWithWaitList(unordered, 0, nullptr, &marker));
  cl_event after_marker = write(unordered, new_buffer(), source);
  EXPECT_CL(clEnqueueBarrierWithWaitList(unordered, 0, nullptr, nullptr));
  cl_event after_barrier = write(unordered, new_buffer(), source);
  EXPECT_CL(clFlush(unordered));
  wait_until_idle();
  EXPECT_EQ(status_of(own(marker, clReleaseEvent)), CL_SUBMITTED);
  EXPECT_EQ(status_of(after_marker), CL_COMPLETE);
  EXPECT_EQ(status_of(after_barrier), CL_SUBMITTED);
  EXPECT_CL(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_CL(clFinish(unordered));
  EXPECT_EQ(status_of(after_barrier), CL_COMPLETE);
}

TEST_F(Scheduling, ReportsAUserEventThatIsReleasedUnset) {
  const Bytes source = counting();
  cl_event gate = clCreateUserEvent(context, nullptr);
  cl_event held = write(queue, new_buffer(), source, gate);
  EXPECT_CL(clReleaseEvent(gate));
  EXPECT_THAT(broken_rules(), ElementsAre(Rule::abandoned_user_event));
  EXPECT_EQ(clWaitForEvents(1, &held), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
}

TEST_F(Scheduling, WithholdsCallbacksAndThenDeliversThemWithTheFailure) {
  set(&Settings::withhold_callbacks, true);
  std::atomic<cl_int> seen = CL_QUEUED;
  cl_event event = new_user_event();
  const auto note = [](cl_event, cl_int status, void* data) {
    *static_cast<std::atomic<cl_int>*>(data) = status;
  };
  EXPECT_CL(clSetEventCallback(event, CL_COMPLETE, note, &seen));
  EXPECT_CL(clSetUserEventStatus(event, -42));
  wait_until_idle();
  EXPECT_EQ(seen, CL_QUEUED);
  set(&Settings::withhold_callbacks, false);
  wait_until_idle();
  EXPECT_EQ(seen, -42);
}

TEST_F(Scheduling, ReportsABlockingCallInACallback) {
  cl_event event = new_user_event();
  const auto finish = [](cl_event, cl_int, void* data) {
    clFinish(static_cast<cl_command_queue>(data));
  };
  EXPECT_CL(clSetEventCallback(event, CL_COMPLETE, finish, queue));
  EXPECT_CL(clSetUserEventStatus(event, CL_COMPLETE));
  wait_until_idle();
  EXPECT_THAT(broken_rules(), ElementsAre(Rule::blocking_in_callback));
}

TEST_F(Scheduling, GivesTimesOnlyForACompleteCommandOfAProfilingQueue) {
  const Bytes source = counting();
  cl_event timed = write(new_queue(CL_QUEUE_PROFILING_ENABLE), new_buffer(), source);
  cl_event untimed = write(queue, new_buffer(), source);
  cl_ulong time = 0;
  const auto ask = [&](cl_event event, cl_profiling_info name) {
    return clGetEventProfilingInfo(event, name, sizeof(time), &time, nullptr);
  };
  EXPECT_EQ(ask(timed, CL_PROFILING_COMMAND_QUEUED), CL_PROFILING_INFO_NOT_AVAILABLE);
  EXPECT_CL(clWaitForEvents(2, std::array{timed, untimed}.data()));
  EXPECT_EQ(ask(untimed, CL_PROFILING_COMMAND_END), CL_PROFILING_INFO_NOT_AVAILABLE);
  for (cl_profiling_info name = CL_PROFILING_COMMAND_QUEUED; name <= CL_PROFILING_COMMAND_END;
       ++name) {
    const cl_ulong earlier = time;
    EXPECT_CL(ask(timed, name));
    EXPECT_GT(time, earlier);
  }
}

TEST_F(Scheduling, AKernelRunsWithTheArgumentsItHadWhenEnqueued) {
  cl_mem buffer = buffer_of(Bytes(kBytes, 0));
  cl_kernel kernel = adder(buffer, 1);
  EXPECT_CL(launch(kernel));
  const cl_uchar ten = 10;
  EXPECT_CL(clSetKernelArg(kernel, 1, sizeof(ten), &ten));
  EXPECT_CL(launch(kernel));
  EXPECT_THAT(read(queue, buffer), Each(11));

  const std::size_t uneven = 7;
  EXPECT_EQ(
      clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &kBytes, &uneven, 0, nullptr, nullptr),
      CL_INVALID_WORK_GROUP_SIZE);
}

}  // namespace
}  // namespace clferry::strict
