#include "device/properties.hpp"

#include "base/text.hpp"

#include <array>

namespace clferry::detail {
namespace {

template <class Getter, class Handle>
std::string query_text(Getter getter, Handle handle, cl_uint property) {
  std::size_t bytes = 0;
  check(getter(handle, property, 0, nullptr, &bytes), kQuerying);
  std::string text(bytes, '\0');
  check(getter(handle, property, bytes, text.data(), nullptr), kQuerying);
  return std::string(trimmed(text));
}

/// For a question that a driver may refuse. `value` then stays as it was.
template <class T>
bool try_query(cl_device_id id, cl_device_info property, T& value) {
  return clGetDeviceInfo(id, property, sizeof(value), &value, nullptr) == CL_SUCCESS;
}

DeviceKind kind_of(cl_device_type type, bool has_unified_memory) {
  if ((type & CL_DEVICE_TYPE_GPU) != 0) {
    return has_unified_memory ? DeviceKind::integrated_gpu : DeviceKind::discrete_gpu;
  }
  return (type & CL_DEVICE_TYPE_CPU) != 0 ? DeviceKind::cpu : DeviceKind::accelerator;
}

std::string pci_address(unsigned domain, unsigned bus, unsigned device, unsigned function) {
  return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", domain, bus, device, function);
}

}  // namespace

std::string text_of(cl_device_id id, cl_device_info property) {
  return query_text(clGetDeviceInfo, id, property);
}

std::string name_of(cl_platform_id platform) {
  return query_text(clGetPlatformInfo, platform, CL_PLATFORM_NAME);
}

DeviceIdentity identity_of(cl_device_id id) {
  const auto type = property_of<cl_device_type>(id, CL_DEVICE_TYPE);
  // The question has been deprecated for some years.
  cl_bool unified = (type & CL_DEVICE_TYPE_CPU) != 0 ? CL_TRUE : CL_FALSE;
  try_query(id, CL_DEVICE_HOST_UNIFIED_MEMORY, unified);
  return {.vendor_id = property_of<cl_uint>(id, CL_DEVICE_VENDOR_ID),
          .kind = kind_of(type, unified != CL_FALSE),
          .name = text_of(id, CL_DEVICE_NAME),
          .extensions = text_of(id, CL_DEVICE_EXTENSIONS),
          .platform = name_of(property_of<cl_platform_id>(id, CL_DEVICE_PLATFORM)),
          .driver_version = text_of(id, CL_DRIVER_VERSION),
          .has_unified_memory = unified != CL_FALSE};
}

std::string board_name_of(cl_device_id id, const DeviceIdentity& identity) {
  std::array<char, 256> name = {};
  if (has_extension(identity.extensions, "cl_amd_device_attribute_query")) {
    try_query(id, CL_DEVICE_BOARD_NAME_AMD, name);
  }
  return std::string(trimmed({name.data(), name.size()}));
}

Quirks quirks_of(cl_device_id device) { return quirks_for(identity_of(device)); }

std::string pci_address_of(cl_device_id device) {
  const std::string extensions = text_of(device, CL_DEVICE_EXTENSIONS);
  if (cl_device_pci_bus_info_khr place = {}; has_extension(extensions, "cl_khr_pci_bus_info") &&
                                             try_query(device, CL_DEVICE_PCI_BUS_INFO_KHR, place)) {
    return pci_address(place.pci_domain, place.pci_bus, place.pci_device, place.pci_function);
  }
  // AMD's cl_device_topology_amd, which Khronos's headers lack in some releases. It has no domain.
  struct {
    cl_uint type;
    std::array<cl_uchar, 17> unused;
    cl_uchar bus, device, function;
  } place = {};
  constexpr cl_uint kPcie = 1;
  if (has_extension(extensions, "cl_amd_device_attribute_query") &&
      try_query(device, CL_DEVICE_TOPOLOGY_AMD, place) && place.type == kPcie) {
    return pci_address(0, place.bus, place.device, place.function);
  }
  return {};
}

}  // namespace clferry::detail
