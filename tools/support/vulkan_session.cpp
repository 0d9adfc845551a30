#include <support/vulkan_session.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

namespace clferry::support {
namespace {

constexpr VkFlags kOpaqueFd = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;
constexpr VkExternalMemoryBufferCreateInfo kExternalBuffer = {
    VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, nullptr, kOpaqueFd};
constexpr VkExternalMemoryImageCreateInfo kExternalImage = {
    VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO, nullptr, kOpaqueFd};
constexpr VkFlags kImageUsage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;

void require(VkResult result, const char* call) {
  if (result != VK_SUCCESS)
    throw std::runtime_error(
        fmt::format("{} failed with VkResult {}", call, static_cast<int>(result)));
}

template <class Struct>
Struct zeroed(VkStructureType type) {
  Struct value = {};
  value.sType = type;
  return value;
}

/// Vulkan's idiom of one call for the count, and one for the values.
template <class Value, class List, class... Arguments>
std::vector<Value> listed(List list, Arguments... arguments) {
  std::uint32_t count = 0;
  list(arguments..., &count, nullptr);
  std::vector<Value> values(count);
  list(arguments..., &count, values.data());
  return values;
}

VkPhysicalDeviceProperties properties_of(VkPhysicalDevice device) {
  VkPhysicalDeviceProperties properties = {};
  vkGetPhysicalDeviceProperties(device, &properties);
  return properties;
}

VkFlags flags_of(const VulkanImageShape& shape) {
  return shape.is_disjoint ? VkFlags{VK_IMAGE_CREATE_DISJOINT_BIT} : 0;
}

std::vector<VkBufferImageCopy> packed_planes(const vulkan::ImageInfo& image) {
  const VkFormat format = image.create_info->format;
  const std::uint32_t width = image.create_info->extent.width;
  const std::uint32_t height = image.create_info->extent.height;
  const auto plane = [&](VkDeviceSize offset, VkFlags aspect, std::uint32_t divisor) {
    return VkBufferImageCopy{offset, 0,
                             0,      {aspect, 0, image.array_layer, 1},
                             {},     {width / divisor, height / divisor, 1}};
  };
  if (format != kVulkanNv12 && format != kVulkanP010)
    return {plane(0, VK_IMAGE_ASPECT_COLOR_BIT, 1)};
  const VkDeviceSize luma_bytes = VkDeviceSize{width} * height * (format == kVulkanP010 ? 2 : 1);
  return {plane(0, VK_IMAGE_ASPECT_PLANE_0_BIT, 1),
          plane(luma_bytes, VK_IMAGE_ASPECT_PLANE_1_BIT, 2)};
}

}  // namespace

VulkanSession::VulkanSession(std::function<void(const char*)> on_problem)
    : on_problem_(std::move(on_problem)) {
  create_instance();
  create_device();
}

VulkanSession::~VulkanSession() {
  std::for_each(destructors_.rbegin(), destructors_.rend(), [](const auto& destroy) { destroy(); });
}

void VulkanSession::create_instance() {
  const char* const layer = "VK_LAYER_KHRONOS_validation";
  const char* const extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
  is_validated_ = on_problem_ &&
                  std::ranges::any_of(
                      listed<VkLayerProperties>(vkEnumerateInstanceLayerProperties),
                      [&](const auto& each) { return std::string_view(each.layerName) == layer; });
  auto application = zeroed<VkApplicationInfo>(VK_STRUCTURE_TYPE_APPLICATION_INFO);
  application.apiVersion = VK_API_VERSION_1_2;
  const std::uint32_t count = is_validated_ ? 1 : 0;
  const VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                     nullptr,
                                     0,
                                     &application,
                                     count,
                                     &layer,
                                     count,
                                     &extension};
  if (vkCreateInstance(&info, nullptr, &handles_.instance) != VK_SUCCESS)
    throw std::runtime_error("there is no Vulkan 1.2 driver");
  handles_.get_instance_proc_addr = vkGetInstanceProcAddr;
  VkInstance instance = handles_.instance;
  destructors_.emplace_back([instance] { vkDestroyInstance(instance, nullptr); });
  if (!is_validated_) return;

  auto wanted = zeroed<VkDebugUtilsMessengerCreateInfoEXT>(
      VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT);
  wanted.messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                           VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT;
  wanted.messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT;
  wanted.pUserData = this;
  wanted.pfnUserCallback = [](auto, auto, const VkDebugUtilsMessengerCallbackDataEXT* data,
                              void* self) {
    static_cast<VulkanSession*>(self)->on_problem_(data->pMessage);
    return VK_FALSE;
  };
  VkDebugUtilsMessengerEXT messenger = VK_NULL_HANDLE;
  require(reinterpret_cast<PFN_vkCreateDebugUtilsMessengerEXT>(vkGetInstanceProcAddr(
              instance, "vkCreateDebugUtilsMessengerEXT"))(instance, &wanted, nullptr, &messenger),
          "vkCreateDebugUtilsMessengerEXT");
  destructors_.emplace_back([instance, messenger] {
    reinterpret_cast<PFN_vkDestroyDebugUtilsMessengerEXT>(vkGetInstanceProcAddr(
        instance, "vkDestroyDebugUtilsMessengerEXT"))(instance, messenger, nullptr);
  });
}

void VulkanSession::create_device() {
  const auto all = listed<VkPhysicalDevice>(vkEnumeratePhysicalDevices, handles_.instance);
  if (all.empty()) throw std::runtime_error("there is no Vulkan device");
  handles_.physical_device = *std::ranges::min_element(all, {}, [](VkPhysicalDevice each) {
    return properties_of(each).deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
  });
  const char* const extension = VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME;
  can_export_ = std::ranges::any_of(
      listed<VkExtensionProperties>(vkEnumerateDeviceExtensionProperties, handles_.physical_device,
                                    nullptr),
      [&](const auto& each) { return std::string_view(each.extensionName) == extension; });

  // Every driver's first family of queues can copy.
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue = {
      VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
  const VkPhysicalDeviceTimelineSemaphoreFeatures timeline = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES, nullptr, VK_TRUE};
  const VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                   &timeline,
                                   0,
                                   1,
                                   &queue,
                                   0,
                                   nullptr,
                                   can_export_ ? 1U : 0U,
                                   &extension,
                                   nullptr};
  require(vkCreateDevice(handles_.physical_device, &info, nullptr, &handles_.device),
          "vkCreateDevice");
  VkDevice device = handles_.device;
  destructors_.emplace_back([device] { vkDestroyDevice(device, nullptr); });
  vkGetDeviceQueue(device, 0, 0, &handles_.queue);

  const VkCommandPoolCreateInfo pool_info = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                             VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, 0};
  VkCommandPool pool = VK_NULL_HANDLE;
  require(vkCreateCommandPool(device, &pool_info, nullptr, &pool), "vkCreateCommandPool");
  destructors_.emplace_back([device, pool] { vkDestroyCommandPool(device, pool, nullptr); });
  const VkCommandBufferAllocateInfo one = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
                                           pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  require(vkAllocateCommandBuffers(device, &one, &commands_), "vkAllocateCommandBuffers");
}

std::string VulkanSession::name() const {
  return properties_of(handles_.physical_device).deviceName;
}

bool VulkanSession::supports(const VulkanImageShape& shape) const {
  VkImageFormatProperties limits = {};
  return vkGetPhysicalDeviceImageFormatProperties(handles_.physical_device, shape.format,
                                                  VK_IMAGE_TYPE_2D, shape.tiling, kImageUsage,
                                                  flags_of(shape), &limits) == VK_SUCCESS &&
         shape.layers <= limits.maxArrayLayers;
}

bool VulkanSession::exports(VulkanMemory memory) const {
  return can_export_ && memory == VulkanMemory::exportable;
}

vulkan::Memory VulkanSession::allocate(const VkMemoryRequirements& needs, VulkanMemory memory) {
  const VkFlags wanted = memory == VulkanMemory::mapped ? VK_MEMORY_PROPERTY_HOST_COHERENT_BIT |
                                                              VK_MEMORY_PROPERTY_HOST_CACHED_BIT
                                                        : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
  VkPhysicalDeviceMemoryProperties all = {};
  vkGetPhysicalDeviceMemoryProperties(handles_.physical_device, &all);
  std::uint32_t type = 0;
  while ((needs.memoryTypeBits >> type & 1) == 0 ||
         (all.memoryTypes[type].propertyFlags & wanted) != wanted) {
    if (++type == all.memoryTypeCount)
      throw std::runtime_error("Vulkan has no such type of memory");
  }
  const VkExportMemoryAllocateInfo exported = {VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO,
                                               nullptr, kOpaqueFd};
  const VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                     exports(memory) ? &exported : nullptr, needs.size, type};
  VkDevice device = handles_.device;
  vulkan::Memory made = {.allocation_bytes = needs.size};
  require(vkAllocateMemory(device, &info, nullptr, &made.memory), "vkAllocateMemory");
  destructors_.emplace_back([device, made] { vkFreeMemory(device, made.memory, nullptr); });
  if (memory == VulkanMemory::mapped)
    require(vkMapMemory(device, made.memory, 0, VK_WHOLE_SIZE, 0, &made.mapped), "vkMapMemory");
  return made;
}

vulkan::BufferInfo VulkanSession::create_buffer(std::size_t bytes, VulkanMemory memory) {
  auto& info =
      buffer_infos_.emplace_back(zeroed<VkBufferCreateInfo>(VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO));
  info.pNext = exports(memory) ? &kExternalBuffer : nullptr;
  info.size = bytes;
  info.usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
  VkDevice device = handles_.device;
  vulkan::BufferInfo made = {.create_info = &info};
  require(vkCreateBuffer(device, &info, nullptr, &made.buffer), "vkCreateBuffer");
  destructors_.emplace_back([device, made] { vkDestroyBuffer(device, made.buffer, nullptr); });
  VkMemoryRequirements needs = {};
  vkGetBufferMemoryRequirements(device, made.buffer, &needs);
  made.memory = allocate(needs, memory);
  require(vkBindBufferMemory(device, made.buffer, made.memory.memory, 0), "vkBindBufferMemory");
  return made;
}

vulkan::ImageInfo VulkanSession::create_image(const VulkanImageShape& shape, VulkanMemory memory) {
  const VkImageCreateInfo& info =
      image_infos_.emplace_back(VkImageCreateInfo{VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                                  exports(memory) ? &kExternalImage : nullptr,
                                                  flags_of(shape),
                                                  VK_IMAGE_TYPE_2D,
                                                  shape.format,
                                                  {shape.width_pixels, shape.height_pixels, 1},
                                                  1,
                                                  shape.layers,
                                                  VK_SAMPLE_COUNT_1_BIT,
                                                  shape.tiling,
                                                  kImageUsage,
                                                  VK_SHARING_MODE_EXCLUSIVE,
                                                  0,
                                                  nullptr,
                                                  VK_IMAGE_LAYOUT_UNDEFINED});
  VkDevice device = handles_.device;
  vulkan::ImageInfo made = {.create_info = &info};
  require(vkCreateImage(device, &info, nullptr, &made.image), "vkCreateImage");
  destructors_.emplace_back([device, made] { vkDestroyImage(device, made.image, nullptr); });

  std::array<VkBindImagePlaneMemoryInfo, 2> planes = {};
  std::vector<VkBindImageMemoryInfo> bindings;
  for (std::size_t index = 0; index < (shape.is_disjoint ? 2U : 1U); ++index) {
    const auto aspect = index == 0 ? VK_IMAGE_ASPECT_PLANE_0_BIT : VK_IMAGE_ASPECT_PLANE_1_BIT;
    const VkImagePlaneMemoryRequirementsInfo plane = {
        VK_STRUCTURE_TYPE_IMAGE_PLANE_MEMORY_REQUIREMENTS_INFO, nullptr, aspect};
    const VkImageMemoryRequirementsInfo2 asked = {
        VK_STRUCTURE_TYPE_IMAGE_MEMORY_REQUIREMENTS_INFO_2, shape.is_disjoint ? &plane : nullptr,
        made.image};
    auto needs = zeroed<VkMemoryRequirements2>(VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2);
    vkGetImageMemoryRequirements2(device, &asked, &needs);
    made.memory[index] = allocate(needs.memoryRequirements, memory);
    planes[index] = {VK_STRUCTURE_TYPE_BIND_IMAGE_PLANE_MEMORY_INFO, nullptr, aspect};
    bindings.push_back({VK_STRUCTURE_TYPE_BIND_IMAGE_MEMORY_INFO,
                        shape.is_disjoint ? &planes[index] : nullptr, made.image,
                        made.memory[index].memory, 0});
  }
  require(vkBindImageMemory2(device, static_cast<std::uint32_t>(bindings.size()), bindings.data()),
          "vkBindImageMemory2");

  run([&](VkCommandBuffer commands) {
    const VkImageMemoryBarrier barrier = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                          nullptr,
                                          0,
                                          0,
                                          VK_IMAGE_LAYOUT_UNDEFINED,
                                          made.layout,
                                          VK_QUEUE_FAMILY_IGNORED,
                                          VK_QUEUE_FAMILY_IGNORED,
                                          made.image,
                                          {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, shape.layers}};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 0, nullptr, 1,
                         &barrier);
  });
  return made;
}

VkSemaphore VulkanSession::create_timeline() {
  const VkSemaphoreTypeCreateInfo type = {VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr,
                                          VK_SEMAPHORE_TYPE_TIMELINE, 0};
  const VkSemaphoreCreateInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type, 0};
  VkDevice device = handles_.device;
  VkSemaphore made = VK_NULL_HANDLE;
  require(vkCreateSemaphore(device, &info, nullptr, &made), "vkCreateSemaphore");
  destructors_.emplace_back([device, made] { vkDestroySemaphore(device, made, nullptr); });
  return made;
}

void VulkanSession::run(const std::function<void(VkCommandBuffer)>& record) {
  const auto begin = zeroed<VkCommandBufferBeginInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO);
  require(vkBeginCommandBuffer(commands_, &begin), "vkBeginCommandBuffer");
  record(commands_);
  const VkMemoryBarrier all = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                               VK_ACCESS_MEMORY_WRITE_BIT,
                               VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
  vkCmdPipelineBarrier(commands_, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &all,
                       0, nullptr, 0, nullptr);
  require(vkEndCommandBuffer(commands_), "vkEndCommandBuffer");
  auto batch = zeroed<VkSubmitInfo>(VK_STRUCTURE_TYPE_SUBMIT_INFO);
  batch.commandBufferCount = 1;
  batch.pCommandBuffers = &commands_;
  require(vkQueueSubmit(handles_.queue, 1, &batch, VK_NULL_HANDLE), "vkQueueSubmit");
  require(vkQueueWaitIdle(handles_.queue), "vkQueueWaitIdle");
}

void VulkanSession::copy(const vulkan::BufferInfo& destination, const vulkan::BufferInfo& source) {
  const VkBufferCopy all = {0, 0, source.create_info->size};
  run([&](VkCommandBuffer commands) {
    vkCmdCopyBuffer(commands, source.buffer, destination.buffer, 1, &all);
  });
}

void VulkanSession::copy(const vulkan::ImageInfo& destination, const vulkan::BufferInfo& source) {
  run([&](VkCommandBuffer commands) {
    for (const VkBufferImageCopy& plane : packed_planes(destination))
      vkCmdCopyBufferToImage(commands, source.buffer, destination.image, destination.layout, 1,
                             &plane);
  });
}

void VulkanSession::copy(const vulkan::BufferInfo& destination, const vulkan::ImageInfo& source) {
  run([&](VkCommandBuffer commands) {
    for (const VkBufferImageCopy& plane : packed_planes(source))
      vkCmdCopyImageToBuffer(commands, source.image, source.layout, destination.buffer, 1, &plane);
  });
}

}  // namespace clferry::support
