// The calls that make buffers and ask about memory objects.

#include <algorithm>

#include "hooks.hpp"
#include "memory.hpp"
#include "models.hpp"

namespace clferry::strict {
namespace {

constexpr cl_bitfield kLocationHostNv = 1;
constexpr cl_bitfield kPinnedNv = 2;
constexpr std::uintptr_t kJunkAddress = 0xBAD0;

// Asked before the layer allocates, which PoCL's own check would come after.
std::size_t largest_allocation_bytes(cl_context context) {
  std::array<cl_device_id, 16> devices{};
  require_success(driver().real->clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(devices),
                                                  devices.data(), nullptr));
  cl_ulong bytes = 0;
  require_success(driver().real->clGetDeviceInfo(devices[0], CL_DEVICE_MAX_MEM_ALLOC_SIZE,
                                                 sizeof(bytes), &bytes, nullptr));
  return std::min<std::size_t>(bytes, driver().settings.max_allocation_bytes);
}

cl_mem create_buffer_nv(cl_context context, cl_mem_flags flags, cl_bitfield nvidia_flags,
                        std::size_t bytes, void* host_pointer, cl_int* /*status*/) {
  const bool host_located = (nvidia_flags & kLocationHostNv) != 0;
  require((nvidia_flags & ~(kLocationHostNv | kPinnedNv)) == 0, CL_INVALID_VALUE);
  require(!host_located || (flags & CL_MEM_USE_HOST_PTR) == 0, CL_INVALID_VALUE);
  require(bytes != 0 && bytes <= largest_allocation_bytes(lookup<Context>(context)->handle()),
          CL_INVALID_BUFFER_SIZE);
  const MemoryRequest request{context, flags, {bytes}, packed(host_pointer, {bytes}), host_located};
  return give_to_caller(
      make_memory(request, [&](cl_mem_flags real_flags, void* start, cl_int* status) {
        return driver().real->clCreateBuffer(context, real_flags, bytes, start, status);
      }));
}

cl_mem create_buffer(cl_context context, cl_mem_flags flags, std::size_t bytes, void* host_pointer,
                     cl_int* status) {
  return create_buffer_nv(context, flags, 0, bytes, host_pointer, status);
}

cl_mem create_buffer_with_properties(cl_context context, const cl_mem_properties* properties,
                                     cl_mem_flags flags, std::size_t bytes, void* host_pointer,
                                     cl_int* status) {
  require(properties == nullptr || *properties == 0, CL_INVALID_PROPERTY);
  return create_buffer(context, flags, bytes, host_pointer, status);
}

cl_mem create_sub_buffer(cl_mem handle, cl_mem_flags flags, cl_buffer_create_type type,
                         const void* info, cl_int* /*status*/) {
  const auto parent = lookup_buffer(handle);
  require(!parent->parent, CL_INVALID_MEM_OBJECT);
  require(type == CL_BUFFER_CREATE_TYPE_REGION && info != nullptr, CL_INVALID_VALUE);
  const auto& part = *static_cast<const cl_buffer_region*>(info);
  require(part.origin % traits().base_alignment_bytes == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET);
  return give_to_caller(make_view(parent, flags, part.origin, {part.size},
                                  [&](cl_mem_flags real_flags, void* /*start*/, cl_int* status) {
                                    return driver().real->clCreateSubBuffer(handle, real_flags,
                                                                            type, info, status);
                                  }));
}

cl_uint map_count(const Memory& memory) {
  const auto& mappings = memory.storage->mappings();
  return static_cast<cl_uint>(std::count_if(mappings.begin(), mappings.end(), [&](const auto& one) {
    return one->owner == &memory && one->in_force;
  }));
}

cl_int get_memory_info(cl_mem handle, cl_mem_info name, std::size_t capacity, void* value,
                       std::size_t* size) {
  const auto memory = lookup<Memory>(handle);
  const Answer answer{capacity, value, size};
  switch (name) {
    case CL_MEM_FLAGS:
      return answer(memory->flags);
    case CL_MEM_HOST_PTR:
      if (memory->host.start == nullptr && driver().settings.junk_host_pointer) {
        return answer(kJunkAddress);
      }
      return answer(memory->host.start);
    case CL_MEM_MAP_COUNT:
      return answer(map_count(*memory));
    case CL_MEM_REFERENCE_COUNT:
      return answer(memory->references());
    default:
      return driver().real->clGetMemObjectInfo(handle, name, capacity, value, size);
  }
}

cl_int set_destructor_callback(cl_mem handle, void(CL_CALLBACK* function)(cl_mem, void*),
                               void* data) {
  require(function != nullptr, CL_INVALID_VALUE);
  lookup<Memory>(handle)->destructor_callbacks.emplace_back([=] { function(handle, data); });
  return CL_SUCCESS;
}

}  // namespace

void* create_buffer_nv_address() {
  static const auto address = entry<create_buffer_nv>("clCreateBufferNV");
  return reinterpret_cast<void*>(address);
}

void hook_buffers(cl_icd_dispatch& table) {
  STRICT_HOOK(clCreateBuffer, create_buffer);
  STRICT_HOOK(clCreateBufferWithProperties, create_buffer_with_properties);
  STRICT_HOOK(clCreateSubBuffer, create_sub_buffer);
  STRICT_HOOK(clGetMemObjectInfo, get_memory_info);
  STRICT_HOOK(clSetMemObjectDestructorCallback, set_destructor_callback);
  STRICT_HOOK(clRetainMemObject, retain_object<Memory>);
  STRICT_HOOK_COUNTING_ITSELF(clReleaseMemObject, release_object<Memory>);
}

}  // namespace clferry::strict
