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
  /// Claimed on top of PoCL's.
  const char* extensions = "";
  cl_uint base_alignment_bytes = 128;
  bool unified_memory = false;
  /// clCreateBufferNV exists, and CL_MEM_ALLOC_HOST_PTR takes as much device memory as pinned.
  bool nvidia_buffers = false;
  /// A migration reads the caller's array of objects at some time after it has completed.
  bool migration_keeps_list = false;
  bool persistent_memory = false;
  /// CL_MEM_USE_HOST_PTR works in place on whole cache lines that start a page. Everywhere else
  /// the driver keeps a copy, which is legal and exposes a missing map.
  bool zero_copy_when_aligned = false;
  bool freezes_with_two_queues = false;
};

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
                .extensions = " cl_nv_create_buffer",
                .base_alignment_bytes = 512,
                .nvidia_buffers = true,
                .migration_keeps_list = true},
    ModelTraits{.model = DeviceModel::amd,
                .model_name = "amd",
                .device_name = "Tahiti",
                .vendor = "Advanced Micro Devices, Inc.",
                .vendor_id = 0x1002,
                .extensions = " cl_amd_device_memory_flags",
                .base_alignment_bytes = 256,
                .persistent_memory = true},
    ModelTraits{.model = DeviceModel::aligned_apu,
                .model_name = "aligned-apu",
                .device_name = "Intel(R) Strict Graphics",
                .vendor = "Intel(R) Corporation",
                .vendor_id = 0x8086,
                .unified_memory = true,
                .zero_copy_when_aligned = true},
    ModelTraits{.model = DeviceModel::freezing_apu,
                .model_name = "freezing-apu",
                .device_name = "Devastator",
                .vendor = "Advanced Micro Devices, Inc.",
                .vendor_id = 0x1002,
                .extensions = " cl_amd_device_memory_flags",
                .base_alignment_bytes = 256,
                .unified_memory = true,
                .persistent_memory = true,
                .freezes_with_two_queues = true},
};

/// The model in force.
inline const ModelTraits& traits() {
  return kModels.at(static_cast<std::size_t>(driver().settings.model));
}

}  // namespace clferry::strict
