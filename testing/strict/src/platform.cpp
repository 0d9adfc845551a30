// Platforms, devices and contexts: PoCL's, reported as the device model.

#include <CL/cl_ext.h>

#include <algorithm>
#include <cstdlib>

#include "hooks.hpp"
#include "models.hpp"
#include "object.hpp"

namespace clferry::strict {
namespace {

constexpr int kSkippedTestStatus = 77;

template <class Query, class Handle>
std::string real_text(Query query, Handle handle, cl_uint name) {
  std::size_t size = 0;
  require_success(query(handle, name, 0, nullptr, &size));
  std::string text(size, '\0');
  require_success(query(handle, name, size, text.data(), nullptr));
  text.pop_back();
  return text;
}

// Other drivers may copy a CL_MEM_USE_HOST_PTR buffer, and the layer needs one that does not.
cl_platform_id find_pocl() {
  std::array<cl_platform_id, 16> platforms{};
  driver().real->clGetPlatformIDs(platforms.size(), platforms.data(), nullptr);
  for (cl_platform_id platform : platforms) {
    if (platform != nullptr && real_text(driver().real->clGetPlatformInfo, platform,
                                         CL_PLATFORM_NAME) == "Portable Computing Language") {
      return platform;
    }
  }
  print("skipped: the layer runs over PoCL, which is not installed");
  std::_Exit(kSkippedTestStatus);
}

cl_int get_platform_ids(cl_uint capacity, cl_platform_id* platforms, cl_uint* count) {
  require(platforms != nullptr ? capacity != 0 : count != nullptr, CL_INVALID_VALUE);
  cl_platform_id pocl = find_pocl();
  if (platforms != nullptr) platforms[0] = pocl;
  if (count != nullptr) *count = 1;
  return CL_SUCCESS;
}

cl_int get_platform_info(cl_platform_id platform, cl_platform_info name, std::size_t capacity,
                         void* value, std::size_t* size) {
  if (name == CL_PLATFORM_NAME) return Answer{capacity, value, size}.text(traits().platform_name);
  return driver().real->clGetPlatformInfo(platform, name, capacity, value, size);
}

void require_gpu_wanted(cl_device_type type) {
  require((type & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_DEFAULT)) != 0, CL_DEVICE_NOT_FOUND);
}

cl_int get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint capacity,
                      cl_device_id* devices, cl_uint* count) {
  if (count != nullptr) *count = 0;
  require_gpu_wanted(type);
  return driver().real->clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, capacity, devices, count);
}

cl_int get_device_info(cl_device_id device, cl_device_info name, std::size_t capacity, void* value,
                       std::size_t* size) {
  require(device != nullptr, CL_INVALID_DEVICE);
  const auto query = driver().real->clGetDeviceInfo;
  const Answer answer{capacity, value, size};
  switch (name) {
    case CL_DEVICE_TYPE:
      return answer(cl_device_type{CL_DEVICE_TYPE_GPU});
    case CL_DEVICE_NAME:
      return answer.text(traits().device_name);
    case CL_DEVICE_VENDOR:
      return answer.text(traits().vendor);
    case CL_DEVICE_VENDOR_ID:
      return answer(traits().vendor_id);
    case CL_DRIVER_VERSION:
      return answer.text(traits().driver_version);
    case CL_DEVICE_BOARD_NAME_AMD:
      require(traits().board_name != nullptr, CL_INVALID_VALUE);
      return answer.text(traits().board_name);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
      if (traits().is_rocm) return answer(kRocmGroupThreads);
      return query(device, name, capacity, value, size);
    case CL_DEVICE_EXTENSIONS:
      return answer.text(real_text(query, device, name) + traits().extensions);
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
      return answer(cl_bool{traits().unified_memory});
    case CL_DEVICE_MEM_BASE_ADDR_ALIGN:
      return answer(cl_uint{traits().base_alignment_bytes * 8});
    case CL_DEVICE_SVM_CAPABILITIES:
      return answer(cl_device_svm_capabilities{0});
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE: {
      cl_ulong bytes = 0;
      require_success(query(device, name, sizeof(bytes), &bytes, nullptr));
      return answer(std::min<cl_ulong>(bytes, driver().settings.max_allocation_bytes));
    }
    default:
      return query(device, name, capacity, value, size);
  }
}

void* CL_API_CALL get_extension_function(cl_platform_id /*platform*/, const char* name) {
  const std::lock_guard lock(driver().mutex);
  const bool offered = traits().nvidia_buffers && std::string_view(name) == "clCreateBufferNV";
  return offered ? create_buffer_nv_address() : nullptr;
}

using ContextNotifier = void(CL_CALLBACK*)(const char*, const void*, std::size_t, void*);

cl_context create_context(const cl_context_properties* properties, cl_uint device_count,
                          const cl_device_id* devices, ContextNotifier notify, void* data,
                          cl_int* status) {
  cl_context made =
      driver().real->clCreateContext(properties, device_count, devices, notify, data, status);
  require_success(*status);
  return give_to_caller(std::make_shared<Context>(made));
}

cl_context create_context_from_type(const cl_context_properties* properties, cl_device_type type,
                                    ContextNotifier notify, void* data, cl_int* status) {
  cl_device_id device = nullptr;
  require_success(get_device_ids(find_pocl(), type, 1, &device, nullptr));
  return create_context(properties, 1, &device, notify, data, status);
}

cl_int get_context_info(cl_context handle, cl_context_info name, std::size_t capacity, void* value,
                        std::size_t* size) {
  const auto context = lookup<Context>(handle);
  if (name == CL_CONTEXT_REFERENCE_COUNT) {
    return Answer{capacity, value, size}(context->references());
  }
  return driver().real->clGetContextInfo(handle, name, capacity, value, size);
}

}  // namespace

void hook_platform(cl_icd_dispatch& table) {
  STRICT_HOOK(clGetPlatformIDs, get_platform_ids);
  STRICT_HOOK(clGetPlatformInfo, get_platform_info);
  STRICT_HOOK(clGetDeviceIDs, get_device_ids);
  STRICT_HOOK(clGetDeviceInfo, get_device_info);
  STRICT_HOOK(clCreateContext, create_context);
  STRICT_HOOK(clCreateContextFromType, create_context_from_type);
  STRICT_HOOK(clGetContextInfo, get_context_info);
  STRICT_HOOK(clRetainContext, retain_object<Context>);
  STRICT_HOOK_COUNTING_ITSELF(clReleaseContext, release_object<Context>);
  table.clGetExtensionFunctionAddressForPlatform = get_extension_function;
}

}  // namespace clferry::strict
