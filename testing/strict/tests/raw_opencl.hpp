#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <numeric>
#include <string>
#include <thread>
#include <vector>

#include "strict/fixture.hpp"

namespace clferry::strict {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Bytes = std::vector<std::uint8_t>;

inline constexpr std::uint8_t kPoisonValue = std::to_integer<std::uint8_t>(kPoison);
inline constexpr std::size_t kBytes = 1024;

#define EXPECT_CL(call) EXPECT_EQ((call), CL_SUCCESS)

inline Bytes counting(std::size_t count = kBytes) {
  Bytes bytes(count);
  std::iota(bytes.begin(), bytes.end(), std::uint8_t{1});
  return bytes;
}

inline cl_int status_of(cl_event event) {
  cl_int status = CL_QUEUED;
  EXPECT_CL(
      clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(status), &status, nullptr));
  return status;
}

/// Plain OpenCL under the strict driver: a context, two queues, and objects that it releases.
class RawOpenCl : public Test {
 protected:
  void SetUp() override {
    Test::SetUp();
    if (IsSkipped()) return;
    set(&Settings::model, DeviceModel::discrete);
    EXPECT_CL(clGetPlatformIDs(1, &platform, nullptr));
    EXPECT_CL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, nullptr));
    context =
        own(clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr), clReleaseContext);
    queue = new_queue();
    other_queue = new_queue();
  }

  void TearDown() override {
    release_all();
    Test::TearDown();
  }

  void release_all() {
    for (; !releases_.empty(); releases_.pop_back()) EXPECT_CL(releases_.back()());
  }

  template <class Handle>
  Handle own(Handle handle, cl_int (*release)(Handle)) {
    EXPECT_NE(handle, nullptr);
    releases_.emplace_back([=] { return release(handle); });
    return handle;
  }

  cl_command_queue new_queue(cl_command_queue_properties properties = 0) {
    return own(clCreateCommandQueue(context, device, properties, nullptr), clReleaseCommandQueue);
  }

  cl_mem new_buffer(cl_mem_flags flags = 0, std::size_t bytes = kBytes, void* host = nullptr) {
    return own(clCreateBuffer(context, flags, bytes, host, nullptr), clReleaseMemObject);
  }

  cl_mem buffer_of(Bytes bytes) {
    return new_buffer(CL_MEM_COPY_HOST_PTR, bytes.size(), bytes.data());
  }

  cl_mem new_sub_buffer(cl_mem parent, cl_buffer_region part) {
    return own(clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &part, nullptr),
               clReleaseMemObject);
  }

  cl_event new_user_event() { return own(clCreateUserEvent(context, nullptr), clReleaseEvent); }

  cl_kernel new_kernel(const char* source, const char* name) {
    cl_program program =
        own(clCreateProgramWithSource(context, 1, &source, nullptr, nullptr), clReleaseProgram);
    EXPECT_CL(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
    return own(clCreateKernel(program, name, nullptr), clReleaseKernel);
  }

  /// A kernel that adds `amount` to each byte of `buffer`.
  cl_kernel adder(cl_mem buffer, cl_uchar amount) {
    cl_kernel kernel = new_kernel(
        "kernel void add(global uchar* b, uchar n) { b[get_global_id(0)] += n; }", "add");
    EXPECT_CL(clSetKernelArg(kernel, 0, sizeof(buffer), &buffer));
    EXPECT_CL(clSetKernelArg(kernel, 1, sizeof(amount), &amount));
    return kernel;
  }

  cl_int launch(cl_kernel kernel) {
    return clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &kBytes, nullptr, 0, nullptr, nullptr);
  }

  /// Neither blocks nor flushes.
  cl_event write(cl_command_queue on, cl_mem buffer, const Bytes& bytes, cl_event after = nullptr) {
    cl_event event = nullptr;
    EXPECT_CL(clEnqueueWriteBuffer(on, buffer, CL_FALSE, 0, bytes.size(), bytes.data(),
                                   after != nullptr ? 1 : 0, after != nullptr ? &after : nullptr,
                                   &event));
    return own(event, clReleaseEvent);
  }

  static Bytes read(cl_command_queue on, cl_mem buffer, std::size_t count = kBytes) {
    Bytes bytes(count);
    EXPECT_CL(
        clEnqueueReadBuffer(on, buffer, CL_TRUE, 0, count, bytes.data(), 0, nullptr, nullptr));
    return bytes;
  }

  std::uint8_t* map(cl_mem buffer, cl_map_flags flags, std::size_t count = kBytes) {
    return static_cast<std::uint8_t*>(
        clEnqueueMapBuffer(queue, buffer, CL_TRUE, flags, 0, count, 0, nullptr, nullptr, nullptr));
  }

  void unmap(cl_mem buffer, void* pointer) {
    EXPECT_CL(clEnqueueUnmapMemObject(queue, buffer, pointer, 0, nullptr, nullptr));
    EXPECT_CL(clFinish(queue));
  }

  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
  cl_command_queue other_queue = nullptr;

 private:
  std::vector<std::function<cl_int()>> releases_;
};

}  // namespace clferry::strict
