#include "api/sharing/adapter.hpp"

#include "device/properties.hpp"

#include <CL/cl_ext.h>

namespace clferry::detail {
namespace {

/// Nothing where the driver lacks cl_khr_device_uuid.
template <class T>
std::optional<T> identifier_of(cl_device_id device, cl_device_info property) {
  T value = {};
  if (clGetDeviceInfo(device, property, sizeof(value), &value, nullptr) != CL_SUCCESS) return {};
  return value;
}

AdapterMatch same_if(bool equal) { return equal ? AdapterMatch::same : AdapterMatch::different; }

}  // namespace

AdapterMatch match_of(cl_device_id device, const Adapter& adapter) {
  if (adapter.luid && identifier_of<cl_bool>(device, CL_DEVICE_LUID_VALID_KHR) == CL_TRUE) {
    return same_if(identifier_of<std::array<std::uint8_t, 8>>(device, CL_DEVICE_LUID_KHR) ==
                   adapter.luid);
  }
  const auto uuid = identifier_of<std::array<std::uint8_t, 16>>(device, CL_DEVICE_UUID_KHR);
  if (adapter.uuid && uuid) return same_if(uuid == adapter.uuid);
  // A CPU may have the vendor's number of the graphics card beside it.
  const bool is_gpu =
      (property_of<cl_device_type>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0;
  return is_gpu && property_of<cl_uint>(device, CL_DEVICE_VENDOR_ID) == adapter.vendor_id
             ? AdapterMatch::same_vendor
             : AdapterMatch::different;
}

Engine open_engine_on(const Adapter& adapter, const Options& options) {
  const std::vector<DeviceInfo> devices = list_devices(options);
  std::string selector;
  AdapterMatch best = AdapterMatch::different;
  for (std::size_t index = 0; index < devices.size(); ++index) {
    const AdapterMatch match = match_of(devices[index].id, adapter);
    if (match > best) selector = std::to_string(index);
    best = std::max(best, match);
  }
  return Engine::open(selector, options);
}

}  // namespace clferry::detail
