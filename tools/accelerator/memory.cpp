#include "memory.hpp"

#include "buffer_creation.hpp"
#include "engines.hpp"
#include "host_memory.hpp"
#include "layer.hpp"
#include "polling.hpp"
#include "registry.hpp"

#include <algorithm>

namespace clferry::accelerator {
namespace {

/// An object that copies may be taken over on. What is known of its host memory ends with it.
struct Object {
  cl_mem handle;
  MemoryFacts facts;

  Object(cl_mem memory, const MemoryFacts& known) : handle(memory), facts(known) {}
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;

  ~Object() { forget_host_memory_of(handle); }
};

using Objects = Registry<cl_mem, Object>;

cl_int CL_API_CALL retain(cl_mem memory) {
  Objects::instance().retain(memory);
  UploadedBuffers::instance().retain(memory);
  return next.clRetainMemObject(memory);
}

cl_int CL_API_CALL release(cl_mem memory) {
  Objects::instance().release(memory);
  UploadedBuffers::instance().release(memory);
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

void record(cl_mem memory, cl_mem_flags given_flags) {
  constexpr cl_mem_flags kCoreFlags = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY |
                                      CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR |
                                      CL_MEM_COPY_HOST_PTR | CL_MEM_HOST_WRITE_ONLY |
                                      CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
  const auto get = next.clGetMemObjectInfo;
  const auto parent = query<cl_mem>(get, memory, CL_MEM_ASSOCIATED_MEMOBJECT);
  if (parent != nullptr) record_child_of_uploaded_buffer(memory, given_flags, parent);
  MemoryFacts facts = {.bytes = query<std::size_t>(get, memory, CL_MEM_SIZE)};
  if (facts.bytes < least_run_bytes) return;
  facts.context = query<cl_context>(get, memory, CL_MEM_CONTEXT);
  facts.flags = query<cl_mem_flags>(get, memory, CL_MEM_FLAGS);
  facts.type = query<cl_mem_object_type>(get, memory, CL_MEM_TYPE);
  if ((facts.flags & ~kCoreFlags) != 0) return;
  if (facts.type != CL_MEM_OBJECT_BUFFER && !add_image_facts(memory, facts)) return;

  if (parent != nullptr) {
    const std::optional<MemoryFacts> inherited = facts_of(parent);
    if (!inherited || facts.type != CL_MEM_OBJECT_BUFFER) return;
    facts.flags |= inherited->flags;
    facts.sub_buffer_offset = query<std::size_t>(get, memory, CL_MEM_OFFSET);
  }

  if ((facts.flags & CL_MEM_USE_HOST_PTR) != 0) {
    record_host_pointer(memory, query<void*>(get, memory, CL_MEM_HOST_PTR), facts.bytes);
  }
  Objects::instance().add(memory, std::make_shared<Object>(memory, facts));
}

/// Counts a new object that the driver has made from the program's memory.
void count_creation(cl_mem memory, Decision decision, Clock::time_point start) {
  const Clock::duration time = Clock::now() - start;
  const auto get = next.clGetMemObjectInfo;
  const auto flags = query<cl_mem_flags>(get, memory, CL_MEM_FLAGS);
  if ((flags & (CL_MEM_COPY_HOST_PTR | CL_MEM_USE_HOST_PTR)) == 0 ||
      query<cl_mem>(get, memory, CL_MEM_ASSOCIATED_MEMOBJECT) != nullptr || Engines::starting()) {
    return;
  }
  const auto bytes = query<std::size_t>(get, memory, CL_MEM_SIZE);
  if ((flags & CL_MEM_USE_HOST_PTR) != 0) {
    return counters()
        .at(Method::host_pointer, Decision::unsupported, Direction::to_device)
        .count(bytes);
  }
  Counter& counter = counters().at(Method::creation, decision, Direction::to_device);
  counter.count(bytes);
  counter.add_time(bytes, time);
}

cl_mem created_by_driver(cl_mem memory, cl_mem_flags flags, Clock::time_point start) {
  if (memory == nullptr) return nullptr;
  count_creation(memory, Decision::unsupported, start);
  record(memory, flags);
  return memory;
}

/// `Owner` is the context, or the buffer of a sub-buffer.
template <auto kEntry, class Owner, class... Arguments>
cl_mem CL_API_CALL create(Owner owner, cl_mem_flags flags, Arguments... arguments) {
  const Clock::time_point start = Clock::now();
  return created_by_driver((next.*kEntry)(owner, flags, arguments...), flags, start);
}

/// Every property so far comes from an extension.
bool has_any(const cl_mem_properties* properties) {
  return properties != nullptr && *properties != 0;
}

template <class... Arguments>
cl_mem CL_API_CALL create_image_with_properties(cl_context context,
                                                const cl_mem_properties* properties,
                                                cl_mem_flags flags, Arguments... arguments) {
  const Clock::time_point start = Clock::now();
  cl_mem image = next.clCreateImageWithProperties(context, properties, flags, arguments...);
  return has_any(properties) ? image : created_by_driver(image, flags, start);
}

cl_mem create_buffer_by(const BufferRequest& request, cl_int* status, const CreateBuffer& create) {
  const Clock::time_point start = Clock::now();
  auto [buffer, decision] = create_and_upload(request, create);
  if (buffer == nullptr) {
    buffer = create(request.flags, request.host, status);
    if (buffer == nullptr) return nullptr;
    count_creation(buffer, decision, start);
  } else if (status != nullptr) {
    *status = CL_SUCCESS;
  }
  record(buffer, request.flags);
  return buffer;
}

cl_mem CL_API_CALL create_buffer(cl_context context, cl_mem_flags flags, std::size_t bytes,
                                 void* host, cl_int* status) {
  return create_buffer_by({context, flags, bytes, host}, status,
                          [&](cl_mem_flags with, void* from, cl_int* result) {
                            return next.clCreateBuffer(context, with, bytes, from, result);
                          });
}

cl_mem CL_API_CALL create_buffer_with_properties(cl_context context,
                                                 const cl_mem_properties* properties,
                                                 cl_mem_flags flags, std::size_t bytes, void* host,
                                                 cl_int* status) {
  const auto create = [&](cl_mem_flags with, void* from, cl_int* result) {
    return next.clCreateBufferWithProperties(context, properties, with, bytes, from, result);
  };
  return has_any(properties) ? create(flags, host, status)
                             : create_buffer_by({context, flags, bytes, host}, status, create);
}

}  // namespace

std::optional<MemoryFacts> facts_of(cl_mem memory) {
  const std::shared_ptr<Object> object = Objects::instance().find(memory);
  return object ? std::optional(object->facts) : std::nullopt;
}

void intercept_memory(cl_icd_dispatch& table) {
  using Table = cl_icd_dispatch;
  intercept(table.clCreateBuffer, create_buffer);
  intercept(table.clCreateSubBuffer, create<&Table::clCreateSubBuffer>);
  intercept(table.clCreateImage, create<&Table::clCreateImage>);
  intercept(table.clCreateImage2D, create<&Table::clCreateImage2D>);
  intercept(table.clCreateImage3D, create<&Table::clCreateImage3D>);
  intercept(table.clCreateBufferWithProperties, create_buffer_with_properties);
  intercept(table.clCreateImageWithProperties, create_image_with_properties);
  intercept(table.clGetMemObjectInfo, get_memory_info);
  intercept(table.clRetainMemObject, retain);
  intercept(table.clReleaseMemObject, release);
}

}  // namespace clferry::accelerator
