#include <array>

#include "raw_opencl.hpp"

namespace clferry::strict {
namespace {

class DeviceModels : public RawOpenCl {
 protected:
  template <class T>
  T info(cl_device_info name) {
    T value{};
    EXPECT_CL(clGetDeviceInfo(device, name, sizeof(value), &value, nullptr));
    return value;
  }

  std::string text(cl_device_info name) { return info<std::array<char, 4096>>(name).data(); }
};

TEST_F(DeviceModels, EachIsAGpuOfItsVendor) {
  struct Claim {
    DeviceModel model;
    cl_uint vendor_id;
    cl_bool unified;
  };
  for (const Claim& claim : {Claim{DeviceModel::nvidia, 0x10DE, CL_FALSE},
                             {DeviceModel::amd, 0x1002, CL_FALSE},
                             {DeviceModel::aligned_apu, 0x8086, CL_TRUE},
                             {DeviceModel::freezing_apu, 0x1002, CL_TRUE}}) {
    set(&Settings::model, claim.model);
    EXPECT_EQ(info<cl_device_type>(CL_DEVICE_TYPE), cl_device_type{CL_DEVICE_TYPE_GPU});
    EXPECT_EQ(info<cl_uint>(CL_DEVICE_VENDOR_ID), claim.vendor_id);
    EXPECT_EQ(info<cl_bool>(CL_DEVICE_HOST_UNIFIED_MEMORY), claim.unified);
  }
  EXPECT_EQ(text(CL_DEVICE_NAME), "Devastator");
}

TEST_F(DeviceModels, OnNvidiaOnlyItsOwnCallPinsWithoutDeviceMemory) {
  using Create = cl_mem (*)(cl_context, cl_mem_flags, cl_bitfield, std::size_t, void*, cl_int*);
  const auto find = [&] {
    return reinterpret_cast<Create>(
        clGetExtensionFunctionAddressForPlatform(platform, "clCreateBufferNV"));
  };
  EXPECT_EQ(find(), nullptr);
  set(&Settings::model, DeviceModel::nvidia);
  set(&Settings::commit, Commit::at_creation);
  EXPECT_THAT(text(CL_DEVICE_EXTENSIONS), HasSubstr(" cl_nv_create_buffer"));
  ASSERT_NE(find(), nullptr);

  own(find()(context, 0, 1, kBytes, nullptr, nullptr), clReleaseMemObject);
  EXPECT_EQ(counters().peak_pinned_bytes, kBytes);
  EXPECT_EQ(counters().peak_device_bytes, 0U);
  new_buffer(CL_MEM_ALLOC_HOST_PTR);
  EXPECT_EQ(counters().peak_device_bytes, kBytes);

  Bytes host(kBytes);
  EXPECT_EQ(find()(context, CL_MEM_USE_HOST_PTR, 1, kBytes, host.data(), nullptr), nullptr);
}

TEST_F(DeviceModels, OnlyOnNvidiaIsAMigrationUnsafe) {
  cl_mem buffer = new_buffer();
  for (const DeviceModel model : {DeviceModel::discrete, DeviceModel::nvidia}) {
    set(&Settings::model, model);
    EXPECT_CL(clEnqueueMigrateMemObjects(queue, 1, &buffer, 0, 0, nullptr, nullptr));
    EXPECT_CL(clFinish(queue));
  }
  EXPECT_THAT(broken_rules(), ElementsAre(Rule::unsafe_migration));
}

TEST_F(DeviceModels, OnlyAmdHasPersistentMemory) {
  constexpr cl_mem_flags kPersistent = 1 << 6;
  cl_int status = CL_SUCCESS;
  clCreateBuffer(context, kPersistent, kBytes, nullptr, &status);
  EXPECT_EQ(status, CL_INVALID_VALUE);
  set(&Settings::model, DeviceModel::amd);
  new_buffer(kPersistent);
  EXPECT_EQ(counters().persistent_allocations, 1U);
}

TEST_F(DeviceModels, TheAlignedApuCopiesMemoryThatDoesNotStartAPage) {
  set(&Settings::model, DeviceModel::aligned_apu);
  alignas(4096) static std::array<std::uint8_t, 4096> page;
  page.fill(0);
  for (const std::size_t offset : {std::size_t{0}, kBytes}) {
    EXPECT_CL(launch(adder(new_buffer(CL_MEM_USE_HOST_PTR, kBytes, page.data() + offset), 1)));
    EXPECT_CL(clFinish(queue));
    EXPECT_EQ(page[offset], offset == 0 ? 1 : 0);
  }
  EXPECT_EQ(counters().zero_copy_bytes, kBytes);
  EXPECT_EQ(counters().hidden_copy_bytes, kBytes);
}

TEST_F(DeviceModels, TheFreezingApuFreezesWhenTwoQueuesAreBusy) {
  set(&Settings::model, DeviceModel::freezing_apu);
  set(&Settings::timeout, std::chrono::hours(1));
  const Bytes source = counting();
  cl_event first = write(queue, new_buffer(), source);
  EXPECT_CL(clFlush(queue));
  write(other_queue, new_buffer(), source, first);
  EXPECT_CL(clFinish(other_queue));
  EXPECT_THAT(broken_rules(), IsEmpty()) << "one after the other";

  stop_device();
  cl_event frozen = write(queue, new_buffer(), source);
  write(other_queue, new_buffer(), source);
  EXPECT_CL(clFlush(queue));
  EXPECT_CL(clFlush(other_queue));
  start_device();
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  EXPECT_EQ(status_of(frozen), CL_SUBMITTED);
  EXPECT_THAT(broken_rules(), ElementsAre(Rule::two_busy_queues));
  configure(settings());
  wait_until_idle();
  EXPECT_EQ(status_of(frozen), CL_COMPLETE);
}

TEST_F(DeviceModels, OnRocmOnlyAKernelThatRequiresALargeGroupGetsOne) {
  set(&Settings::model, DeviceModel::rocm);
  EXPECT_EQ(info<std::size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE), 256U);
  const auto launch_512 = [&](const char* source) {
    const std::size_t threads = 512;
    return clEnqueueNDRangeKernel(queue, new_kernel(source, "k"), 1, nullptr, &threads, &threads, 0,
                                  nullptr, nullptr);
  };
  EXPECT_EQ(launch_512("kernel void k() {}"), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_CL(launch_512("__attribute__((reqd_work_group_size(512, 1, 1))) kernel void k() {}"));
  EXPECT_CL(clFinish(queue));
}

TEST_F(DeviceModels, OnRocmACopyMayNotLeaveItsMapping) {
  set(&Settings::model, DeviceModel::rocm);
  Bytes host(2 * kBytes);
  cl_mem first_half = new_buffer(CL_MEM_USE_HOST_PTR, kBytes, host.data());
  void* mapped = map(first_half, CL_MAP_WRITE);
  write(queue, new_buffer(0, host.size()), host);
  unmap(first_half, mapped);
  EXPECT_THAT(broken_rules(), ElementsAre(Rule::copy_leaves_mapping));
}

TEST_F(DeviceModels, RocmLocksARectanglesSpanAndStallsBetweenFlushesOfOneQueue) {
  set(&Settings::model, DeviceModel::rocm);
  const Bytes host = counting();
  cl_mem buffer = new_buffer();
  const std::array<std::size_t, 3> origin{};
  const std::array<std::size_t, 3> column{1, 4, 1};
  for (int copy = 0; copy < 2; ++copy) {
    EXPECT_CL(clEnqueueWriteBufferRect(queue, buffer, CL_TRUE, origin.data(), origin.data(),
                                       column.data(), 0, 0, 100, 0, host.data(), 0, nullptr,
                                       nullptr));
  }
  EXPECT_EQ(counters().locked_bytes, 2 * 301U);
  const std::uint64_t stalls = counters().link_stalls;
  read(other_queue, buffer);
  EXPECT_EQ(counters().link_stalls, stalls);
  read(other_queue, buffer);
  EXPECT_EQ(counters().link_stalls, stalls + 1);
}

}  // namespace
}  // namespace clferry::strict
