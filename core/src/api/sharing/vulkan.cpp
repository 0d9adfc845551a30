// Checks a Vulkan resource, and chooses the way to share it.

#include <clferry/vulkan.hpp>

#include "api/sharing/shared_resource.hpp"
#include "api/sharing/vulkan_resource.hpp"

#include <algorithm>

namespace clferry {
namespace detail {
namespace {

struct VulkanFormat {
  VkFormat vulkan;
  cl_image_format opencl;
};

// clang-format off
#define CLFERRY_FORMATS(order, bits8, bits16, bits32)         \
  {VK_FORMAT_##bits8##_UNORM, {order, CL_UNORM_INT8}},        \
  {VK_FORMAT_##bits8##_SRGB, {order, CL_UNORM_INT8}},         \
  {VK_FORMAT_##bits8##_SNORM, {order, CL_SNORM_INT8}},        \
  {VK_FORMAT_##bits8##_UINT, {order, CL_UNSIGNED_INT8}},      \
  {VK_FORMAT_##bits8##_SINT, {order, CL_SIGNED_INT8}},        \
  {VK_FORMAT_##bits16##_UNORM, {order, CL_UNORM_INT16}},      \
  {VK_FORMAT_##bits16##_SNORM, {order, CL_SNORM_INT16}},      \
  {VK_FORMAT_##bits16##_UINT, {order, CL_UNSIGNED_INT16}},    \
  {VK_FORMAT_##bits16##_SINT, {order, CL_SIGNED_INT16}},      \
  {VK_FORMAT_##bits16##_SFLOAT, {order, CL_HALF_FLOAT}},      \
  {VK_FORMAT_##bits32##_UINT, {order, CL_UNSIGNED_INT32}},    \
  {VK_FORMAT_##bits32##_SINT, {order, CL_SIGNED_INT32}},      \
  {VK_FORMAT_##bits32##_SFLOAT, {order, CL_FLOAT}}
// clang-format on

constexpr VulkanFormat kVulkanFormats[] = {
    CLFERRY_FORMATS(CL_R, R8, R16, R32),
    CLFERRY_FORMATS(CL_RG, R8G8, R16G16, R32G32),
    CLFERRY_FORMATS(CL_RGBA, R8G8B8A8, R16G16B16A16, R32G32B32A32),
    {VK_FORMAT_B8G8R8A8_UNORM, {CL_BGRA, CL_UNORM_INT8}},
    {VK_FORMAT_B8G8R8A8_SRGB, {CL_BGRA, CL_UNORM_INT8}}};

#undef CLFERRY_FORMATS

ResourceShape shape_of(const VkImageCreateInfo& image) {
  const auto [width, height, depth] = image.extent;
  if (image.format == VK_FORMAT_G8_B8R8_2PLANE_420_UNORM)
    return FrameShape{PixelFormat::nv12, width, height};
  if (image.format == VK_FORMAT_G10X6_B10X6R10X6_2PLANE_420_UNORM_3PACK16)
    return FrameShape{PixelFormat::p010, width, height};
  const auto* const found = std::ranges::find(kVulkanFormats, image.format, &VulkanFormat::vulkan);
  if (found == std::end(kVulkanFormats)) {
    reject(
        "VkFormat {} is not supported; use NV12, P010, or 1, 2 or 4 channels of 8, 16 or 32 bits",
        static_cast<int>(image.format));
  }
  return ImageShape{found->opencl, width, height};
}

/// The handle types in the chain of a buffer's or an image's create info.
VkExternalMemoryHandleTypeFlags handle_types_in(const void* chain) {
  for (const auto* next = static_cast<const VkBaseInStructure*>(chain); next; next = next->pNext) {
    if (next->sType == VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO)
      return reinterpret_cast<const VkExternalMemoryBufferCreateInfo*>(next)->handleTypes;
    if (next->sType == VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO)
      return reinterpret_cast<const VkExternalMemoryImageCreateInfo*>(next)->handleTypes;
  }
  return 0;
}

/// One allocation behind a resource, and the planes in it if they are linear.
struct VulkanBinding {
  vulkan::Memory memory;
  std::vector<PlanePlace> linear_planes = {};
};

/// What decides the way, for a buffer or an image alike.
struct VulkanFacts {
  VulkanObject object;
  std::vector<VulkanBinding> bindings = {};
  VkFlags usage = 0;  ///< Buffers and images have the same bits for copies.
  bool is_exportable = false;
  /// Why a tiled image's memory cannot be taken for plain 2D images.
  Obstacle tiling_obstacle = {};

  [[nodiscard]] bool is_linear() const { return !bindings.front().linear_planes.empty(); }
};

void require_in_memory(const VulkanBinding& binding) {
  const vulkan::Memory& memory = binding.memory;
  if (memory.memory == VK_NULL_HANDLE && memory.mapped == nullptr) return;
  for (const PlanePlace& place : binding.linear_planes) {
    if (place.offset > memory.allocation_bytes ||
        place.bytes > memory.allocation_bytes - place.offset) {
      reject("the resource spans {} bytes from offset {}, but `allocation_bytes` is {}",
             place.bytes, place.offset, memory.allocation_bytes);
    }
  }
}

VulkanFacts facts_of(const vulkan::BufferInfo& info) {
  const VkBufferCreateInfo& made = *info.create_info;
  const auto bytes = static_cast<std::size_t>(made.size);
  return {{.buffer = info.buffer, .is_concurrent = made.sharingMode == VK_SHARING_MODE_CONCURRENT},
          {{info.memory, {{static_cast<std::size_t>(info.memory.offset_bytes), bytes, bytes}}}},
          made.usage,
          (handle_types_in(made.pNext) & Vulkan::kHandleType) != 0};
}

Obstacle tiling_obstacle_of(const VkImageCreateInfo& made, std::span<const VulkanBinding> bindings,
                            std::size_t plane_count) {
  if (made.tiling != VK_IMAGE_TILING_OPTIMAL) return {"the image has a DRM format modifier"};
  if (made.arrayLayers > 1 || made.mipLevels > 1)
    return {"OpenCL cannot import one layer or one mip level of a tiled image"};
  if (bindings.size() < plane_count)
    return {"the image is tiled, and was created without VK_IMAGE_CREATE_DISJOINT_BIT"};
  if (std::ranges::any_of(bindings, [](const auto& each) { return each.memory.offset_bytes != 0; }))
    return {"the image is tiled, and does not start where its memory starts"};
  return {};
}

VulkanFacts facts_of(const Vulkan& vk, const vulkan::ImageInfo& info, std::size_t plane_count) {
  const VkImageCreateInfo& made = *info.create_info;
  VulkanFacts facts{{.image = info.image,
                     .layout = info.layout,
                     .array_layer = info.array_layer,
                     .is_concurrent = made.sharingMode == VK_SHARING_MODE_CONCURRENT},
                    {},
                    made.usage,
                    (handle_types_in(made.pNext) & Vulkan::kHandleType) != 0};
  for (std::size_t plane = 0; plane < plane_count; ++plane) {
    if (plane == 0 || (made.flags & VK_IMAGE_CREATE_DISJOINT_BIT) != 0)
      facts.bindings.push_back({info.memory[plane]});
    if (made.tiling != VK_IMAGE_TILING_LINEAR) continue;
    const VkImageSubresource part = {aspect_of(plane, plane_count), 0, info.array_layer};
    VkSubresourceLayout layout = {};
    vk.vkGetImageSubresourceLayout(vk.device, info.image, &part, &layout);
    VulkanBinding& binding = facts.bindings.back();
    binding.linear_planes.push_back(
        {static_cast<std::size_t>(binding.memory.offset_bytes + layout.offset),
         static_cast<std::size_t>(layout.rowPitch), static_cast<std::size_t>(layout.size)});
  }
  if (!facts.is_linear())
    facts.tiling_obstacle = tiling_obstacle_of(made, facts.bindings, plane_count);
  return facts;
}

/// Tries the ways in the order of their cost.
class VulkanWays {
 public:
  VulkanWays(const ShareRequest& request, const Vulkan& vk, VulkanFacts facts)
      : request_(request), vk_(vk), facts_(std::move(facts)) {}

  SharedResource share() {
    std::ranges::for_each(facts_.bindings, require_in_memory);
    const Obstacle between_devices = device_obstacle();
    obstacle_ = between_devices ? between_devices : export_obstacle();
    if (!obstacle_) {
      if (auto import = request_.try_import([&] { return import_of(facts_.bindings); }, obstacle_))
        return in_place(VulkanReach::exported, std::move(import), kImported);
    }
    if (const std::vector<HostPlane> mapped = mapped_planes(); !mapped.empty()) {
      if (auto import = import_host_memory(request_.engine, mapped)) {
        return in_place(VulkanReach::mapped, std::move(import),
                        {Path::zero_copy, "the device uses the mapped memory in place"});
      }
      if (!missing_usage().empty())
        return in_place(VulkanReach::mapped, nullptr, {Path::staged, obstacle_.reason});
    }
    request_.allow_copy(obstacle_);
    if (!missing_usage().empty()) {
      reject("the resource must be copied, since {}, but its usage flags lack {}", obstacle_.reason,
             missing_usage());
    }
    std::optional<SharedResource> on_device = between_devices ? std::nullopt : copied_on_device();
    return on_device ? *on_device : staged();
  }

 private:
  [[nodiscard]] ExternalMemory external() const {
    return {request_.engine, Vulkan::kOpenClHandleType};
  }

  [[nodiscard]] Obstacle device_obstacle() const {
    if (!external().is_available()) {
      return {request_.engine.info().route.path == Path::zero_copy
                  ? "the OpenCL driver imports no Vulkan memory, and the resource is not linear, "
                    "mapped and aligned"
                  : "the OpenCL driver imports no Vulkan memory (cl_khr_external_memory)"};
    }
    if (match_of(request_.engine.device(), vk_.adapter()) != AdapterMatch::same)
      return {"the engine is on another device than Vulkan; use vulkan::open_engine"};
    if (!vk_.can_export())
      return {"the Vulkan device was created without VK_KHR_external_memory_fd or _win32"};
    return {};
  }

  [[nodiscard]] Obstacle export_obstacle() const {
    if (!facts_.is_exportable)
      return {"the resource was created without the opaque external memory handle type"};
    for (const VulkanBinding& binding : facts_.bindings) {
      if (binding.memory.memory == VK_NULL_HANDLE) return {"the resource's memory was not given"};
    }
    if (facts_.object.image != VK_NULL_HANDLE &&
        Access::core(request_.engine)->device.quirks.garbles_imported_images) {
      return {"this driver garbles the images that it imports"};
    }
    if (facts_.is_linear() || facts_.tiling_obstacle) return facts_.tiling_obstacle;
    if (!external().imports_tiled_images()) return {"the OpenCL driver imports no tiled images"};
    return {};
  }

  [[nodiscard]] std::string_view missing_usage() const {
    const SharedAccess access = request_.options.access;
    if (access != SharedAccess::overwrite && (facts_.usage & VK_IMAGE_USAGE_TRANSFER_SRC_BIT) == 0)
      return "TRANSFER_SRC";
    if (access != SharedAccess::read && (facts_.usage & VK_IMAGE_USAGE_TRANSFER_DST_BIT) == 0)
      return "TRANSFER_DST";
    return {};
  }

  /// Empty unless the host reaches all of them.
  [[nodiscard]] std::vector<HostPlane> mapped_planes() const {
    std::vector<HostPlane> all;
    for (const VulkanBinding& binding : facts_.bindings) {
      if (binding.memory.mapped == nullptr) return {};
      std::ranges::copy(host_planes_at(binding.memory.mapped, binding.linear_planes),
                        std::back_inserter(all));
    }
    return all;
  }

  [[nodiscard]] std::unique_ptr<Import> import_of(std::span<const VulkanBinding> bindings) const {
    ExternalMemory memory = external();
    for (std::size_t index = 0; index < bindings.size(); ++index) {
      const auto& [allocation, linear_planes] = bindings[index];
      const std::intptr_t handle = vk_.export_handle(allocation.memory);
      if (linear_planes.empty()) {
        memory.add_tiled(handle, planes_of(request_.shape)[index].image);
      } else {
        memory.add_linear(handle, static_cast<std::size_t>(allocation.allocation_bytes),
                          linear_planes);
      }
    }
    return memory.take();
  }

  SharedResource in_place(VulkanReach reach, std::unique_ptr<Import> import, Route route) const {
    auto resource = std::make_unique<VulkanResource>(vk_, facts_.object);
    resource->share_in_place(reach, mapped_planes());
    return request_.finish(std::move(resource), std::move(import), route);
  }

  std::optional<SharedResource> copied_on_device() {
    auto resource = std::make_unique<VulkanResource>(vk_, facts_.object);
    const VulkanBinding copy = {
        resource->share_copy(VulkanReach::exported, request_.shape, request_.options.access),
        copy_layout_of(request_.shape).planes};
    auto import = request_.try_import([&] { return import_of({&copy, 1}); }, obstacle_);
    if (!import) return std::nullopt;
    return request_.finish(std::move(resource), std::move(import),
                           {Path::on_device, obstacle_.reason});
  }

  [[nodiscard]] SharedResource staged() const {
    auto resource = std::make_unique<VulkanResource>(vk_, facts_.object);
    void* const copy =
        resource->share_copy(VulkanReach::mapped, request_.shape, request_.options.access).mapped;
    auto import = import_host_memory(request_.engine,
                                     host_planes_at(copy, copy_layout_of(request_.shape).planes));
    return request_.finish(std::move(resource), std::move(import),
                           {Path::staged, obstacle_.reason});
  }

  const ShareRequest& request_;
  const Vulkan& vk_;
  const VulkanFacts facts_;
  /// Why the resource's own memory is not imported.
  Obstacle obstacle_;
};

void require_shareable(const vulkan::ImageInfo& info) {
  if (info.image == VK_NULL_HANDLE || info.create_info == nullptr)
    reject("the image or its create info is null");
  const VkImageCreateInfo& made = *info.create_info;
  if (made.imageType != VK_IMAGE_TYPE_2D) reject("the image is not two-dimensional");
  if (made.samples != VK_SAMPLE_COUNT_1_BIT) reject("the image is multisampled; resolve it first");
  if (info.array_layer >= made.arrayLayers)
    reject("there is no layer {} in an image of {} layers", info.array_layer, made.arrayLayers);
  if (info.layout == VK_IMAGE_LAYOUT_UNDEFINED || info.layout == VK_IMAGE_LAYOUT_PREINITIALIZED)
    reject(
        "an image cannot return to its initial layout; give it another before the first acquire");
}

}  // namespace
}  // namespace detail

Engine vulkan::open_engine(const Device& device, const Options& options) {
  return detail::open_engine_on(detail::Vulkan(device).adapter(), options);
}

SharedResource vulkan::share(const Engine& engine, const Device& device, const BufferInfo& buffer,
                             const SharingOptions& options) {
  return detail::sharing_call("sharing a Vulkan buffer", [&] {
    if (buffer.buffer == VK_NULL_HANDLE || buffer.create_info == nullptr)
      detail::reject("the buffer or its create info is null");
    const detail::ShareRequest request{engine, static_cast<std::size_t>(buffer.create_info->size),
                                       options};
    const detail::Vulkan vk(device);
    return detail::VulkanWays(request, vk, detail::facts_of(buffer)).share();
  });
}

SharedResource vulkan::share(const Engine& engine, const Device& device, const ImageInfo& image,
                             const SharingOptions& options) {
  return detail::sharing_call("sharing a Vulkan image", [&] {
    detail::require_shareable(image);
    const detail::ShareRequest request{engine, detail::shape_of(*image.create_info), options};
    const detail::Vulkan vk(device);
    const std::size_t planes = detail::planes_of(request.shape).size();
    return detail::VulkanWays(request, vk, detail::facts_of(vk, image, planes)).share();
  });
}

}  // namespace clferry
