#include <clferry/vulkan.hpp>
#include <support/vulkan_session.hpp>

#include "fixture.hpp"

#include <iostream>
#include <memory>
#include <thread>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

namespace clferry::test {
namespace {

using namespace std::chrono_literals;
using support::VulkanImageShape;
using support::VulkanMemory;

constexpr std::array kMemories = {VulkanMemory::on_device, VulkanMemory::exportable,
                                  VulkanMemory::mapped};

/// Mesa's drivers leak their table of the CPU's caches each time that the loader unloads them.
template <class OnProblem>
void start(std::optional<support::VulkanSession>& session, const OnProblem& on_problem) {
#ifdef __SANITIZE_ADDRESS__
  const __lsan::ScopedDisabler leaks_of_drivers;
#endif
  session.emplace(on_problem);
}

class VulkanSharing : public ::testing::Test {
 protected:
  void SetUp() override {
    try {
      start(vulkan, [](const char* message) { ADD_FAILURE() << message; });
    } catch (const std::runtime_error& error) {
      GTEST_SKIP() << error.what();
    }
    engine = vulkan::open_engine(vulkan->device());
  }

  template <class Info>
  [[nodiscard]] SharedResource share(const Info& info, const SharingOptions& options = {}) const {
    return vulkan::share(*engine, vulkan->device(), info, options);
  }

  template <class Info>
  void write(const Info& info, const Bytes& bytes) {
    const vulkan::BufferInfo host = vulkan->create_buffer(bytes.size(), VulkanMemory::mapped);
    std::ranges::copy(bytes, support::mapped_bytes(host).begin());
    vulkan->copy(info, host);
  }

  template <class Info>
  Bytes read(const Info& info, std::size_t bytes) {
    const vulkan::BufferInfo host = vulkan->create_buffer(bytes, VulkanMemory::mapped);
    vulkan->copy(host, info);
    return {support::mapped_bytes(host).begin(), support::mapped_bytes(host).end()};
  }

  /// With random bytes, and then with flat ones, which a GPU may compress. It prints the way that
  /// was taken.
  template <class Info, class View>
  void expect_both_ways(const Info& info, const SharedResource& shared, const View& view,
                        std::size_t bytes) {
    std::cout << "  " << to_string(shared.route().path) << ": " << shared.route().reason << '\n';
    for (const auto& [given, taken] :
         {std::pair{pattern<Bytes>(bytes, 1), pattern<Bytes>(bytes, 2)},
          {Bytes(bytes, 16), Bytes(bytes, 17)},
          {Bytes(bytes, 0), Bytes(bytes, 255)}}) {
      write(info, given);
      exchange_contents(*engine, shared, planes_in(view), given, taken);
      EXPECT_TRUE(read(info, bytes) == taken);
    }
  }

  [[nodiscard]] std::uint64_t value_of(VkSemaphore semaphore) const {
    std::uint64_t value = 0;
    vkGetSemaphoreCounterValue(vulkan->device().device, semaphore, &value);
    return value;
  }

  std::optional<support::VulkanSession> vulkan;
  std::optional<Engine> engine;
};

TEST_F(VulkanSharing, IsWatchedByTheValidationLayer) {
  std::cout << "  " << vulkan->name() << " with " << engine->info().name << '\n';
  std::string heard;
  std::optional<support::VulkanSession> watched;
  start(watched, [&](const char* message) { heard += message; });
  if (!watched->is_validated()) GTEST_SKIP() << "Vulkan's validation layer is not installed";
  const VkSemaphoreCreateInfo bad_flags = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, nullptr, 1};
  VkSemaphore semaphore = VK_NULL_HANDLE;
  vkCreateSemaphore(watched->device().device, &bad_flags, nullptr, &semaphore);
  vkDestroySemaphore(watched->device().device, semaphore, nullptr);
  EXPECT_THAT(heard, ::testing::HasSubstr("vkCreateSemaphore"));
}

TEST_F(VulkanSharing, ABufferCrossesBothWaysInAnyMemory) {
  for (const VulkanMemory memory : kMemories) {
    const vulkan::BufferInfo info = vulkan->create_buffer(kMiB + 12, memory);
    const SharedResource shared = share(info);
    expect_both_ways(info, shared, shared.buffer(), kMiB + 12);
  }
}

TEST_F(VulkanSharing, ATextureOrOneOfItsLayersIsAnImage) {
  if (!engine->info().has_images) GTEST_SKIP() << "the device has no images";
  for (const VulkanImageShape& shape :
       {VulkanImageShape{VK_FORMAT_R8G8B8A8_UNORM, 75, 33},
        {VK_FORMAT_R8G8B8A8_UNORM, 75, 33, VK_IMAGE_TILING_LINEAR},
        {VK_FORMAT_R8G8B8A8_UINT, 75, 33, VK_IMAGE_TILING_OPTIMAL, 3}}) {
    vulkan::ImageInfo info = vulkan->create_image(shape, VulkanMemory::exportable);
    const vulkan::ImageInfo first_layer = info;
    constexpr std::size_t kBytes = std::size_t{75} * 33 * 4;
    write(first_layer, Bytes(kBytes, 9));
    info.array_layer = shape.layers - 1;
    const SharedResource shared = share(info);
    expect_both_ways(info, shared, shared.image(), kBytes);
    EXPECT_TRUE(shape.layers == 1 || read(first_layer, kBytes) == Bytes(kBytes, 9));
  }
}

TEST_F(VulkanSharing, AVideoImageIsAFrame) {
  if (!vulkan->supports({support::kVulkanNv12, 2, 2}))
    GTEST_SKIP() << vulkan->name() << " has no NV12 images";
  for (const VkFormat format : {support::kVulkanNv12, support::kVulkanP010}) {
    for (const VulkanImageShape& shape : {VulkanImageShape{format, 330, 182},
                                          {format, 330, 182, VK_IMAGE_TILING_LINEAR},
                                          {format, 330, 182, VK_IMAGE_TILING_OPTIMAL, 1, true}}) {
      if (!vulkan->supports(shape)) continue;
      const vulkan::ImageInfo info = vulkan->create_image(shape, VulkanMemory::exportable);
      for (const auto storage :
           {std::optional<FrameStorage>(), std::optional(FrameStorage::buffers)}) {
        const SharedResource shared = share(info, {.storage = storage});
        const Frame frame = shared.frame();
        EXPECT_FALSE(storage && frame.plane(1).is_image());
        expect_both_ways(info, shared, frame, frame.shape().packed_bytes());
      }
    }
  }
}

TEST_F(VulkanSharing, MappedMemoryIsUsedInPlaceByADeviceThatSharesTheHosts) {
  if (engine->info().route.path != Path::zero_copy)
    GTEST_SKIP() << "the device does not use host memory in place";
  const vulkan::BufferInfo info = vulkan->create_buffer(4096, VulkanMemory::mapped);
  if (reinterpret_cast<std::uintptr_t>(info.memory.mapped) % 4096 != 0)
    GTEST_SKIP() << "Vulkan's mapping is not aligned";
  EXPECT_THAT(share(info, {.require_zero_copy = true}), Takes(Path::zero_copy, "in place"));
}

TEST_F(VulkanSharing, ACopyCanBeRefusedAndTheCauseIsNamed) {
  const vulkan::BufferInfo info = vulkan->create_buffer(4096, VulkanMemory::on_device);
  const Route route = share(info).route();
  EXPECT_NE(route.path, Path::zero_copy);
  EXPECT_TRUE(rejects("without a copy: " + std::string(route.reason),
                      [&] { return share(info, {.require_zero_copy = true}); }));
}

TEST_F(VulkanSharing, BadResourcesAreNamed) {
  const vulkan::ImageInfo good =
      vulkan->create_image({VK_FORMAT_R8_UNORM, 8, 8}, VulkanMemory::on_device);
  const auto refuses = [&](const std::string& text, const auto& change) {
    VkImageCreateInfo made = *good.create_info;
    vulkan::ImageInfo info = good;
    info.create_info = &made;
    change(info, made);
    return rejects(text, [&] { return share(info); });
  };
  EXPECT_TRUE(refuses("no layer 1", [](auto& info, auto&) { info.array_layer = 1; }));
  EXPECT_TRUE(refuses("null", [](auto& info, auto&) { info.create_info = nullptr; }));
  EXPECT_TRUE(refuses("initial layout",
                      [](auto& info, auto&) { info.layout = VK_IMAGE_LAYOUT_UNDEFINED; }));
  EXPECT_TRUE(
      refuses("not supported", [](auto&, auto& made) { made.format = VK_FORMAT_D16_UNORM; }));
  EXPECT_TRUE(refuses("TRANSFER_DST",
                      [](auto&, auto& made) { made.usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT; }));
  EXPECT_TRUE(
      rejects("`instance` is null", [&] { return vulkan::open_engine({vkGetInstanceProcAddr}); }));
}

TEST_F(VulkanSharing, WhatIsNotAcquiredCannotBeUsed) {
  const SharedResource shared = share(vulkan->create_buffer(4096, VulkanMemory::exportable));
  const Buffer buffer = shared.buffer();
  const Kernel kernel =
      engine->build("kernel void clear(global uint* words) { words[0] = 0; }", "clear");
  Bytes bytes(4096);
  for (int round = 0; round < 2; ++round) {
    EXPECT_TRUE(rejects("not acquired", [&] { return engine->download(bytes, buffer); }));
    EXPECT_TRUE(rejects("not acquired", [&] { return engine->fill(buffer, 0); }));
    EXPECT_TRUE(rejects("not acquired", [&] { return buffer.map(MapAccess::read); }));
    EXPECT_TRUE(rejects("not acquired", [&] {
      return engine->launch(kernel, {.global = {1}}, {buffer.native()});
    }));
    EXPECT_TRUE(rejects("not acquired", [&] { return shared.release(); }));

    Gate gate(*engine);
    const Event acquired = shared.acquire({gate.event()});
    EXPECT_TRUE(rejects("release it first", [&] { return shared.acquire(); }));
    EXPECT_TRUE(rejects("must wait for the acquire", [&] { engine->fill(buffer, 0).wait(); }));
    gate.open();
    shared.release({engine->launch(kernel, {.global = {1}}, {buffer}, {acquired})}).wait();
  }
  EXPECT_TRUE(rejects("use buffer()", [&] { return shared.frame(); }));
}

TEST_F(VulkanSharing, SemaphoresOrderBothSides) {
  const vulkan::BufferInfo info = vulkan->create_buffer(4096, VulkanMemory::exportable);
  const SharedResource shared = share(info, {.access = SharedAccess::overwrite});
  VkSemaphore drawn = vulkan->create_timeline();
  VkSemaphore filtered = vulkan->create_timeline();
  Gate gate(*engine);
  const Event acquired = shared.acquire({drawn, 5});
  const Event filled = engine->fill(shared.buffer(), std::uint8_t{7}, {acquired});
  const Event released = shared.release({filtered, 9}, {filled, gate.event()});
  EXPECT_FALSE(acquired.wait_for(20ms));

  const VkSemaphoreSignalInfo signal = {VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, nullptr, drawn, 5};
  vkSignalSemaphore(vulkan->device().device, &signal);
  filled.wait();
  EXPECT_EQ(value_of(filtered), 0U);
  gate.open();
  // The queue holds this back, with no wait for the release.
  EXPECT_EQ(read(info, 4096), Bytes(4096, 7));
  EXPECT_EQ(value_of(filtered), 9U);
  released.wait();
}

TEST_F(VulkanSharing, AFailureStillGivesTheResourceBack) {
  const vulkan::BufferInfo info = vulkan->create_buffer(4096, VulkanMemory::on_device);
  write(info, Bytes(4096, 3));
  const SharedResource shared = share(info);
  VkSemaphore filtered = vulkan->create_timeline();
  const Event failed =
      engine->enqueue([](auto, auto) { return CL_INVALID_VALUE; }, {shared.acquire()});
  EXPECT_THROW(shared.release({filtered, 1}, {failed}).wait(), Error);
  EXPECT_EQ(read(info, 4096), Bytes(4096, 3));
  EXPECT_EQ(value_of(filtered), 1U);
  exchange_contents(*engine, shared, planes_in(shared.buffer()), Bytes(4096, 3), Bytes(4096, 4));
}

TEST_F(VulkanSharing, ReadingLeavesTheResourceAsItWasAndDroppingReleasesIt) {
  const vulkan::BufferInfo info = vulkan->create_buffer(4096, VulkanMemory::on_device);
  write(info, Bytes(4096, 3));
  {
    const SharedResource shared = share(info, {.access = SharedAccess::read});
    exchange_contents(*engine, shared, planes_in(shared.buffer()), Bytes(4096, 3), Bytes(4096, 4));
  }
  EXPECT_EQ(read(info, 4096), Bytes(4096, 3));
  {
    const SharedResource shared = share(info);
    engine->fill(shared.buffer(), std::uint8_t{5}, {shared.acquire()}).wait();
  }
  EXPECT_EQ(read(info, 4096), Bytes(4096, 5));
}

TEST_F(VulkanSharing, TheNativeObjectCanBeDetached) {
  const vulkan::BufferInfo info = vulkan->create_buffer(4096, VulkanMemory::exportable);
  const SharedResource shared = share(info);
  EXPECT_EQ(shared.native<VkBuffer>(), info.buffer);
  const Event filled = engine->fill(shared.buffer(), std::uint8_t{5}, {shared.acquire()});
  EXPECT_TRUE(rejects("release it first", [&] { return shared.detach<VkBuffer>(); }));
  const Event released = shared.release({filled});
  EXPECT_EQ(shared.detach<VkBuffer>(), info.buffer);
  EXPECT_TRUE(rejects("detached", [&] { return shared.acquire(); }));
  EXPECT_EQ(read(info, 4096), Bytes(4096, 5));
}

TEST_F(VulkanSharing, IsReachedFromC) {
  const vulkan::BufferInfo info = vulkan->create_buffer(4096, VulkanMemory::exportable);
  const vulkan::Device& own = vulkan->device();
  const clferry_vulkan_device device = {
      sizeof device,   reinterpret_cast<void (*)()>(own.get_instance_proc_addr),
      own.instance,    own.physical_device,
      own.device,      own.queue,
      own.queue_family};
  const clferry_vulkan_memory memory = {sizeof memory, nullptr,
                                        detail::handle_to_integer(info.memory.memory),
                                        info.memory.allocation_bytes, 0};
  clferry_vulkan_resource resource = {sizeof resource, info.create_info, 0, 0, 1, &memory, 0, 0};
  clferry_engine* in_c = nullptr;
  clferry_shared_resource* shared = nullptr;
  ASSERT_EQ(clferry_vulkan_open_engine(&device, nullptr, &in_c), CLFERRY_SUCCESS);
  EXPECT_EQ(clferry_vulkan_share(in_c, &device, &resource, nullptr, &shared),
            CLFERRY_ERROR_INVALID_ARGUMENT);
  resource.buffer = detail::handle_to_integer(info.buffer);
  ASSERT_EQ(clferry_vulkan_share(in_c, &device, &resource, nullptr, &shared), CLFERRY_SUCCESS);

  clferry_buffer* buffer = nullptr;
  const std::uint8_t value = 6;
  std::uint64_t native = 0;
  EXPECT_EQ(clferry_shared_resource_get_buffer(shared, &buffer), CLFERRY_SUCCESS);
  EXPECT_EQ(clferry_acquire_shared(shared, 0, 0, 0, nullptr, nullptr), CLFERRY_SUCCESS);
  EXPECT_EQ(clferry_fill(in_c, buffer, 0, 4096, &value, 1, 0, nullptr, nullptr), CLFERRY_SUCCESS);
  EXPECT_EQ(clferry_release_shared(shared, 0, 0, 0, nullptr, nullptr), CLFERRY_SUCCESS);
  EXPECT_EQ(clferry_shared_resource_detach(shared, &native), CLFERRY_SUCCESS);
  EXPECT_EQ(native, resource.buffer);
  EXPECT_EQ(read(info, 4096), Bytes(4096, 6));
  clferry_buffer_release(buffer);
  clferry_shared_resource_release(shared);
  clferry_engine_release(in_c);
}

}  // namespace
}  // namespace clferry::test
