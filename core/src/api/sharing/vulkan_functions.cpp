#include "api/sharing/vulkan_functions.hpp"

#include <algorithm>

namespace clferry::detail {
namespace {

template <class Function>
void load_function(Function& function, PFN_vkVoidFunction address, std::string_view name) {
  if (address == nullptr) reject("Vulkan has no {}; create the instance for Vulkan 1.2", name);
  function = reinterpret_cast<Function>(address);
}

}  // namespace

Vulkan::Vulkan(const vulkan::Device& handles) : vulkan::Device(handles) {
  for (const auto& [is_set, name] :
       {std::pair{get_instance_proc_addr != nullptr, "get_instance_proc_addr"},
        {instance != nullptr, "instance"},
        {physical_device != nullptr, "physical_device"},
        {device != nullptr, "device"},
        {queue != nullptr, "queue"}}) {
    if (!is_set) reject("the Vulkan device's `{}` is null", name);
  }
#define CLFERRY_LOAD(name) load_function(name, get_instance_proc_addr(instance, #name), #name);
  CLFERRY_VULKAN_INSTANCE_FUNCTIONS(CLFERRY_LOAD)
#undef CLFERRY_LOAD
#define CLFERRY_LOAD(name) load_function(name, vkGetDeviceProcAddr(device, #name), #name);
  CLFERRY_VULKAN_DEVICE_FUNCTIONS(CLFERRY_LOAD)
#undef CLFERRY_LOAD
  export_ = vkGetDeviceProcAddr(device, kExportFunction);
}

Adapter Vulkan::adapter() const {
  auto ids =
      vulkan_struct<VkPhysicalDeviceIDProperties>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES);
  auto all = vulkan_struct<VkPhysicalDeviceProperties2>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &ids);
  vkGetPhysicalDeviceProperties2(physical_device, &all);
  Adapter found{.uuid = std::to_array(ids.deviceUUID), .vendor_id = all.properties.vendorID};
  if (ids.deviceLUIDValid != VK_FALSE) found.luid = std::to_array(ids.deviceLUID);
  return found;
}

void check_vulkan(VkResult result, std::string_view what) {
  if (result == VK_SUCCESS) return;
  if (result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY)
    throw Error(ErrorCode::out_of_memory, fmt::format("{} failed: Vulkan is out of memory", what));
  throw Error(ErrorCode::driver,
              result == VK_ERROR_DEVICE_LOST
                  ? fmt::format("{} failed: the Vulkan device is lost", what)
                  : fmt::format("{} failed with VkResult {}", what, static_cast<int>(result)));
}

}  // namespace clferry::detail
