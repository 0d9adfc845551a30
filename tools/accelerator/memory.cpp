#include "memory.hpp"

#include "layer.hpp"
#include "queues.hpp"
#include "registry.hpp"

#include <algorithm>
#include <cstdint>
#include <mutex>
#include <vector>

namespace clferry::accelerator {
namespace {

struct HostRange {
  enum class Kind { mapping, backing, svm };

  Kind kind;
  cl_mem owner;
  const void* start;
  std::size_t bytes;
};

/// Only what has at least `least_bytes` is recorded, so the ranges are few.
struct KnownRanges {
  std::mutex mutex;
  std::vector<HostRange> ranges;
};

KnownRanges& known() {
  static KnownRanges& instance = *new KnownRanges;
  return instance;
}

void add_range(const HostRange& range) {
  if (range.start == nullptr || range.bytes < least_bytes) return;
  const std::lock_guard lock(known().mutex);
  known().ranges.push_back(range);
}

void remove_range(HostRange::Kind kind, cl_mem owner, const void* start) {
  const std::lock_guard lock(known().mutex);
  std::vector<HostRange>& ranges = known().ranges;
  const auto found = std::find_if(ranges.begin(), ranges.end(), [&](const HostRange& range) {
    return range.kind == kind && range.owner == owner && range.start == start;
  });
  if (found != ranges.end()) ranges.erase(found);
}

/// An object that copies may be taken over on. The host ranges that it owns end with it.
struct Object {
  cl_mem handle;
  MemoryFacts facts;

  Object(cl_mem memory, const MemoryFacts& known) : handle(memory), facts(known) {}
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;

  ~Object() {
    const std::lock_guard lock(known().mutex);
    std::erase_if(known().ranges, [this](const HostRange& range) { return range.owner == handle; });
  }
};

using Objects = Registry<cl_mem, Object>;

cl_int CL_API_CALL retain(cl_mem memory) {
  Objects::instance().retain(memory);
  return next.clRetainMemObject(memory);
}

cl_int CL_API_CALL release(cl_mem memory) {
  Objects::instance().release(memory);
  return next.clReleaseMemObject(memory);
}

/// False for an image that is not left to the engine.
bool add_image_facts(cl_mem image, MemoryFacts& facts) {
  const auto number = [&](cl_image_info name) {
    return query<std::size_t>(next.clGetImageInfo, image, name);
  };
  facts.pixel_bytes = number(CL_IMAGE_ELEMENT_SIZE);
  facts.size_pixels = {number(CL_IMAGE_WIDTH), number(CL_IMAGE_HEIGHT),
                       std::max<std::size_t>(1, number(CL_IMAGE_DEPTH))};
  // With several devices, one may lack the image's format or size.
  return (facts.type == CL_MEM_OBJECT_IMAGE2D || facts.type == CL_MEM_OBJECT_IMAGE3D) &&
         facts.pixel_bytes != 0 &&
         query<cl_uint>(next.clGetImageInfo, image, CL_IMAGE_NUM_MIP_LEVELS) <= 1 &&
         query<cl_uint>(next.clGetContextInfo, facts.context, CL_CONTEXT_NUM_DEVICES) == 1;
}

void record(cl_mem memory) {
  constexpr cl_mem_flags kCoreFlags = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY |
                                      CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR |
                                      CL_MEM_COPY_HOST_PTR | CL_MEM_HOST_WRITE_ONLY |
                                      CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
  if (memory == nullptr) return;
  const auto get = next.clGetMemObjectInfo;
  MemoryFacts facts = {.bytes = query<std::size_t>(get, memory, CL_MEM_SIZE)};
  if (facts.bytes < least_bytes) return;
  facts.context = query<cl_context>(get, memory, CL_MEM_CONTEXT);
  facts.flags = query<cl_mem_flags>(get, memory, CL_MEM_FLAGS);
  facts.type = query<cl_mem_object_type>(get, memory, CL_MEM_TYPE);
  if ((facts.flags & ~kCoreFlags) != 0) return;
  if (facts.type != CL_MEM_OBJECT_BUFFER && !add_image_facts(memory, facts)) return;

  if (const auto parent = query<cl_mem>(get, memory, CL_MEM_ASSOCIATED_MEMOBJECT)) {
    const std::optional<MemoryFacts> inherited = facts_of(parent);
    if (!inherited || facts.type != CL_MEM_OBJECT_BUFFER) return;
    facts.flags |= inherited->flags;
    facts.sub_buffer_offset = query<std::size_t>(get, memory, CL_MEM_OFFSET);
  }

  if ((facts.flags & CL_MEM_USE_HOST_PTR) != 0) {
    add_range({HostRange::Kind::backing, memory, query<void*>(get, memory, CL_MEM_HOST_PTR),
               facts.bytes});
  }
  Objects::instance().add(memory, std::make_shared<Object>(memory, facts));
}

template <auto kEntry, class... Arguments>
cl_mem CL_API_CALL create(Arguments... arguments) {
  cl_mem memory = (next.*kEntry)(arguments...);
  record(memory);
  return memory;
}

/// Every property so far comes from an extension.
template <auto kEntry, class... Arguments>
cl_mem CL_API_CALL create_with_properties(cl_context context, const cl_mem_properties* properties,
                                          Arguments... arguments) {
  cl_mem memory = (next.*kEntry)(context, properties, arguments...);
  if (properties == nullptr || *properties == 0) record(memory);
  return memory;
}

void* CL_API_CALL map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                             cl_map_flags flags, std::size_t offset, std::size_t bytes,
                             cl_uint count, const cl_event* after, cl_event* done, cl_int* status) {
  const EnqueueGuard guard(queue);
  void* start = next.clEnqueueMapBuffer(queue, buffer, blocking, flags, offset, bytes, count, after,
                                        done, status);
  add_range({HostRange::Kind::mapping, buffer, start, bytes});
  return start;
}

void* CL_API_CALL map_image(cl_command_queue queue, cl_mem image, cl_bool blocking,
                            cl_map_flags flags, const std::size_t* origin,
                            const std::size_t* region, std::size_t* row_pitch,
                            std::size_t* slice_pitch, cl_uint count, const cl_event* after,
                            cl_event* done, cl_int* status) {
  const EnqueueGuard guard(queue);
  void* start = next.clEnqueueMapImage(queue, image, blocking, flags, origin, region, row_pitch,
                                       slice_pitch, count, after, done, status);
  if (start != nullptr) {
    const std::size_t bytes = region[2] > 1 ? *slice_pitch * region[2] : *row_pitch * region[1];
    add_range({HostRange::Kind::mapping, image, start, bytes});
  }
  return start;
}

cl_int CL_API_CALL unmap(cl_command_queue queue, cl_mem memory, void* start, cl_uint count,
                         const cl_event* after, cl_event* done) {
  const EnqueueGuard guard(queue);
  const cl_int status = next.clEnqueueUnmapMemObject(queue, memory, start, count, after, done);
  if (status == CL_SUCCESS) remove_range(HostRange::Kind::mapping, memory, start);
  return status;
}

void* CL_API_CALL allocate_svm(cl_context context, cl_svm_mem_flags flags, std::size_t bytes,
                               cl_uint alignment) {
  void* start = next.clSVMAlloc(context, flags, bytes, alignment);
  add_range({HostRange::Kind::svm, nullptr, start, bytes});
  return start;
}

void CL_API_CALL free_svm(cl_context context, void* start) {
  remove_range(HostRange::Kind::svm, nullptr, start);
  next.clSVMFree(context, start);
}

template <class... Arguments>
cl_int CL_API_CALL enqueue_free_svm(cl_command_queue queue, cl_uint count, void** starts,
                                    Arguments... arguments) {
  const EnqueueGuard guard(queue);
  const cl_int status = next.clEnqueueSVMFree(queue, count, starts, arguments...);
  for (cl_uint index = 0; status == CL_SUCCESS && index < count; ++index) {
    remove_range(HostRange::Kind::svm, nullptr, starts[index]);
  }
  return status;
}

}  // namespace

std::optional<MemoryFacts> facts_of(cl_mem memory) {
  const std::shared_ptr<Object> object = Objects::instance().find(memory);
  return object ? std::optional(object->facts) : std::nullopt;
}

bool driver_knows(const void* address) {
  const std::lock_guard lock(known().mutex);
  return std::any_of(known().ranges.begin(), known().ranges.end(), [&](const HostRange& range) {
    const auto start = reinterpret_cast<std::uintptr_t>(range.start);
    return reinterpret_cast<std::uintptr_t>(address) - start < range.bytes;
  });
}

void intercept_memory(cl_icd_dispatch& table) {
  using Table = cl_icd_dispatch;
  intercept(table.clCreateBuffer, create<&Table::clCreateBuffer>);
  intercept(table.clCreateSubBuffer, create<&Table::clCreateSubBuffer>);
  intercept(table.clCreateImage, create<&Table::clCreateImage>);
  intercept(table.clCreateImage2D, create<&Table::clCreateImage2D>);
  intercept(table.clCreateImage3D, create<&Table::clCreateImage3D>);
  intercept(table.clCreateBufferWithProperties,
            create_with_properties<&Table::clCreateBufferWithProperties>);
  intercept(table.clCreateImageWithProperties,
            create_with_properties<&Table::clCreateImageWithProperties>);
  intercept(table.clRetainMemObject, retain);
  intercept(table.clReleaseMemObject, release);
  intercept(table.clEnqueueMapBuffer, map_buffer);
  intercept(table.clEnqueueMapImage, map_image);
  intercept(table.clEnqueueUnmapMemObject, unmap);
  intercept(table.clSVMAlloc, allocate_svm);
  intercept(table.clSVMFree, free_svm);
  intercept(table.clEnqueueSVMFree, enqueue_free_svm);
}

}  // namespace clferry::accelerator
