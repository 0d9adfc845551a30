#pragma once

/// @file
/// Sharing with Vulkan 1.2 or later. The library reaches Vulkan only through the function that it
/// is given, and never frees an object of yours.

#include <clferry/engine.hpp>
#include <clferry/export.hpp>
#include <clferry/options.hpp>
#include <clferry/shared_resource.hpp>

#include <vulkan/vulkan_core.h>

#include <array>
#include <cstdint>

namespace clferry::vulkan {

/// The program's own device, created with the feature `timelineSemaphore`. Sharing without a copy
/// on a GPU also needs the extension `VK_KHR_external_memory_fd`, or on Windows `..._win32`.
struct Device {
  PFN_vkGetInstanceProcAddr get_instance_proc_addr = nullptr;
  VkInstance instance = VK_NULL_HANDLE;
  VkPhysicalDevice physical_device = VK_NULL_HANDLE;
  VkDevice device = VK_NULL_HANDLE;
  /// Any queue that can copy, of the family that owns the resources. It is used only inside the
  /// calls that acquire and release, when no other thread may use it.
  VkQueue queue = VK_NULL_HANDLE;
  std::uint32_t queue_family = 0;
};

/// The memory that a buffer, an image or a plane is bound to. Left empty, the resource is copied.
struct Memory {
  /// If the resource was created for the opaque handle type, this must be allocated for its export.
  VkDeviceMemory memory = VK_NULL_HANDLE;
  VkDeviceSize allocation_bytes = 0;
  VkDeviceSize offset_bytes = 0;
  /// Where the allocation's first byte is for the host, if it is coherent and stays mapped.
  void* mapped = nullptr;
};

/// A buffer. Vulkan cannot be asked how one was created, so `create_info` tells, during the call.
struct BufferInfo {
  VkBuffer buffer = VK_NULL_HANDLE;
  const VkBufferCreateInfo* create_info = nullptr;
  Memory memory = {};
};

/// The first mip level of one layer of a 2D image.
struct ImageInfo {
  VkImage image = VK_NULL_HANDLE;
  const VkImageCreateInfo* create_info = nullptr;
  /// One for each plane of a disjoint image, and else only the first.
  std::array<Memory, 3> memory = {};
  /// The layout that the image has at each acquire, and has again after each release.
  VkImageLayout layout = VK_IMAGE_LAYOUT_GENERAL;
  std::uint32_t array_layer = 0;
};

/// Opens the OpenCL device that is the same hardware as `device`, or, if there is none, the one
/// that `Engine::open` takes.
[[nodiscard]] CLFERRY_API Engine open_engine(const Device& device, const Options& options = {});

/// Shares a resource with any engine, in the way that copies least. A way that copies needs the
/// usage flags `TRANSFER_SRC` to read and `TRANSFER_DST` to write.
[[nodiscard]] CLFERRY_API SharedResource share(const Engine& engine, const Device& device,
                                               const BufferInfo& buffer,
                                               const SharingOptions& options = {});
[[nodiscard]] CLFERRY_API SharedResource share(const Engine& engine, const Device& device,
                                               const ImageInfo& image,
                                               const SharingOptions& options = {});

}  // namespace clferry::vulkan
