#include "api/sharing/vulkan_functions.hpp"

namespace clferry::detail {

const HandleType Vulkan::kOpenClHandleType = HandleType::opaque_fd;
const VkExternalMemoryHandleTypeFlagBits Vulkan::kHandleType =
    VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;
const char* const Vulkan::kExportFunction = "vkGetMemoryFdKHR";

std::intptr_t Vulkan::export_handle(VkDeviceMemory memory) const {
  const VkMemoryGetFdInfoKHR info = {VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR, nullptr, memory,
                                     kHandleType};
  int descriptor = -1;
  check_vulkan(reinterpret_cast<PFN_vkGetMemoryFdKHR>(export_)(device, &info, &descriptor),
               "exporting Vulkan's memory");
  return descriptor;
}

}  // namespace clferry::detail
