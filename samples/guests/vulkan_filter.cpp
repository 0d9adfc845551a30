// Brightens NV12 frames that live in Vulkan images. Where the OpenCL driver imports Vulkan's
// memory, they never leave the card.
//
// It shows a ring of shared images, as a decoder has one. Each image is shared once, and then
// acquired and released for each frame. The host waits only when the ring is full.

#include <clferry/clferry.hpp>
#include <clferry/vulkan.hpp>
#include <support/command_line.hpp>
#include <support/vulkan_session.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <vector>

namespace {

using clferry::support::VulkanMemory;

constexpr unsigned kRingImages = 4;
constexpr std::uint8_t kBlack = 16;

constexpr std::string_view kSource = R"(
  kernel void brighten(global uchar* luma, uint pitch, uint width) {
    const uint x = get_global_id(0), y = get_global_id(1);
    if (x < width) luma[y * pitch + x] = add_sat(luma[y * pitch + x], (uchar)1);
  })";

struct RingImage {
  clferry::vulkan::ImageInfo image;
  clferry::SharedResource shared;
  clferry::Event released = {};
  unsigned frames = 0;
};

int run(clferry::support::Arguments arguments) {
  unsigned frames = 240;
  unsigned height = 2160;
  clferry::support::CommandLine line(
      "vulkan_filter", "",
      "Filters NV12 frames in Vulkan images with an OpenCL kernel, and checks the result.");
  line.number("frames", "how many frames to filter", frames, 1, 1'000'000);
  line.number("height", "the height of a frame, which is 16:9", height, 18, 4320);
  line.parse(arguments);
  height -= height % 2;
  const unsigned width = height * 8 / 9 * 2;

  clferry::support::VulkanSession vulkan;
  const clferry::support::VulkanImageShape shape = {clferry::support::kVulkanNv12, width, height,
                                                    VK_IMAGE_TILING_LINEAR};
  if (!vulkan.supports(shape)) throw std::runtime_error(vulkan.name() + " has no NV12 images");
  const clferry::Engine engine = clferry::vulkan::open_engine(vulkan.device());
  const clferry::Kernel brighten = engine.build(kSource, "brighten");

  const auto host = vulkan.create_buffer(std::size_t{width} * height * 3 / 2, VulkanMemory::mapped);
  const std::span pixels = clferry::support::mapped_bytes(host);
  std::ranges::fill(pixels, kBlack);
  std::vector<RingImage> ring;
  for (unsigned i = 0; i < kRingImages; ++i) {
    const clferry::vulkan::ImageInfo image = vulkan.create_image(shape, VulkanMemory::exportable);
    vulkan.copy(image, host);
    ring.push_back({image, clferry::vulkan::share(engine, vulkan.device(), image,
                                                  {.storage = clferry::FrameStorage::buffers})});
  }
  const clferry::Route route = ring.front().shared.route();
  fmt::print("Vulkan: {}\nOpenCL: {}\nPath:   {} ({})\n", vulkan.name(), engine.info().name,
             to_string(route.path), route.reason);

  const auto start = std::chrono::steady_clock::now();
  for (unsigned frame = 0; frame < frames; ++frame) {
    RingImage& next = ring[frame % kRingImages];
    next.released.wait();
    const clferry::Plane luma = next.shared.frame().plane(0);
    const clferry::Event acquired = next.shared.acquire();
    const clferry::Event filtered = engine.launch(
        brighten, {.global = {width, height}, .local = {128, 1}},
        {luma.native(), static_cast<cl_uint>(luma.row_pitch_bytes()), cl_uint{width}}, {acquired});
    next.released = next.shared.release({filtered});
    ++next.frames;
  }
  for (const RingImage& each : ring) each.released.wait();
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;

  for (const RingImage& each : ring) {
    vulkan.copy(host, each.image);
    const std::size_t luma_bytes = std::size_t{width} * height;
    if (std::ranges::count(pixels.first(luma_bytes), std::min(kBlack + each.frames, 255U)) !=
            std::ptrdiff_t{width} * height ||
        std::ranges::count(pixels.subspan(luma_bytes), kBlack) !=
            std::ptrdiff_t{width} * height / 2) {
      throw std::runtime_error("Vulkan does not see what the kernel wrote");
    }
  }
  fmt::print("{} frames of {} x {} are right; {:.0f} frames a second\n", frames, width, height,
             frames / elapsed.count());
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  return clferry::support::run_program("vulkan_filter", argc, argv, run);
}
