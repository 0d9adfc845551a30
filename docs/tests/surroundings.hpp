#pragma once

// What the fragments of the manual take for granted. Each is compiled as a member function of the
// `Surroundings` in its page's namespace, or of the common one where the page has none.

#include <clferry/clferry.h>
#include <clferry/clferry.hpp>
#ifdef CLFERRY_DOCS_HAVE_MPI
#include <clferry/mpi.hpp>
#endif
#ifdef CLFERRY_DOCS_HAVE_VULKAN
#include <clferry/vulkan.hpp>
#endif

#include <cal_ext_opencl.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <deque>
#include <functional>
#include <mutex>
#include <stdexcept>
#include <vector>

namespace examples {

inline void require(bool holds, const char* what) {
  if (!holds) throw std::runtime_error(what);
}

inline std::vector<std::function<void()>> all;

template <class Example>
bool add(const char* place) {
  all.emplace_back([place] {
    std::fprintf(stderr, "%s\n", place);
    Example example;
    example.run();
    example.verify();
  });
  return true;
}

inline void run_all() {
  for (const auto& example : all) example();
}

struct Surroundings {
  clferry::Engine engine = clferry::Engine::open();

  /// Checks what the fragment left behind.
  void verify() {}
};

namespace batches_and_files {

struct Surroundings : examples::Surroundings {
  clferry::Engine other = clferry::Engine::open();
};

}  // namespace batches_and_files

namespace surfaces {

struct Surroundings : examples::Surroundings {
  std::ptrdiff_t stride = 4096;
  std::vector<unsigned char> picture = std::vector<unsigned char>(stride * 1080);
  unsigned char* pixels = picture.data();
  clferry::Buffer buffer = engine.allocate(picture.size());

  struct AVFrame {
    std::array<unsigned char*, 2> data;
    std::array<int, 2> linesize;
  } decoded = {{pixels, pixels}, {2048, 2048}};
  const AVFrame* av = &decoded;

  clferry::FrameShape shape = {clferry::PixelFormat::nv12, 64, 32};
  clferry::Kernel filter = engine.build(R"(
    kernel void filter(global const uchar* in, global uchar* out, ulong pitch) {
      size_t at = get_global_id(1) * pitch + get_global_id(0);
      out[at] = 255 - in[at];
    })",
                                        "filter");
  std::size_t count = 12;
  std::vector<clferry::ConstHostFrame> sources{count, clferry::packed_frame(shape, picture)};
  std::vector<clferry::HostFrame> results;

  Surroundings() {
    for (std::size_t index = 1; index <= count; ++index) {
      const std::span room = std::span(picture).subspan(index * shape.packed_bytes());
      results.push_back(clferry::packed_frame(shape, room));
    }
  }
};

}  // namespace surfaces

namespace guests {

struct Surroundings : examples::Surroundings {
  cl_context context = engine.context();
  cl_device_id device = engine.device();
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  std::mutex mutex;
  std::vector<unsigned char> pixels = std::vector<unsigned char>(4096);
  clferry::Event kernel_event;
#ifdef CLFERRY_DOCS_HAVE_MPI
  clferry::Buffer buffer, halo, edge;
  MPI_Comm communicator = MPI_COMM_WORLD;
  clferry::MpiPeer above, below;
#endif

  ~Surroundings() { clReleaseCommandQueue(queue); }
};

}  // namespace guests

#ifdef CLFERRY_DOCS_HAVE_VULKAN
namespace graphics {

struct Surroundings {
  clferry::vulkan::Device device;
  VkImage nv12 = VK_NULL_HANDLE;
  VkImageCreateInfo create_info = {};
  VkDeviceMemory memory = VK_NULL_HANDLE;
  VkDeviceSize allocation_bytes = 0;
  clferry::Kernel filter;
  std::size_t width = 0, height = 0;
};

}  // namespace graphics
#endif

namespace cal_reference {

struct Surroundings : examples::Surroundings {
  CALcontext ctx = 0;
  CALresource resource = 0;
  CALmem mem = 0;
  CALuint pitch = 0;
  CALevent event = 0;

  cl_context context = nullptr;
  cl_device_id device = nullptr;
  cl_command_queue queue = nullptr;
  cl_mem buffer = nullptr;
  clferry::Kernel add_one;
  cl_kernel kernel = nullptr;
  std::size_t size = 64;

  static void check(CALresult result) { require(result == CAL_RESULT_OK, calGetErrorString()); }

  Surroundings() {
    CALdevice opened = 0;
    check(calInit());
    check(calDeviceOpen(&opened, 0));
    check(calCtxCreate(&ctx, opened));
    check(calResAllocLocal1D(&resource, opened, 64, CAL_FORMAT_SIGNED_INT32_1, 0));
    check(calCtxGetMem(&mem, ctx, resource));
    CALextproc get_opencl = nullptr;
    check(calExtGetProc(&get_opencl, CAL_EXT_OPENCL, "calCtxGetOpenCL"));
    check(reinterpret_cast<PFNCALCTXGETOPENCL>(get_opencl)(&context, &device, nullptr, ctx));
    add_one =
        clferry::Engine::attach(context, device)
            .build("kernel void add_one(global int* v) { ++v[get_global_id(0)]; }", "add_one");
    kernel = add_one.native();
  }

  ~Surroundings() { calShutdown(); }

  void verify() {
    if (queue == nullptr) return;  // The page's other fragment is a kernel, which is only built.
    void* values = nullptr;
    check(calResMap(&values, &pitch, resource, 0));
    require(std::count(static_cast<int*>(values), static_cast<int*>(values) + size, 1) == 64,
            "CAL does not see what the kernel wrote");
  }
};

}  // namespace cal_reference
}  // namespace examples
