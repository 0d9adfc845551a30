#include "raw_opencl.hpp"

namespace clferry::strict {
namespace {

class Faults : public RawOpenCl {
 protected:
  cl_int commit(cl_mem buffer) {
    return clEnqueueMigrateMemObjects(queue, 1, &buffer, 0, 0, nullptr, nullptr);
  }

  const Bytes source = counting();
};

TEST_F(Faults, FailsTheNthCallAndNoOther) {
  inject({.call = 2});
  EXPECT_CL(clFlush(queue));
  EXPECT_EQ(injected(), "");
  cl_int status = CL_SUCCESS;
  EXPECT_EQ(clCreateBuffer(context, 0, kBytes, nullptr, &status), nullptr);
  EXPECT_EQ(status, CL_OUT_OF_RESOURCES);
  EXPECT_EQ(injected(), "clCreateBuffer");
  EXPECT_CL(clFlush(queue));
}

TEST_F(Faults, AFailedFlushFlushesNothing) {
  inject({.call = 1, .only = "clFlush"});
  cl_event written = write(queue, new_buffer(), source);
  EXPECT_EQ(clFlush(queue), CL_OUT_OF_RESOURCES);
  EXPECT_EQ(status_of(written), CL_QUEUED);
  EXPECT_CL(clFinish(queue));
}

TEST_F(Faults, AFailedReleaseStillReleases) {
  const auto before = live_objects();
  cl_event event = clCreateUserEvent(context, nullptr);
  inject({.call = 1});
  EXPECT_EQ(clReleaseEvent(event), CL_OUT_OF_RESOURCES);
  EXPECT_EQ(live_objects(), before);
}

TEST_F(Faults, RepeatedPollsCountOnce) {
  cl_event event = new_user_event();
  reset_counters();
  for (int poll = 0; poll < 5; ++poll) EXPECT_EQ(status_of(event), CL_SUBMITTED);
  EXPECT_EQ(counters().calls, 1U);
}

TEST_F(Faults, AFailedCommandLeavesPoisonAndShowsOnlyInEvents) {
  cl_mem buffer = buffer_of(source);
  inject({.command = 1});
  cl_event failed = write(queue, buffer, source);
  cl_event next_in_queue = write(queue, new_buffer(), source);
  cl_event dependant = write(queue, new_buffer(), source, failed);
  EXPECT_CL(clFinish(queue));
  EXPECT_EQ(status_of(failed), CL_OUT_OF_RESOURCES);
  EXPECT_EQ(status_of(next_in_queue), CL_COMPLETE);
  EXPECT_EQ(status_of(dependant), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_EQ(clWaitForEvents(1, &failed), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_THAT(read(queue, buffer), Each(kPoisonValue));
}

TEST_F(Faults, CanRunACommandWhoseWaitListHasFailed) {
  set(&Settings::run_after_failure, true);
  inject({.command = 1});
  cl_event dependant = write(queue, new_buffer(), source, write(queue, new_buffer(), source));
  EXPECT_CL(clWaitForEvents(1, &dependant));
}

TEST_F(Faults, ADroppedTransferLooksLikeSuccess) {
  cl_mem kept = new_buffer();
  cl_mem dropped = new_buffer();
  inject({.drop_from = 2, .only = "clEnqueueWrite"});
  write(queue, kept, source);
  cl_event event = write(queue, dropped, source);
  EXPECT_CL(clWaitForEvents(1, &event));
  EXPECT_EQ(read(queue, kept), source);
  EXPECT_THAT(read(queue, dropped), Each(kPoisonValue));
}

TEST_F(Faults, RunsOutOfDeviceAndPinnedMemorySeparately) {
  set(&Settings::device_bytes, kBytes);
  set(&Settings::pinned_bytes, kBytes);
  set(&Settings::commit, Commit::at_creation);
  for (const cl_mem_flags flags : {CL_MEM_READ_WRITE, CL_MEM_ALLOC_HOST_PTR}) {
    cl_mem all = clCreateBuffer(context, flags, kBytes, nullptr, nullptr);
    cl_int status = CL_SUCCESS;
    EXPECT_EQ(clCreateBuffer(context, flags, 1, nullptr, &status), nullptr);
    EXPECT_EQ(status, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    EXPECT_CL(clReleaseMemObject(all));
    new_buffer(flags);
  }
}

TEST_F(Faults, AnAllocationCanFailAtItsFirstEnqueue) {
  set(&Settings::device_bytes, kBytes);
  EXPECT_EQ(commit(new_buffer(0, kBytes + 1)), CL_MEM_OBJECT_ALLOCATION_FAILURE);
  EXPECT_CL(commit(new_buffer(0, kBytes)));
  EXPECT_CL(clFinish(queue));
}

TEST_F(Faults, AnAllocationCanFailOnlyWhenItsFirstCommandRuns) {
  set(&Settings::device_bytes, kBytes - 1);
  set(&Settings::commit, Commit::at_first_execution);
  cl_event written = write(queue, new_buffer(), source);
  EXPECT_CL(clFinish(queue));
  EXPECT_EQ(status_of(written), CL_MEM_OBJECT_ALLOCATION_FAILURE);
}

TEST_F(Faults, LowersTheLargestAllocation) {
  set(&Settings::max_allocation_bytes, kBytes);
  cl_ulong largest = 0;
  EXPECT_CL(
      clGetDeviceInfo(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof(largest), &largest, nullptr));
  EXPECT_EQ(largest, kBytes);
  cl_int status = CL_SUCCESS;
  clCreateBuffer(context, 0, kBytes + 1, nullptr, &status);
  EXPECT_EQ(status, CL_INVALID_BUFFER_SIZE);
}

}  // namespace
}  // namespace clferry::strict
