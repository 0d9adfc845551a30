#pragma once

// What differs between vendors, as data.

#include <clferry/device_info.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace clferry::detail {

/// What the table of quirks is matched against.
struct DeviceIdentity {
  cl_uint vendor_id = 0;
  DeviceKind kind = DeviceKind::cpu;
  std::string name;
  std::string extensions;
};

struct Quirks {
  /// Host memory comes from `clCreateBufferNV` instead of `CL_MEM_ALLOC_HOST_PTR`.
  bool host_memory_by_nv_extension = false;
  /// The flags of a buffer that kernels reach in host memory.
  cl_mem_flags host_flags = CL_MEM_ALLOC_HOST_PTR;
  /// The flags of device memory that the host writes directly; zero where there is none.
  cl_mem_flags mappable_flags = 0;
  /// What host memory needs, beyond the device's base alignment, to be used in place.
  std::size_t in_place_address_multiple = 1;
  std::size_t in_place_size_multiple = 1;
  /// A rectangle whose pitch is no multiple of this is moved row by row.
  std::size_t rect_pitch_multiple = 1;
  /// A rectangle command is refused unless the padding after its last row is in the buffer too.
  bool rect_needs_whole_pitches = false;
  /// `clEnqueueMigrateMemObjects` must not be called.
  bool migration_keeps_list = false;
  /// A copy of a mebibyte or two after a pause goes to the driver.
  bool driver_wins_lone_copies = false;
  /// Why the device gets a single queue; empty if it does not.
  std::string_view single_queue_reason;
};

[[nodiscard]] Quirks quirks_for(const DeviceIdentity& device);

/// Whether a driver's list of extensions holds exactly `name`.
[[nodiscard]] bool has_extension(std::string_view extensions, std::string_view name);

}  // namespace clferry::detail
