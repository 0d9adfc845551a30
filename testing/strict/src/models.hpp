#pragma once

#include <array>
#include <string_view>

#include "driver.hpp"

namespace clferry::strict {

/// What one model claims and how it behaves.
struct ModelTraits {
  DeviceModel model;
  std::string_view model_name;
  const char* device_name;
  const char* vendor;
  cl_uint vendor_id;
  const char* platform_name = "clferry strict";
  const char* driver_version = "1.0";
  /// The answer to CL_DEVICE_BOARD_NAME_AMD, if there is one.
  const char* board_name = nullptr;
  /// Claimed on top of PoCL's.
  const char* extensions = "";
  cl_uint base_alignment_bytes = 128;
  bool unified_memory = false;
  /// clCreateBufferNV exists, and CL_MEM_ALLOC_HOST_PTR takes as much device memory as pinned.
  bool nvidia_buffers = false;
  /// A migration reads the caller's array of objects at some time after it has completed.
  bool migration_keeps_list = false;
  /// CL_MEM_USE_PERSISTENT_MEM_AMD is accepted, though ROCm then ignores it.
  bool persistent_memory = false;
  /// CL_MEM_USE_HOST_PTR works in place on whole cache lines that start a page. Everywhere else
  /// the driver keeps a copy, which is legal and exposes a missing map.
  bool zero_copy_when_aligned = false;
  bool freezes_with_two_queues = false;
  /// As ROCm: a group has 256 threads unless the kernel requires more, a copy is looked up among
  /// the mappings by its first address alone, and a large one locks its pages if they are in none.
  bool is_rocm = false;
  /// A rectangle in ordinary memory is locked from its first byte to its last.
  bool locks_rect_span = false;
  /// CL_MEM_USE_HOST_PTR is refused for read-only pages, unless the flags forbid host writes.
  bool refuses_read_only_pages = false;
  /// The faults of two releases of Mesa's rusticl at once: an image-to-buffer copy multiplies its
  /// offset by the size of a pixel, and an unmap is refused until its map has run.
  bool is_rusticl = false;
};

inline constexpr const char* kAmdPlatform = "AMD Accelerated Parallel Processing";

inline constexpr std::array kModels{
    ModelTraits{.model = DeviceModel::discrete,
                .model_name = "discrete",
                .device_name = "Strict Discrete GPU",
                .vendor = "clferry",
                .vendor_id = 0xC1FE},
    ModelTraits{.model = DeviceModel::nvidia,
                .model_name = "nvidia",
                .device_name = "NVIDIA Strict",
                .vendor = "NVIDIA Corporation",
                .vendor_id = 0x10DE,
                .platform_name = "NVIDIA CUDA",
                .extensions = " cl_nv_create_buffer",
                .base_alignment_bytes = 512,
                .nvidia_buffers = true,
                .migration_keeps_list = true},
    ModelTraits{.model = DeviceModel::amd,
                .model_name = "amd",
                .device_name = "Tahiti",
                .vendor = "Advanced Micro Devices, Inc.",
                .vendor_id = 0x1002,
                .platform_name = kAmdPlatform,
                .driver_version = "1800.11 (VM)",
                .extensions = " cl_amd_device_memory_flags",
                .base_alignment_bytes = 256,
                .persistent_memory = true},
    ModelTraits{.model = DeviceModel::aligned_apu,
                .model_name = "aligned-apu",
                .device_name = "Intel(R) Strict Graphics",
                .vendor = "Intel(R) Corporation",
                .vendor_id = 0x8086,
                .platform_name = "Intel(R) OpenCL Graphics",
                .unified_memory = true,
                .zero_copy_when_aligned = true,
                .locks_rect_span = true,
                .refuses_read_only_pages = true},
    ModelTraits{.model = DeviceModel::freezing_apu,
                .model_name = "freezing-apu",
                .device_name = "Devastator",
                .vendor = "Advanced Micro Devices, Inc.",
                .vendor_id = 0x1002,
                .platform_name = kAmdPlatform,
                .driver_version = "1800.11 (VM)",
                .extensions = " cl_amd_device_memory_flags",
                .base_alignment_bytes = 256,
                .unified_memory = true,
                .persistent_memory = true,
                .freezes_with_two_queues = true},
    ModelTraits{.model = DeviceModel::rocm,
                .model_name = "rocm",
                .device_name = "gfx1030",
                .vendor = "Advanced Micro Devices, Inc.",
                .vendor_id = 0x1002,
                .platform_name = kAmdPlatform,
                .driver_version = "3602.0 (HSA1.1,LC)",
                .board_name = "AMD Radeon RX 6800",
                .extensions = " cl_amd_device_attribute_query",
                .persistent_memory = true,
                .is_rocm = true,
                .locks_rect_span = true},
    // Like ROCm up to 6.0, it denies that its memory is unified.
    ModelTraits{.model = DeviceModel::rocm_apu,
                .model_name = "rocm-apu",
                .device_name = "gfx90c:xnack-",
                .vendor = "Advanced Micro Devices, Inc.",
                .vendor_id = 0x1002,
                .platform_name = kAmdPlatform,
                .driver_version = "3602.0 (HSA1.1,LC)",
                .board_name = "AMD Radeon Graphics",
                .extensions = " cl_amd_device_attribute_query",
                .persistent_memory = true,
                .zero_copy_when_aligned = true,
                .is_rocm = true,
                .locks_rect_span = true},
    ModelTraits{.model = DeviceModel::mesa,
                .model_name = "mesa",
                .device_name = "AMD Radeon Graphics (radeonsi, renoir, LLVM 15.0.6, DRM 3.49)",
                .vendor = "AMD",
                .vendor_id = 0x1002,
                .platform_name = "rusticl",
                .driver_version = "22.3.6",
                .zero_copy_when_aligned = true,
                .is_rusticl = true},
};

/// What ROCm reports as the largest work-group, and allows a kernel that requires no size.
inline constexpr std::size_t kRocmGroupThreads = 256;

/// The model in force.
inline const ModelTraits& traits() {
  return kModels.at(static_cast<std::size_t>(driver().settings.model));
}

}  // namespace clferry::strict
