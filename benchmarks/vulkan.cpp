// vulkan: NV12 frames in Vulkan images through a light kernel and back, against reading each back
// and writing it again with plain OpenCL.

#include "harness/suite.hpp"

#include <clferry/vulkan.hpp>
#include <support/plain_opencl.hpp>
#include <support/vulkan_session.hpp>

#include <algorithm>
#include <memory>

namespace clferry::bench {
namespace {

using support::VulkanImageShape;
using support::VulkanMemory;
using support::VulkanSession;

constexpr std::size_t kRingImages = 4;
constexpr std::size_t kRoundsOfRing = 4;

constexpr std::string_view kIncrementLuma = R"(
  kernel void increment(global uchar16* luma, uint pitch) {
    luma[get_global_id(1) * (pitch / 16) + get_global_id(0)] += (uchar)1;
  })";

/// The images that both contenders work on.
class FrameRing {
 public:
  FrameRing(const Engine& engine, std::shared_ptr<VulkanSession> vulkan,
            const VulkanImageShape& shape)
      : engine_(engine),
        vulkan_(std::move(vulkan)),
        range_{shape.width_pixels / 16, shape.height_pixels},
        luma_bytes_(std::size_t{shape.width_pixels} * shape.height_pixels) {
    std::ranges::fill(support::mapped_bytes(host_), 0);
    for (std::size_t i = 0; i < kRingImages; ++i) {
      vulkan_->copy(images_.emplace_back(vulkan_->create_image(shape, VulkanMemory::exportable)),
                    host_);
      shared_.push_back(vulkan::share(engine, vulkan_->device(), images_.back(),
                                      {.storage = FrameStorage::buffers}));
    }
  }

  [[nodiscard]] std::size_t frame_bytes() const { return luma_bytes_ * 3 / 2; }

  void filter_shared() {
    for (std::size_t round = 0; round < kRoundsOfRing; ++round, ++level_) {
      std::vector<Event> events;
      events.reserve(kRingImages);
      for (const SharedResource& image : shared_) {
        const Plane luma = image.frame().plane(0);
        events.push_back(engine_.launch(
            kernel_, {.global = {range_[0], range_[1]}},
            {luma.native(), static_cast<cl_uint>(luma.row_pitch_bytes())}, {image.acquire()}));
      }
      for (std::size_t i = 0; i < kRingImages; ++i) events[i] = shared_[i].release({events[i]});
      for (const Event& released : events) released.wait();
    }
  }

  void filter_through_host() {
    void* const mapped = host_.memory.mapped;
    cl_command_queue queue = queue_.get();
    support::set_arguments(plain_kernel_.native(), plain_.get(),
                           static_cast<cl_uint>(16 * range_[0]));
    for (std::size_t round = 0; round < kRoundsOfRing; ++round, ++level_) {
      for (const vulkan::ImageInfo& image : images_) {
        vulkan_->copy(host_, image);
        support::check(clEnqueueWriteBuffer(queue, plain_.get(), CL_FALSE, 0, frame_bytes(), mapped,
                                            0, nullptr, nullptr),
                       "clEnqueueWriteBuffer");
        support::check(clEnqueueNDRangeKernel(queue, plain_kernel_.native(), 2, nullptr,
                                              range_.data(), nullptr, 0, nullptr, nullptr),
                       "clEnqueueNDRangeKernel");
        support::check(clEnqueueReadBuffer(queue, plain_.get(), CL_TRUE, 0, frame_bytes(), mapped,
                                           0, nullptr, nullptr),
                       "clEnqueueReadBuffer");
        vulkan_->copy(image, host_);
      }
    }
  }

  void check() {
    const std::span bytes = support::mapped_bytes(host_);
    for (const vulkan::ImageInfo& image : images_) {
      vulkan_->copy(host_, image);
      const auto holds = [](std::span<const std::uint8_t> plane, std::uint8_t value) {
        return std::ranges::count(plane, value) == std::ssize(plane);
      };
      if (!holds(bytes.first(luma_bytes_), level_) || !holds(bytes.subspan(luma_bytes_), 0))
        throw std::runtime_error("a frame is wrong");
    }
  }

 private:
  const Engine& engine_;
  std::shared_ptr<VulkanSession> vulkan_;
  std::array<std::size_t, 2> range_;
  std::size_t luma_bytes_;
  /// What every luma sample should be by now.
  std::uint8_t level_ = 0;
  vulkan::BufferInfo host_ = vulkan_->create_buffer(frame_bytes(), VulkanMemory::mapped);
  Kernel kernel_ = engine_.build(kIncrementLuma, "increment");
  Kernel plain_kernel_ = engine_.build(kIncrementLuma, "increment");
  support::Owned<cl_command_queue> queue_ =
      support::create_queue(engine_.context(), engine_.device());
  support::Owned<cl_mem> plain_ =
      support::create_buffer(engine_.context(), CL_MEM_READ_WRITE, frame_bytes());
  std::vector<vulkan::ImageInfo> images_;
  std::vector<SharedResource> shared_;
};

void add_vulkan(Suite& suite) {
  const auto vulkan = std::make_shared<VulkanSession>();
  const std::uint32_t scale = suite.quick() ? 2 : 120;
  for (const auto& [name, tiling] :
       {std::pair{"linear", VK_IMAGE_TILING_LINEAR}, {"optimal", VK_IMAGE_TILING_OPTIMAL}}) {
    const VulkanImageShape shape = {support::kVulkanNv12, 32 * scale, 18 * scale, tiling};
    const std::string title =
        std::string("vulkan/nv12/") + name + "/" + std::to_string(shape.height_pixels) + "p";
    if (!vulkan->supports(shape)) {
      Suite::skip(title, vulkan->name() + " has no such images");
      continue;
    }
    suite.add(title, [vulkan, shape, &engine = suite.workbench().engine()] {
      const auto ring = std::make_shared<FrameRing>(engine, vulkan, shape);
      const auto check = [ring] { ring->check(); };
      return Comparison{.contenders = {{.name = "clferry",
                                        .run = [ring](std::size_t) { ring->filter_shared(); },
                                        .check = check},
                                       {.name = "opencl",
                                        .run = [ring](std::size_t) { ring->filter_through_host(); },
                                        .check = check}},
                        .bytes = kRingImages * kRoundsOfRing * ring->frame_bytes()};
    });
  }
}

const Family kVulkan(add_vulkan);

}  // namespace
}  // namespace clferry::bench
