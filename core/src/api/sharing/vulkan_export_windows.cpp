#include "api/sharing/vulkan_functions.hpp"

#include <windows.h>

#include <vulkan/vulkan_win32.h>

namespace clferry::detail {

const HandleType Vulkan::kOpenClHandleType = HandleType::opaque_win32;
const VkExternalMemoryHandleTypeFlagBits Vulkan::kHandleType =
    VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_WIN32_BIT;
const char* const Vulkan::kExportFunction = "vkGetMemoryWin32HandleKHR";

std::intptr_t Vulkan::export_handle(VkDeviceMemory memory) const {
  const VkMemoryGetWin32HandleInfoKHR info = {VK_STRUCTURE_TYPE_MEMORY_GET_WIN32_HANDLE_INFO_KHR,
                                              nullptr, memory, kHandleType};
  const auto get_handle =
      reinterpret_cast<PFN_vkGetMemoryWin32HandleKHR>(reinterpret_cast<void (*)()>(export_));
  HANDLE handle = nullptr;
  check_vulkan(get_handle(device, &info, &handle), "exporting Vulkan's memory");
  return reinterpret_cast<std::intptr_t>(handle);
}

}  // namespace clferry::detail
