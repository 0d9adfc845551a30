#pragma once

// Vulkan's side of a handover: layouts, queue family ownership, and the copy if there is one.

#include "api/sharing/graphics_resource.hpp"
#include "api/sharing/vulkan_functions.hpp"

#include <array>
#include <vector>

namespace clferry::detail {

/// The caller's buffer, or a layer of the caller's image.
struct VulkanObject {
  VkBuffer buffer = VK_NULL_HANDLE;
  VkImage image = VK_NULL_HANDLE;
  VkImageLayout layout = VK_IMAGE_LAYOUT_GENERAL;
  std::uint32_t array_layer = 0;
  bool is_concurrent = false;
};

/// How OpenCL reaches memory of Vulkan's.
enum class VulkanReach { exported, mapped };

[[nodiscard]] VkImageAspectFlags aspect_of(std::size_t plane, std::size_t plane_count);

class VulkanResource final : public QueuedResource {
 public:
  /// It must be followed by one of the two functions below.
  VulkanResource(const Vulkan& vk, const VulkanObject& object);
  ~VulkanResource() override;

  /// OpenCL uses the object's own memory, which is at `mapped` unless it is exported.
  void share_in_place(VulkanReach reach, std::vector<HostPlane> mapped = {});

  /// OpenCL uses a new buffer, laid out by `copy_layout_of`, which the object is copied to and
  /// from.
  [[nodiscard]] vulkan::Memory share_copy(VulkanReach reach, const ResourceShape& shape,
                                          SharedAccess access);

  [[nodiscard]] std::uint64_t native() const noexcept override;
  void submit(Handover handover, const SyncPoint& sync) override;
  [[nodiscard]] std::vector<HostSurface> host_planes() const override;

 private:
  /// One side of a barrier.
  struct Use {
    VkPipelineStageFlags stage;
    VkAccessFlags access;
    VkImageLayout layout = VK_IMAGE_LAYOUT_GENERAL;
    bool is_external = false;
  };

  [[nodiscard]] std::uint64_t signalled_by_queue() const override;
  void signal_from_host(std::uint64_t number) override;

  void create_objects();
  [[nodiscard]] vulkan::Memory create_copy(VulkanReach reach, std::size_t bytes);
  template <class Record>
  void record(const Record& record_handover);
  void barrier(VkCommandBuffer commands, const VulkanObject& object, Use from, Use to) const;
  void copy(VkCommandBuffer commands, const ResourceShape& shape, bool from_object) const;
  [[nodiscard]] Use program_use() const;
  [[nodiscard]] static Use opencl_use(VulkanReach reach);

  const Vulkan vk_;
  const VulkanObject object_;
  std::vector<HostPlane> mapped_;
  VkBuffer copy_ = VK_NULL_HANDLE;
  VkDeviceMemory copy_memory_ = VK_NULL_HANDLE;
  VkCommandPool pool_ = VK_NULL_HANDLE;
  /// Of a release and of an acquire. They are recorded once, and submitted again and again.
  std::array<VkCommandBuffer, 2> commands_ = {};
  VkSemaphore by_queue_ = VK_NULL_HANDLE;
  VkSemaphore by_host_ = VK_NULL_HANDLE;
  std::uint64_t submitted_ = 0;
};

}  // namespace clferry::detail
