#pragma once

// The part of a program that is Vulkan's own, for the sample, the benchmark and the tests of
// sharing. A real program has all of this already.

#include <clferry/vulkan.hpp>

#include <vulkan/vulkan_core.h>

#include <cstddef>
#include <deque>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace clferry::support {

/// Where a resource's memory is, and who can reach it.
enum class VulkanMemory {
  on_device,
  exportable,  ///< On the device, and made for export if the device can do that.
  mapped,
};

struct VulkanImageShape {
  VkFormat format;
  std::uint32_t width_pixels;
  std::uint32_t height_pixels;
  VkImageTiling tiling = VK_IMAGE_TILING_OPTIMAL;
  std::uint32_t layers = 1;
  /// Whether each plane has memory of its own.
  bool is_disjoint = false;
};

inline constexpr VkFormat kVulkanNv12 = VK_FORMAT_G8_B8R8_2PLANE_420_UNORM;
inline constexpr VkFormat kVulkanP010 = VK_FORMAT_G10X6_B10X6R10X6_2PLANE_420_UNORM_3PACK16;

/// An instance, a device and a queue. It owns all that it creates, so it must outlive the sharing.
class VulkanSession {
 public:
  /// Takes a GPU if there is one, and throws if there is no device. With `on_problem`, the
  /// validation layer is loaded if it is installed, and reports there.
  explicit VulkanSession(std::function<void(const char*)> on_problem = {});
  VulkanSession(const VulkanSession&) = delete;
  ~VulkanSession();

  [[nodiscard]] const vulkan::Device& device() const { return handles_; }
  [[nodiscard]] std::string name() const;
  [[nodiscard]] bool is_validated() const { return is_validated_; }
  [[nodiscard]] bool supports(const VulkanImageShape& shape) const;

  [[nodiscard]] vulkan::BufferInfo create_buffer(std::size_t bytes, VulkanMemory memory);
  /// The image is in the general layout.
  [[nodiscard]] vulkan::ImageInfo create_image(const VulkanImageShape& shape, VulkanMemory memory);
  [[nodiscard]] VkSemaphore create_timeline();

  /// Each copies on the queue and waits. An image's planes are packed, one after the other.
  void copy(const vulkan::BufferInfo& destination, const vulkan::BufferInfo& source);
  void copy(const vulkan::ImageInfo& destination, const vulkan::BufferInfo& source);
  void copy(const vulkan::BufferInfo& destination, const vulkan::ImageInfo& source);

 private:
  void create_instance();
  void create_device();
  [[nodiscard]] vulkan::Memory allocate(const VkMemoryRequirements& needs, VulkanMemory memory);
  [[nodiscard]] bool exports(VulkanMemory memory) const;
  void run(const std::function<void(VkCommandBuffer)>& record);

  std::function<void(const char*)> on_problem_;
  bool is_validated_ = false;
  bool can_export_ = false;
  vulkan::Device handles_;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
  std::deque<VkBufferCreateInfo> buffer_infos_;
  std::deque<VkImageCreateInfo> image_infos_;
  /// Run in reverse order.
  std::vector<std::function<void()>> destructors_;
};

/// The bytes of a buffer that was created with `VulkanMemory::mapped`.
[[nodiscard]] inline std::span<std::uint8_t> mapped_bytes(const vulkan::BufferInfo& buffer) {
  return {static_cast<std::uint8_t*>(buffer.memory.mapped),
          static_cast<std::size_t>(buffer.create_info->size)};
}

}  // namespace clferry::support
