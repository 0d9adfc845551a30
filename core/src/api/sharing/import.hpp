#pragma once

// OpenCL's side of a shared resource: memory objects over the graphics API's own memory.

#include <clferry/engine.hpp>

#include "api/sharing/resource_shape.hpp"
#include "base/opencl.hpp"

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace clferry::detail {

class Import {
 public:
  virtual ~Import() = default;

  /// Each enqueues its commands without blocking, and gives the event of the last.
  [[nodiscard]] virtual cl_int acquire(cl_command_queue queue, cl_event* last) = 0;
  [[nodiscard]] virtual cl_int release(cl_command_queue queue, cl_event* last) = 0;

  std::vector<DeviceSurface> planes;
};

/// Objects that an extension acquires and releases. All such functions have one signature.
class ExtensionImport final : public Import {
 public:
  using Enqueue = cl_int(CL_API_CALL*)(cl_command_queue, cl_uint, const cl_mem*, cl_uint,
                                       const cl_event*, cl_event*);

  ExtensionImport(Enqueue to_acquire, Enqueue to_release)
      : acquire_(to_acquire), release_(to_release) {}

  /// Takes over the reference, and returns the object.
  cl_mem add(cl::Memory object);

  [[nodiscard]] cl_int acquire(cl_command_queue queue, cl_event* last) override;
  [[nodiscard]] cl_int release(cl_command_queue queue, cl_event* last) override;

 private:
  Enqueue acquire_;
  Enqueue release_;
  std::vector<cl::Memory> owned_;
  std::vector<cl_mem> objects_;
};

/// A function of an extension; null if the driver lacks it, even though it lists the extension.
template <class Function>
[[nodiscard]] Function extension_function(cl_platform_id platform, const char* name) {
  return reinterpret_cast<Function>(clGetExtensionFunctionAddressForPlatform(platform, name));
}

/// A plane in memory that a graphics API keeps mapped.
struct HostPlane {
  HostSurface surface;
  std::size_t bytes = 0;
};

/// The planes of `layout`, in memory that starts at `start`.
[[nodiscard]] std::vector<HostPlane> host_planes_at(void* start,
                                                    std::span<const PlanePlace> layout);

[[nodiscard]] std::vector<HostSurface> surfaces_of(std::span<const HostPlane> planes);

/// Null unless the device can use every plane in place.
[[nodiscard]] std::unique_ptr<Import> import_host_memory(const Engine& engine,
                                                         std::span<const HostPlane> planes);

}  // namespace clferry::detail
