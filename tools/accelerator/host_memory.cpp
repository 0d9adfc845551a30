#include "host_memory.hpp"

#include "layer.hpp"
#include "profiler.hpp"
#include "queue_lock.hpp"

#include <algorithm>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

namespace clferry::accelerator {
namespace {

struct KnownRange {
  cl_mem owner;  ///< Null for SVM.
  const void* start;
  std::size_t bytes;

  [[nodiscard]] bool contains(const void* address) const {
    return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(start) <
           bytes;
  }
  bool operator==(const KnownRange&) const = default;
};

struct ActiveMapping {
  KnownRange range;
  cl_map_flags flags;
};

struct KnownMemory {
  std::mutex mutex;
  /// Mappings and host pointers that are large enough to matter, so they are few. They may nest.
  std::vector<KnownRange> large;
  std::multimap<const void*, ActiveMapping> mappings;
  std::map<const void*, KnownRange> svm;
};

KnownMemory& known() {
  static KnownMemory& instance = *new KnownMemory;
  return instance;
}

bool is_svm(const void* address) {
  const std::lock_guard lock(known().mutex);
  const auto after = known().svm.upper_bound(address);
  return after != known().svm.begin() && std::prev(after)->second.contains(address);
}

void add_mapping(const ActiveMapping& mapping) {
  if (mapping.range.owner != nullptr)
    record_host_pointer(mapping.range.owner, mapping.range.start, mapping.range.bytes);
  const std::lock_guard lock(known().mutex);
  known().mappings.emplace(mapping.range.start, mapping);
}

std::optional<ActiveMapping> take_mapping(cl_mem owner, const void* start) {
  const std::lock_guard lock(known().mutex);
  const auto [first, last] = known().mappings.equal_range(start);
  const auto found =
      std::find_if(first, last, [&](const auto& each) { return each.second.range.owner == owner; });
  if (found == last) return std::nullopt;
  const ActiveMapping mapping = known().mappings.extract(found).mapped();
  std::vector<KnownRange>& large = known().large;
  if (const auto range = std::find(large.begin(), large.end(), mapping.range); range != large.end())
    large.erase(range);
  return mapping;
}

/// Runs `enqueue(cl_event*)` under the queue's lock. If the command moves bytes in a `direction`,
/// it is counted and profiled. `object` is null for SVM.
template <class Enqueue>
cl_int pass_on(cl_command_queue handle, std::string_view name, cl_mem object,
               std::optional<Direction> direction, std::size_t bytes, cl_event* done,
               const Enqueue& enqueue) {
  const std::shared_ptr<Queue> queue = find_queue(handle);
  const SharedQueueLock lock(queue);
  if (!queue || !direction) return enqueue(done);

  const bool is_pinned =
      object != nullptr && (query<cl_mem_flags>(next.clGetMemObjectInfo, object, CL_MEM_FLAGS) &
                            (CL_MEM_ALLOC_HOST_PTR | CL_MEM_USE_HOST_PTR)) != 0;
  const Decision decision = queue->shares_host_memory ? Decision::shared_memory
                            : is_pinned               ? Decision::pinned
                                                      : Decision::unsupported;
  Counter& counter =
      counters().at(object != nullptr ? Method::map : Method::svm, decision, *direction);
  const cl_int status =
      enqueue_profiled(*queue, {activity_kind(*direction), name, bytes, &counter}, done, enqueue);
  counter.count(status == CL_SUCCESS ? bytes : 0);
  return status;
}

/// A map delivers the contents unless the program has said that it will overwrite them.
std::optional<Direction> direction_of_map(cl_map_flags flags) {
  if ((flags & CL_MAP_WRITE_INVALIDATE_REGION) != 0) return std::nullopt;
  return Direction::to_host;
}

/// For `map(cl_event*, cl_int*)`, which returns the address as OpenCL's functions do.
template <class Map>
void* pass_map_on(cl_command_queue queue, cl_mem object, cl_map_flags flags, std::size_t bytes,
                  cl_event* done, cl_int* status, const Map& map) {
  void* start = nullptr;
  const cl_int result =
      pass_on(queue, "map", object, direction_of_map(flags), bytes, done, [&](cl_event* event) {
        cl_int mapped = CL_SUCCESS;
        start = map(event, &mapped);
        return mapped;
      });
  if (status != nullptr) *status = result;
  return start;
}

void* CL_API_CALL map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                             cl_map_flags flags, std::size_t offset, std::size_t bytes,
                             cl_uint count, const cl_event* after, cl_event* done, cl_int* status) {
  void* start =
      pass_map_on(queue, buffer, flags, bytes, done, status, [&](cl_event* event, cl_int* result) {
        return next.clEnqueueMapBuffer(queue, buffer, blocking, flags, offset, bytes, count, after,
                                       event, result);
      });
  if (start != nullptr) add_mapping({{buffer, start, bytes}, flags});
  return start;
}

void* CL_API_CALL map_image(cl_command_queue queue, cl_mem image, cl_bool blocking,
                            cl_map_flags flags, const std::size_t* origin,
                            const std::size_t* region, std::size_t* row_pitch,
                            std::size_t* slice_pitch, cl_uint count, const cl_event* after,
                            cl_event* done, cl_int* status) {
  const std::size_t pixels =
      region != nullptr && image != nullptr ? region[0] * region[1] * region[2] : 0;
  const std::size_t bytes =
      pixels != 0 ? pixels * query<std::size_t>(next.clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE)
                  : 0;
  void* start =
      pass_map_on(queue, image, flags, bytes, done, status, [&](cl_event* event, cl_int* result) {
        return next.clEnqueueMapImage(queue, image, blocking, flags, origin, region, row_pitch,
                                      slice_pitch, count, after, event, result);
      });
  if (start != nullptr && pixels != 0) {
    add_mapping(
        {{image, start, region[2] > 1 ? *slice_pitch * region[2] : *row_pitch * region[1]}, flags});
  }
  return start;
}

template <class Unmap>
cl_int pass_unmap_on(cl_command_queue queue, cl_mem object, void* start, cl_event* done,
                     const Unmap& unmap) {
  const std::optional<ActiveMapping> mapping = take_mapping(object, start);
  const bool was_written = mapping && mapping->flags != CL_MAP_READ;
  const cl_int status = pass_on(queue, "unmap", object,
                                was_written ? std::optional(Direction::to_device) : std::nullopt,
                                mapping ? mapping->range.bytes : 0, done, unmap);
  if (status != CL_SUCCESS && mapping) add_mapping(*mapping);
  return status;
}

cl_int CL_API_CALL unmap_object(cl_command_queue queue, cl_mem object, void* start, cl_uint count,
                                const cl_event* after, cl_event* done) {
  return pass_unmap_on(queue, object, start, done, [&](cl_event* event) {
    return next.clEnqueueUnmapMemObject(queue, object, start, count, after, event);
  });
}

cl_int CL_API_CALL map_svm(cl_command_queue queue, cl_bool blocking, cl_map_flags flags,
                           void* start, std::size_t bytes, cl_uint count, const cl_event* after,
                           cl_event* done) {
  const cl_int status =
      pass_on(queue, "map", nullptr, direction_of_map(flags), bytes, done, [&](cl_event* event) {
        return next.clEnqueueSVMMap(queue, blocking, flags, start, bytes, count, after, event);
      });
  if (status == CL_SUCCESS) add_mapping({{nullptr, start, bytes}, flags});
  return status;
}

cl_int CL_API_CALL unmap_svm(cl_command_queue queue, void* start, cl_uint count,
                             const cl_event* after, cl_event* done) {
  return pass_unmap_on(queue, nullptr, start, done, [&](cl_event* event) {
    return next.clEnqueueSVMUnmap(queue, start, count, after, event);
  });
}

cl_int CL_API_CALL copy_svm(cl_command_queue queue, cl_bool blocking, void* destination,
                            const void* source, std::size_t bytes, cl_uint count,
                            const cl_event* after, cl_event* done) {
  std::optional<Direction> direction;
  if (const bool to_svm = is_svm(destination); to_svm != is_svm(source)) {
    direction = to_svm ? Direction::to_device : Direction::to_host;
  }
  return pass_on(queue, "SVM copy", nullptr, direction, bytes, done, [&](cl_event* event) {
    return next.clEnqueueSVMMemcpy(queue, blocking, destination, source, bytes, count, after,
                                   event);
  });
}

void* CL_API_CALL allocate_svm(cl_context context, cl_svm_mem_flags flags, std::size_t bytes,
                               cl_uint alignment) {
  void* start = next.clSVMAlloc(context, flags, bytes, alignment);
  const std::lock_guard lock(known().mutex);
  if (start != nullptr) known().svm[start] = {nullptr, start, bytes};
  return start;
}

void forget_svm(const void* start) {
  const std::lock_guard lock(known().mutex);
  known().svm.erase(start);
}

void CL_API_CALL free_svm(cl_context context, void* start) {
  forget_svm(start);
  next.clSVMFree(context, start);
}

template <class... Arguments>
cl_int CL_API_CALL enqueue_free_svm(cl_command_queue queue, cl_uint count, void** starts,
                                    Arguments... arguments) {
  const SharedQueueLock lock(find_queue(queue));
  const cl_int status = next.clEnqueueSVMFree(queue, count, starts, arguments...);
  if (status == CL_SUCCESS) std::for_each(starts, starts + count, forget_svm);
  return status;
}

}  // namespace

void record_host_pointer(cl_mem object, const void* start, std::size_t bytes) {
  if (start == nullptr || bytes < least_run_bytes) return;
  const std::lock_guard lock(known().mutex);
  known().large.push_back({object, start, bytes});
}

void forget_host_memory_of(cl_mem object) {
  const std::lock_guard lock(known().mutex);
  std::erase_if(known().large, [&](const KnownRange& range) { return range.owner == object; });
  std::erase_if(known().mappings,
                [&](const auto& each) { return each.second.range.owner == object; });
}

bool driver_knows(const void* address) {
  if (is_svm(address)) return true;
  const std::lock_guard lock(known().mutex);
  return std::any_of(known().large.begin(), known().large.end(),
                     [&](const KnownRange& range) { return range.contains(address); });
}

void intercept_host_memory(cl_icd_dispatch& table) {
  intercept(table.clEnqueueMapBuffer, map_buffer);
  intercept(table.clEnqueueMapImage, map_image);
  intercept(table.clEnqueueUnmapMemObject, unmap_object);
  intercept(table.clEnqueueSVMMap, map_svm);
  intercept(table.clEnqueueSVMUnmap, unmap_svm);
  intercept(table.clEnqueueSVMMemcpy, copy_svm);
  intercept(table.clSVMAlloc, allocate_svm);
  intercept(table.clSVMFree, free_svm);
  intercept(table.clEnqueueSVMFree, enqueue_free_svm);
}

}  // namespace clferry::accelerator
