#pragma once

// cl_khr_external_memory, which Vulkan and Direct3D 12 share through.

#include "api/sharing/import.hpp"

#include <cstdint>
#include <memory>
#include <span>

namespace clferry::detail {

/// The values of `cl_external_memory_handle_type_khr`, which OpenCL's headers of different years
/// spell differently or lack.
enum class HandleType : cl_uint {
  opaque_fd = 0x2060,
  opaque_win32 = 0x2061,
  d3d12_resource = 0x2066,
};

/// Imports the memory of one resource. Each function that takes a handle becomes its owner.
class ExternalMemory {
 public:
  ExternalMemory(const Engine& engine, HandleType type);

  /// Whether the device imports handles of this type, and the loader has the functions for it.
  [[nodiscard]] bool is_available() const noexcept { return import_ != nullptr; }
  /// Whether it takes an imported image to be tiled as the graphics API tiles it.
  [[nodiscard]] bool imports_tiled_images() const;

  /// An allocation of `bytes` with linear planes in it.
  void add_linear(std::intptr_t handle, std::size_t bytes, std::span<const PlanePlace> planes);
  /// An allocation that starts with a tiled plane.
  void add_tiled(std::intptr_t handle, const ImageShape& plane);

  [[nodiscard]] std::unique_ptr<Import> take() { return std::move(import_); }

 private:
  using CreateBuffer = cl_mem(CL_API_CALL*)(cl_context, const cl_ulong*, cl_mem_flags, std::size_t,
                                            void*, cl_int*);
  using CreateImage = cl_mem(CL_API_CALL*)(cl_context, const cl_ulong*, cl_mem_flags,
                                           const cl_image_format*, const cl_image_desc*, void*,
                                           cl_int*);

  template <class Create>
  cl_mem add(std::intptr_t handle, const Create& create);

  const Engine& engine_;
  HandleType type_;
  CreateBuffer create_buffer_;
  CreateImage create_image_;
  std::unique_ptr<ExtensionImport> import_;
};

}  // namespace clferry::detail
