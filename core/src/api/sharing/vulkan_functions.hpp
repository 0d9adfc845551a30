#pragma once

// Vulkan's functions, looked up through the caller's own vkGetInstanceProcAddr.

#include <clferry/vulkan.hpp>

#include "api/sharing/adapter.hpp"
#include "api/sharing/external_memory.hpp"

#include <cstdint>
#include <string_view>

namespace clferry::detail {

#define CLFERRY_VULKAN_INSTANCE_FUNCTIONS(X) \
  X(vkGetDeviceProcAddr)                     \
  X(vkGetPhysicalDeviceMemoryProperties)     \
  X(vkGetPhysicalDeviceProperties2)

#define CLFERRY_VULKAN_DEVICE_FUNCTIONS(X) \
  X(vkAllocateCommandBuffers)              \
  X(vkAllocateMemory)                      \
  X(vkBeginCommandBuffer)                  \
  X(vkBindBufferMemory)                    \
  X(vkCmdCopyBuffer)                       \
  X(vkCmdCopyBufferToImage)                \
  X(vkCmdCopyImageToBuffer)                \
  X(vkCmdPipelineBarrier)                  \
  X(vkCreateBuffer)                        \
  X(vkCreateCommandPool)                   \
  X(vkCreateSemaphore)                     \
  X(vkDestroyBuffer)                       \
  X(vkDestroyCommandPool)                  \
  X(vkDestroySemaphore)                    \
  X(vkEndCommandBuffer)                    \
  X(vkFreeMemory)                          \
  X(vkGetBufferMemoryRequirements)         \
  X(vkGetImageSubresourceLayout)           \
  X(vkGetSemaphoreCounterValue)            \
  X(vkMapMemory)                           \
  X(vkQueueSubmit)                         \
  X(vkSignalSemaphore)                     \
  X(vkWaitSemaphores)

/// A device with the functions that sharing needs.
class Vulkan : public vulkan::Device {
 public:
  // How the system passes memory between APIs. Each system has a file with these and
  // `export_handle`.
  static const HandleType kOpenClHandleType;
  static const VkExternalMemoryHandleTypeFlagBits kHandleType;
  static const char* const kExportFunction;

  /// Throws if a handle is null or a function is missing.
  explicit Vulkan(const vulkan::Device& handles);

  [[nodiscard]] Adapter adapter() const;

  /// Whether the device was created with the extension for `kHandleType`.
  [[nodiscard]] bool can_export() const noexcept { return export_ != nullptr; }
  /// A new handle of that type, which the caller owns.
  [[nodiscard]] std::intptr_t export_handle(VkDeviceMemory memory) const;

#define CLFERRY_DECLARE(name) PFN_##name name = nullptr;
  CLFERRY_VULKAN_INSTANCE_FUNCTIONS(CLFERRY_DECLARE)
  CLFERRY_VULKAN_DEVICE_FUNCTIONS(CLFERRY_DECLARE)
#undef CLFERRY_DECLARE

 private:
  PFN_vkVoidFunction export_ = nullptr;
};

/// Throws for a failed Vulkan call; `what` reads as in "<what> failed".
void check_vulkan(VkResult result, std::string_view what);

/// One of Vulkan's structs, with its type and otherwise zeros.
template <class Struct>
[[nodiscard]] Struct vulkan_struct(VkStructureType type, const void* next = nullptr) {
  Struct value = {};
  value.sType = type;
  value.pNext = const_cast<void*>(next);
  return value;
}

}  // namespace clferry::detail
