#include "api/sharing/vulkan_resource.hpp"

#include <tuple>

namespace clferry::detail {
namespace {

/// The first of the `allowed` types that has the flags of the earliest possible wish.
std::uint32_t memory_type_for(const Vulkan& vk, std::uint32_t allowed,
                              std::initializer_list<VkMemoryPropertyFlags> wishes) {
  VkPhysicalDeviceMemoryProperties all = {};
  vk.vkGetPhysicalDeviceMemoryProperties(vk.physical_device, &all);
  for (const VkMemoryPropertyFlags wish : wishes) {
    for (std::uint32_t type = 0; type < all.memoryTypeCount; ++type) {
      if ((allowed >> type & 1) != 0 && (all.memoryTypes[type].propertyFlags & wish) == wish)
        return type;
    }
  }
  throw Error(ErrorCode::driver, "Vulkan has no type of memory for the copy of the resource");
}

}  // namespace

VkImageAspectFlags aspect_of(std::size_t plane, std::size_t plane_count) {
  if (plane_count == 1) return VK_IMAGE_ASPECT_COLOR_BIT;
  return VkImageAspectFlags{VK_IMAGE_ASPECT_PLANE_0_BIT} << plane;
}

VulkanResource::VulkanResource(const Vulkan& vk, const VulkanObject& object)
    : vk_(vk), object_(object) {}

VulkanResource::~VulkanResource() {
  if (submitted_ > 0) {
    const VkSemaphoreWaitInfo wait = {
        VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, nullptr, 0, 1, &by_queue_, &submitted_};
    // It fails only if the device is lost, and then the work is over too.
    std::ignore = vk_.vkWaitSemaphores(vk_.device, &wait, UINT64_MAX);
  }
  vk_.vkDestroyCommandPool(vk_.device, pool_, nullptr);
  vk_.vkDestroySemaphore(vk_.device, by_queue_, nullptr);
  vk_.vkDestroySemaphore(vk_.device, by_host_, nullptr);
  vk_.vkDestroyBuffer(vk_.device, copy_, nullptr);
  vk_.vkFreeMemory(vk_.device, copy_memory_, nullptr);
}

void VulkanResource::create_objects() {
  const VkSemaphoreTypeCreateInfo timeline = {VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr,
                                              VK_SEMAPHORE_TYPE_TIMELINE, 0};
  const VkSemaphoreCreateInfo semaphore = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &timeline, 0};
  for (VkSemaphore* const each : {&by_queue_, &by_host_}) {
    check_vulkan(vk_.vkCreateSemaphore(vk_.device, &semaphore, nullptr, each),
                 "creating a timeline semaphore");
  }
  const VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0,
                                        vk_.queue_family};
  check_vulkan(vk_.vkCreateCommandPool(vk_.device, &pool, nullptr, &pool_),
               "creating a command pool");
  const VkCommandBufferAllocateInfo buffers = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                               nullptr, pool_, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 2};
  check_vulkan(vk_.vkAllocateCommandBuffers(vk_.device, &buffers, commands_.data()),
               "allocating command buffers");
}

vulkan::Memory VulkanResource::create_copy(VulkanReach reach, std::size_t bytes) {
  const bool exports = reach == VulkanReach::exported;
  const VkExternalMemoryBufferCreateInfo external = {
      VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, nullptr,
      static_cast<VkFlags>(Vulkan::kHandleType)};
  auto buffer = vulkan_struct<VkBufferCreateInfo>(VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                                  exports ? &external : nullptr);
  buffer.size = bytes;
  buffer.usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
  check_vulkan(vk_.vkCreateBuffer(vk_.device, &buffer, nullptr, &copy_), "creating a buffer");

  VkMemoryRequirements needs = {};
  vk_.vkGetBufferMemoryRequirements(vk_.device, copy_, &needs);
  constexpr VkMemoryPropertyFlags kMappable =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  // The CPU reads uncached memory many times more slowly.
  const std::uint32_t type =
      exports ? memory_type_for(vk_, needs.memoryTypeBits, {VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT})
              : memory_type_for(vk_, needs.memoryTypeBits,
                                {kMappable | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, kMappable});
  const VkExportMemoryAllocateInfo exported = {VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO,
                                               nullptr, static_cast<VkFlags>(Vulkan::kHandleType)};
  const VkMemoryAllocateInfo allocation = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                           exports ? &exported : nullptr, needs.size, type};
  check_vulkan(vk_.vkAllocateMemory(vk_.device, &allocation, nullptr, &copy_memory_),
               "allocating the copy of the resource");
  check_vulkan(vk_.vkBindBufferMemory(vk_.device, copy_, copy_memory_, 0), "binding a buffer");
  vulkan::Memory memory = {copy_memory_, needs.size};
  if (!exports) {
    check_vulkan(vk_.vkMapMemory(vk_.device, copy_memory_, 0, VK_WHOLE_SIZE, 0, &memory.mapped),
                 "mapping the copy of the resource");
  }
  return memory;
}

VulkanResource::Use VulkanResource::program_use() const {
  return {VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
          VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT, object_.layout};
}

VulkanResource::Use VulkanResource::opencl_use(VulkanReach reach) {
  if (reach == VulkanReach::exported)
    return {VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, VK_IMAGE_LAYOUT_GENERAL, /*is_external=*/true};
  return {VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT};
}

void VulkanResource::barrier(VkCommandBuffer commands, const VulkanObject& object, Use from,
                             Use to) const {
  const bool changes_family = (from.is_external || to.is_external) && !object.is_concurrent;
  const std::uint32_t own = changes_family ? vk_.queue_family : VK_QUEUE_FAMILY_IGNORED;
  const std::uint32_t from_family = from.is_external ? VK_QUEUE_FAMILY_EXTERNAL : own;
  const std::uint32_t to_family = to.is_external ? VK_QUEUE_FAMILY_EXTERNAL : own;
  // Without the host's stage, the barrier would not follow the wait for the host's semaphore.
  const VkPipelineStageFlags from_stage = from.stage | VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  const VkBufferMemoryBarrier buffer = {VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER,
                                        nullptr,
                                        from.access,
                                        to.access,
                                        from_family,
                                        to_family,
                                        object.buffer,
                                        0,
                                        VK_WHOLE_SIZE};
  const VkImageMemoryBarrier image = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                      nullptr,
                                      from.access,
                                      to.access,
                                      from.layout,
                                      to.layout,
                                      from_family,
                                      to_family,
                                      object.image,
                                      {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, object.array_layer, 1}};
  const std::uint32_t images = object.image != VK_NULL_HANDLE ? 1 : 0;
  vk_.vkCmdPipelineBarrier(commands, from_stage, to.stage, 0, 0, nullptr, 1 - images, &buffer,
                           images, &image);
}

void VulkanResource::copy(VkCommandBuffer commands, const ResourceShape& shape,
                          bool from_object) const {
  const FrameLayout layout = copy_layout_of(shape);
  if (object_.image == VK_NULL_HANDLE) {
    const VkBufferCopy all = {0, 0, layout.bytes};
    return vk_.vkCmdCopyBuffer(commands, from_object ? object_.buffer : copy_,
                               from_object ? copy_ : object_.buffer, 1, &all);
  }
  const std::vector<ResourcePlane> planes = planes_of(shape);
  for (std::size_t index = 0; index < planes.size(); ++index) {
    const ImageShape& size = planes[index].image;
    VkBufferImageCopy region = {};
    region.bufferOffset = layout.planes[index].offset;
    region.bufferRowLength =
        static_cast<std::uint32_t>(layout.planes[index].row_pitch / planes[index].pixel_bytes);
    region.imageSubresource = {aspect_of(index, planes.size()), 0, object_.array_layer, 1};
    region.imageExtent = {static_cast<std::uint32_t>(size.width_pixels),
                          static_cast<std::uint32_t>(size.height_pixels), 1};
    if (from_object) {
      vk_.vkCmdCopyImageToBuffer(commands, object_.image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                                 copy_, 1, &region);
    } else {
      vk_.vkCmdCopyBufferToImage(commands, copy_, object_.image,
                                 VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 1, &region);
    }
  }
}

template <class Record>
void VulkanResource::record(const Record& record_handover) {
  create_objects();
  const VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                          VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT, nullptr};
  for (const bool acquires : {false, true}) {
    VkCommandBuffer commands = commands_[acquires ? 1 : 0];
    check_vulkan(vk_.vkBeginCommandBuffer(commands, &begin), "recording a command buffer");
    record_handover(commands, acquires);
    check_vulkan(vk_.vkEndCommandBuffer(commands), "recording a command buffer");
  }
}

void VulkanResource::share_in_place(VulkanReach reach, std::vector<HostPlane> mapped) {
  mapped_ = std::move(mapped);
  record([&](VkCommandBuffer commands, bool acquires) {
    const Use program = program_use();
    const Use opencl = opencl_use(reach);
    barrier(commands, object_, acquires ? program : opencl, acquires ? opencl : program);
  });
}

vulkan::Memory VulkanResource::share_copy(VulkanReach reach, const ResourceShape& shape,
                                          SharedAccess access) {
  const FrameLayout layout = copy_layout_of(shape);
  const vulkan::Memory memory = create_copy(reach, layout.bytes);
  if (memory.mapped != nullptr) mapped_ = host_planes_at(memory.mapped, layout.planes);
  record([&](VkCommandBuffer commands, bool acquires) {
    const Use transfer = {
        VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT,
        acquires ? VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL : VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL};
    if (!acquires) barrier(commands, {.buffer = copy_}, opencl_use(reach), transfer);
    if (Handover{acquires ? 1U : 2U, access}.carries_contents()) {
      if (acquires) barrier(commands, {.buffer = copy_}, transfer, transfer);
      barrier(commands, object_, program_use(), transfer);
      copy(commands, shape, /*from_object=*/acquires);
      barrier(commands, object_, transfer, program_use());
    }
    if (acquires) barrier(commands, {.buffer = copy_}, transfer, opencl_use(reach));
  });
  return memory;
}

std::uint64_t VulkanResource::native() const noexcept {
  return object_.image != VK_NULL_HANDLE ? handle_to_integer(object_.image)
                                         : handle_to_integer(object_.buffer);
}

void VulkanResource::submit(Handover handover, const SyncPoint& sync) {
  const auto callers = integer_to_handle<VkSemaphore>(sync.object);
  const std::uint32_t extra = sync.object != 0 ? 1 : 0;
  const bool acquires = handover.is_acquire();
  const std::array signals = {by_queue_, callers};
  const std::array signal_values = {handover.number, sync.value};
  const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  const std::uint32_t wait_count = acquires ? extra : 1;
  const std::uint32_t signal_count = acquires ? 1 : 1 + extra;
  const VkTimelineSemaphoreSubmitInfo values = {
      VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO, nullptr,      wait_count,
      acquires ? &sync.value : &handover.number,        signal_count, signal_values.data()};
  const VkSubmitInfo batch = {VK_STRUCTURE_TYPE_SUBMIT_INFO,   &values,      wait_count,
                              acquires ? &callers : &by_host_, &stage,       1,
                              &commands_[acquires ? 1 : 0],    signal_count, signals.data()};
  check_vulkan(vk_.vkQueueSubmit(vk_.queue, 1, &batch, VK_NULL_HANDLE),
               "submitting to the Vulkan queue");
  submitted_ = handover.number;
}

std::vector<HostSurface> VulkanResource::host_planes() const { return surfaces_of(mapped_); }

std::uint64_t VulkanResource::signalled_by_queue() const {
  std::uint64_t value = 0;
  check_vulkan(vk_.vkGetSemaphoreCounterValue(vk_.device, by_queue_, &value),
               "polling a Vulkan semaphore");
  return value;
}

void VulkanResource::signal_from_host(std::uint64_t number) {
  const VkSemaphoreSignalInfo signal = {VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, nullptr, by_host_,
                                        number};
  check_vulkan(vk_.vkSignalSemaphore(vk_.device, &signal), "signalling a Vulkan semaphore");
}

}  // namespace clferry::detail
