// Moves bytes in every way that the accelerator counts, each with a size of its own, and runs a
// kernel. Prints what it can see of queue profiling, which it never asks for.

#include "session.hpp"

#include <fmt/format.h>

#include <vector>

namespace clferry::accelerator::test {
namespace {

constexpr std::size_t kKiB = 1024;

void run_kernel(const Session& session, cl_command_queue queue, cl_mem buffer) {
  const char* source = "kernel void add_one(global int* x) { x[get_global_id(0)] += 1; }";
  cl_program program =
      clCreateProgramWithSource(session.context.get(), 1, &source, nullptr, nullptr);
  check(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr), "clBuildProgram");
  cl_kernel kernel = clCreateKernel(program, "add_one", nullptr);
  support::set_arguments(kernel, buffer);
  const std::size_t items = 64;
  cl_event done = nullptr;
  check(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, nullptr, 0, nullptr, &done),
        "clEnqueueNDRangeKernel");
  check(clWaitForEvents(1, &done), "clWaitForEvents");
  cl_ulong end = 0;
  fmt::print("profiling status {}\n",
             clGetEventProfilingInfo(done, CL_PROFILING_COMMAND_END, sizeof end, &end, nullptr));
  clReleaseEvent(done);
  clReleaseKernel(kernel);
  clReleaseProgram(program);
}

void print_properties(cl_command_queue queue) {
  cl_command_queue_properties flags = 0;
  std::size_t list_bytes = 0;
  clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof flags, &flags, nullptr);
  const cl_int status =
      clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, 0, nullptr, &list_bytes);
  fmt::print("queue flags {}, list of {} bytes, status {}\n", flags, list_bytes, status);
}

void use_svm(const Session& session, cl_command_queue queue, void* host) {
  void* shared = clSVMAlloc(session.context.get(), CL_MEM_READ_WRITE, 600 * kKiB, 0);
  check(shared != nullptr ? CL_SUCCESS : CL_OUT_OF_RESOURCES, "clSVMAlloc");
  check(clEnqueueSVMMemcpy(queue, CL_TRUE, shared, host, 500 * kKiB, 0, nullptr, nullptr),
        "clEnqueueSVMMemcpy");
  check(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, shared, 600 * kKiB, 0, nullptr, nullptr),
        "clEnqueueSVMMap");
  check(clEnqueueSVMUnmap(queue, shared, 0, nullptr, nullptr), "clEnqueueSVMUnmap");
  check(clFinish(queue), "clFinish");
  clSVMFree(session.context.get(), shared);
}

void move_bytes(bool with_svm) {
  const Session session;
  cl_context context = session.context.get();
  const Owned<cl_command_queue> owned = session.queue();
  cl_command_queue queue = owned.get();
  std::vector<char> host(4096 * kKiB);
  const Owned<cl_mem> buffer(
      clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, host.size(), host.data(), nullptr));
  print_properties(queue);

  for (int count = 0; count < 20; ++count) {
    check(clEnqueueWriteBuffer(queue, buffer.get(), CL_FALSE, 0, 100 * kKiB, host.data(), 0,
                               nullptr, nullptr),
          "clEnqueueWriteBuffer");
  }
  run_kernel(session, queue, buffer.get());
  check(clEnqueueReadBuffer(queue, buffer.get(), CL_TRUE, 0, 3072 * kKiB, host.data(), 0, nullptr,
                            nullptr),
        "clEnqueueReadBuffer");
  for (const auto& [flags, bytes] : {std::pair{CL_MAP_READ, 200 * kKiB},
                                     std::pair{CL_MAP_WRITE_INVALIDATE_REGION, 2048 * kKiB}}) {
    void* mapped = clEnqueueMapBuffer(queue, buffer.get(), CL_TRUE, flags, 0, bytes, 0, nullptr,
                                      nullptr, nullptr);
    check(clEnqueueUnmapMemObject(queue, buffer.get(), mapped, 0, nullptr, nullptr),
          "clEnqueueUnmapMemObject");
  }
  check(clFinish(queue), "clFinish");
  check(clReleaseMemObject(
            clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 400 * kKiB, host.data(), nullptr)),
        "CL_MEM_USE_HOST_PTR");

  if (!with_svm) return;
  const Owned<cl_command_queue> newer(
      clCreateCommandQueueWithProperties(context, session.device, nullptr, nullptr));
  print_properties(newer.get());
  use_svm(session, newer.get(), host.data());
}

}  // namespace
}  // namespace clferry::accelerator::test

/// With any argument it also uses the calls of OpenCL 2.0.
int main(int argc, char**) { clferry::accelerator::test::move_bytes(argc > 1); }
