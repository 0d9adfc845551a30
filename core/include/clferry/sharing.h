/**
 * @file
 * Sharing with Vulkan and Direct3D, from C. The conventions are those of clferry.h, and the
 * contracts those of shared_resource.hpp, vulkan.hpp, d3d11.hpp and d3d12.hpp.
 *
 * It needs no header of theirs. A handle that is a pointer is passed as `void*`, and one of
 * Vulkan's 64-bit handles, like any native object that comes back, as `uint64_t`.
 */
#ifndef CLFERRY_SHARING_H
#define CLFERRY_SHARING_H

#include <clferry/clferry.h>

#ifdef __cplusplus
extern "C" {
#endif

/** @name Shared resources */
/** @{ */

typedef struct clferry_shared_resource clferry_shared_resource;

/** What OpenCL does with a shared resource. */
typedef int32_t clferry_shared_access;
enum {
  CLFERRY_SHARED_ACCESS_READ_WRITE = 0,
  CLFERRY_SHARED_ACCESS_READ = 1,
  CLFERRY_SHARED_ACCESS_OVERWRITE = 2 /**< Writes every byte; the old contents are not fetched. */
};

/** How to share a resource. Null means zeros. */
typedef struct clferry_sharing_options {
  size_t struct_size;
  /** Null, or what the planes of a video frame must be, even if that takes a copy. */
  const clferry_frame_storage* storage;
  clferry_shared_access access;
  /** Nonzero to fail, with the cause, instead of choosing a way that copies. */
  int32_t require_zero_copy;
} clferry_sharing_options;

/** Each gives a new handle for you to release. The two that do not fit the resource fail. */
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_shared_resource_get_buffer(
    const clferry_shared_resource* resource, clferry_buffer** buffer);
CLFERRY_C_API clferry_status CLFERRY_CALL
clferry_shared_resource_get_image(const clferry_shared_resource* resource, clferry_image** image);
CLFERRY_C_API clferry_status CLFERRY_CALL
clferry_shared_resource_get_frame(const clferry_shared_resource* resource, clferry_frame** frame);

CLFERRY_C_API clferry_status CLFERRY_CALL clferry_shared_resource_get_route(
    const clferry_shared_resource* resource, clferry_path* path, const char** reason);
CLFERRY_C_API clferry_status CLFERRY_CALL
clferry_shared_resource_get_native(const clferry_shared_resource* resource, uint64_t* native);

/**
 * Takes the resource from the graphics API. `wait` is zero, or a timeline semaphore or a fence that
 * must reach `wait_value` first.
 */
CLFERRY_C_API clferry_status CLFERRY_CALL
clferry_acquire_shared(const clferry_shared_resource* resource, uint64_t wait, uint64_t wait_value,
                       size_t after_count, clferry_event* const* after, clferry_event** event);

/** Gives it back. `signal` is zero, or a semaphore or a fence that then gets `signal_value`. */
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_release_shared(
    const clferry_shared_resource* resource, uint64_t signal, uint64_t signal_value,
    size_t after_count, clferry_event* const* after, clferry_event** event);

/** Ends the sharing. With Direct3D, the reference that it held is now yours. */
CLFERRY_C_API clferry_status CLFERRY_CALL
clferry_shared_resource_detach(const clferry_shared_resource* resource, uint64_t* native);

/** Frees the handle, after giving the resource back if it is still acquired. */
CLFERRY_C_API clferry_status CLFERRY_CALL
clferry_shared_resource_release(clferry_shared_resource* resource);

/** @} */
/** @name Vulkan */
/** @{ */

/** As `clferry::vulkan::Device`. */
typedef struct clferry_vulkan_device {
  size_t struct_size;
  void (*get_instance_proc_addr)(void); /**< `vkGetInstanceProcAddr`, cast to this type. */
  void* instance;
  void* physical_device;
  void* device;
  void* queue;
  uint64_t queue_family;
} clferry_vulkan_device;

/** As `clferry::vulkan::Memory`. */
typedef struct clferry_vulkan_memory {
  size_t struct_size;
  void* mapped;
  uint64_t memory;
  uint64_t allocation_bytes;
  uint64_t offset_bytes;
} clferry_vulkan_memory;

/** A buffer or an image: set one of the two. */
typedef struct clferry_vulkan_resource {
  size_t struct_size;
  const void* create_info; /**< Its `VkBufferCreateInfo` or `VkImageCreateInfo`. */
  uint64_t buffer;
  uint64_t image;
  /** None, one, or one for each plane of a disjoint image. */
  size_t memory_count;
  const clferry_vulkan_memory* memory;
  int32_t layout; /**< The image's `VkImageLayout`. */
  uint32_t array_layer;
} clferry_vulkan_resource;

CLFERRY_C_API clferry_status CLFERRY_CALL clferry_vulkan_open_engine(
    const clferry_vulkan_device* device, const clferry_options* options, clferry_engine** engine);
CLFERRY_C_API clferry_status CLFERRY_CALL
clferry_vulkan_share(const clferry_engine* engine, const clferry_vulkan_device* device,
                     const clferry_vulkan_resource* resource,
                     const clferry_sharing_options* options, clferry_shared_resource** shared);

/** @} */
/** @name Direct3D, on Windows
 * The pointers are the `ID3D11Device`, `ID3D11Resource`, `ID3D12Device`, `ID3D12CommandQueue` and
 * `ID3D12Resource` that their names say. */
/** @{ */

CLFERRY_C_API clferry_status CLFERRY_CALL clferry_d3d11_open_engine(void* device,
                                                                    const clferry_options* options,
                                                                    clferry_engine** engine);
CLFERRY_C_API clferry_status CLFERRY_CALL
clferry_d3d11_share(const clferry_engine* engine, void* resource, uint32_t array_slice,
                    const clferry_sharing_options* options, clferry_shared_resource** shared);

CLFERRY_C_API clferry_status CLFERRY_CALL clferry_d3d12_open_engine(void* device,
                                                                    const clferry_options* options,
                                                                    clferry_engine** engine);
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_d3d12_share(
    const clferry_engine* engine, void* queue, void* resource, uint32_t array_slice, uint32_t state,
    const clferry_sharing_options* options, clferry_shared_resource** shared);

/** @} */

#ifdef __cplusplus
}
#endif

#endif
