#include "api/sharing/import.hpp"

#include "api/access.hpp"
#include "api/core.hpp"
#include "device/command.hpp"

#include <algorithm>

namespace clferry::detail {
namespace {

/// OpenCL lets others use the memory of a `CL_MEM_USE_HOST_PTR` buffer only while the buffer is
/// mapped. So a release maps the planes, and an acquire unmaps them.
class HostImport final : public Import {
 public:
  explicit HostImport(Core& core) : core_(core) {}

  ~HostImport() override {
    try {
      if (std::ranges::any_of(buffers_, &Mapped::address)) run(&HostImport::acquire);
    } catch (const Error& error) {
      core_.logger.write(LogLevel::error, error.what());
    }
  }

  void add(const Engine& engine, const HostPlane& plane) {
    cl_int status = CL_SUCCESS;
    const cl::Buffer buffer(clCreateBuffer(core_.context(), CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR,
                                           plane.bytes, plane.surface.first_row, &status));
    check(status, "creating a buffer over the graphics API's memory");
    planes.emplace_back(BufferSurface{engine.wrap(buffer()),
                                      static_cast<std::size_t>(plane.surface.row_pitch_bytes)});
    buffers_.push_back({buffer, plane.bytes});
  }

  void run(cl_int (HostImport::*enqueue)(cl_command_queue, cl_event*)) {
    cl_command_queue queue = core_.queues[QueueRole::small];
    Command::issue(queue, "mapping or unmapping shared host memory", [&](cl_event* last) {
      return (this->*enqueue)(queue, last);
    }).finish(core_.logger);
  }

  [[nodiscard]] cl_int acquire(cl_command_queue queue, cl_event* last) override {
    for (Mapped& each : buffers_) {
      if (each.address == nullptr) continue;
      const cl_int status = clEnqueueUnmapMemObject(queue, each.buffer(), each.address, 0, nullptr,
                                                    &each == &buffers_.back() ? last : nullptr);
      if (status != CL_SUCCESS) return status;
      each.address = nullptr;
    }
    return *last != nullptr ? CL_SUCCESS : clEnqueueMarkerWithWaitList(queue, 0, nullptr, last);
  }

  [[nodiscard]] cl_int release(cl_command_queue queue, cl_event* last) override {
    for (Mapped& each : buffers_) {
      if (each.address != nullptr) continue;
      cl_int status = CL_SUCCESS;
      each.address = clEnqueueMapBuffer(queue, each.buffer(), CL_FALSE, CL_MAP_READ | CL_MAP_WRITE,
                                        0, each.bytes, 0, nullptr,
                                        &each == &buffers_.back() ? last : nullptr, &status);
      if (status != CL_SUCCESS) return status;
    }
    return *last != nullptr ? CL_SUCCESS : clEnqueueMarkerWithWaitList(queue, 0, nullptr, last);
  }

 private:
  struct Mapped {
    cl::Buffer buffer;
    std::size_t bytes = 0;
    void* address = nullptr;  ///< Null while it is not mapped.
  };

  Core& core_;
  std::vector<Mapped> buffers_;
};

}  // namespace

cl_mem ExtensionImport::add(cl::Memory object) {
  return objects_.emplace_back(owned_.emplace_back(std::move(object))());
}

cl_int ExtensionImport::acquire(cl_command_queue queue, cl_event* last) {
  return acquire_(queue, static_cast<cl_uint>(objects_.size()), objects_.data(), 0, nullptr, last);
}

cl_int ExtensionImport::release(cl_command_queue queue, cl_event* last) {
  return release_(queue, static_cast<cl_uint>(objects_.size()), objects_.data(), 0, nullptr, last);
}

std::vector<HostPlane> host_planes_at(void* start, std::span<const PlanePlace> layout) {
  std::vector<HostPlane> planes;
  for (const PlanePlace& place : layout) {
    planes.push_back({{static_cast<std::byte*>(start) + place.offset,
                       static_cast<std::ptrdiff_t>(place.row_pitch)},
                      place.bytes});
  }
  return planes;
}

std::vector<HostSurface> surfaces_of(std::span<const HostPlane> planes) {
  std::vector<HostSurface> surfaces(planes.size());
  std::ranges::transform(planes, surfaces.begin(), &HostPlane::surface);
  return surfaces;
}

std::unique_ptr<Import> import_host_memory(const Engine& engine,
                                           std::span<const HostPlane> planes) {
  Core& core = *Access::core(engine);
  const auto is_usable = [&](const HostPlane& plane) {
    return core.device.in_place->admits(reinterpret_cast<std::uintptr_t>(plane.surface.first_row),
                                        plane.bytes);
  };
  if (!core.device.info.shares_host_memory || !core.device.in_place ||
      !std::ranges::all_of(planes, is_usable)) {
    return nullptr;
  }
  auto import = std::make_unique<HostImport>(core);
  for (const HostPlane& plane : planes) import->add(engine, plane);
  import->run(&HostImport::release);
  return import;
}

}  // namespace clferry::detail
