// The C interface to sharing with Vulkan.

#include <clferry/vulkan.hpp>

#include "api/c/sharing.hpp"

namespace clferry::c {
namespace {

using detail::integer_to_handle;

vulkan::Device vulkan_device_of(const clferry_vulkan_device* device) {
  const clferry_vulkan_device given = read_struct(device, "device");
  return {reinterpret_cast<PFN_vkGetInstanceProcAddr>(given.get_instance_proc_addr),
          static_cast<VkInstance>(given.instance),
          static_cast<VkPhysicalDevice>(given.physical_device),
          static_cast<VkDevice>(given.device),
          static_cast<VkQueue>(given.queue),
          static_cast<std::uint32_t>(given.queue_family)};
}

SharedResource share_vulkan(const Engine& engine, const vulkan::Device& device,
                            const clferry_vulkan_resource& given, const SharingOptions& options) {
  if ((given.buffer == 0) == (given.image == 0)) reject("`resource` must set a buffer or an image");
  std::array<vulkan::Memory, 3> memory = {};
  if (given.memory_count > memory.size())
    reject("`memory_count` is {}, but no image has more than 3 planes", given.memory_count);
  std::ranges::transform(read_structs(given.memory, given.memory_count, "memory"), memory.begin(),
                         [](const clferry_vulkan_memory& each) {
                           return vulkan::Memory{integer_to_handle<VkDeviceMemory>(each.memory),
                                                 each.allocation_bytes, each.offset_bytes,
                                                 each.mapped};
                         });
  if (given.buffer != 0) {
    const vulkan::BufferInfo buffer = {integer_to_handle<VkBuffer>(given.buffer),
                                       static_cast<const VkBufferCreateInfo*>(given.create_info),
                                       memory.front()};
    return vulkan::share(engine, device, buffer, options);
  }
  const vulkan::ImageInfo image = {integer_to_handle<VkImage>(given.image),
                                   static_cast<const VkImageCreateInfo*>(given.create_info), memory,
                                   static_cast<VkImageLayout>(given.layout), given.array_layer};
  return vulkan::share(engine, device, image, options);
}

}  // namespace
}  // namespace clferry::c

using namespace clferry::c;

clferry_status CLFERRY_CALL clferry_vulkan_open_engine(const clferry_vulkan_device* device,
                                                       const clferry_options* options,
                                                       clferry_engine** engine) {
  return create(__func__, engine, [&] {
    return clferry::vulkan::open_engine(vulkan_device_of(device), options_of(options));
  });
}

clferry_status CLFERRY_CALL clferry_vulkan_share(const clferry_engine* engine,
                                                 const clferry_vulkan_device* device,
                                                 const clferry_vulkan_resource* resource,
                                                 const clferry_sharing_options* options,
                                                 clferry_shared_resource** shared) {
  return create(__func__, shared, [&] {
    return share_vulkan(engine_of(engine), vulkan_device_of(device),
                        read_struct(resource, "resource"), sharing_options_of(options));
  });
}
