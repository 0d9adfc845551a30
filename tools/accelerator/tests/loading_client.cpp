// Usage: accelerator_loading_client LIBRARY
// finish|exit-moving|exit-held|exit-in-callback|exit-in-handler
//
// A program that finds OpenCL with dlopen, sends 8 MiB to the device and back, and releases
// nothing. With exit-moving and exit-held it ends with one more copy under way, or held for ever;
// with exit-in-callback, from the callback of one; with exit-in-handler, from a signal handler in
// the middle of many.

#include "interrupt.hpp"

#include <CL/cl.h>
#include <dlfcn.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <vector>

#define OPENCL(name) reinterpret_cast<decltype(&(name))>(dlsym(library, #name))

int main(int argc, char** argv) {
  void* library = argc == 3 ? dlopen(argv[1], RTLD_NOW) : nullptr;
  if (library == nullptr) return 2;
  const std::string_view ending = argv[2];

  std::array<cl_platform_id, 16> platforms = {};
  OPENCL(clGetPlatformIDs)(platforms.size(), platforms.data(), nullptr);
  cl_device_id device = nullptr;
  for (const cl_device_type type :
       std::array<cl_device_type, 2>{CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL}) {
    for (cl_platform_id platform : platforms) {
      if (platform != nullptr && device == nullptr) {
        OPENCL(clGetDeviceIDs)(platform, type, 1, &device, nullptr);
      }
    }
  }

  constexpr std::size_t kBytes = std::size_t{8} << 20;
  static const auto& sent = *new std::vector<char>(kBytes, 'x');
  std::vector<char> back(kBytes);
  static cl_context context =
      OPENCL(clCreateContext)(nullptr, 1, &device, nullptr, nullptr, nullptr);
  static cl_command_queue queue = OPENCL(clCreateCommandQueue)(context, device, 0, nullptr);
  static cl_mem buffer = OPENCL(clCreateBuffer)(context, 0, kBytes, nullptr, nullptr);
  const auto write = [&](cl_uint count, const cl_event* after, cl_event* done = nullptr) {
    OPENCL(clEnqueueWriteBuffer)
    (queue, buffer, CL_FALSE, 0, kBytes, sent.data(), count, after, done);
  };
  write(0, nullptr);
  OPENCL(clEnqueueReadBuffer)(queue, buffer, CL_TRUE, 0, kBytes, back.data(), 0, nullptr, nullptr);
  if (back != sent) return 1;
  std::puts("the bytes came back");

  if (ending == "exit-moving") write(0, nullptr);
  if (ending == "exit-in-handler") {
    clferry::test::interrupt_after(20'000 + getpid() % 100 * 100, [](int) { std::exit(0); });
    for (;;) {
      write(0, nullptr);
      OPENCL(clEnqueueReadBuffer)
      (queue, buffer, CL_TRUE, 0, kBytes, back.data(), 0, nullptr, nullptr);
    }
  }
  if (ending == "exit-held") {
    static cl_event never = OPENCL(clCreateUserEvent)(context, nullptr);
    write(1, &never);
  }
  if (ending == "exit-in-callback") {
    static cl_event gate = OPENCL(clCreateUserEvent)(context, nullptr);
    cl_event done = nullptr;
    write(1, &gate, &done);
    const auto leave = [](cl_event, cl_int, void*) { std::exit(0); };
    OPENCL(clSetEventCallback)(done, CL_COMPLETE, leave, nullptr);
    OPENCL(clSetUserEventStatus)(gate, CL_COMPLETE);
    OPENCL(clFlush)(queue);
    sleep(30);
    _exit(1);
  }
  return 0;
}
