#pragma once

// What differs between devices and their drivers, as plain data. The engine, CAL and the
// accelerator all read it. It is internal to clferry, and changes between releases.
// The table that fills it, with the symptom behind each row, is in src/device/quirks.cpp.

#include <clferry/cl_header.hpp>
#include <clferry/export.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace clferry::detail {

/// The OpenCL implementation. One AMD card may run under any of three.
enum class Driver {
  other,
  nvidia,
  catalyst,  ///< AMD's drivers other than ROCm: Catalyst, and those on Windows today.
  rocm,
  rusticl,  ///< Mesa's
  intel_gpu,
  intel_cpu,
  pocl,
  oclgrind,
};

struct Quirks {
  Driver driver = Driver::other;

  // The device

  /// The device is an APU, whatever the driver says of its memory.
  bool is_apu = false;
  /// How many of the hardware's compute units the driver counts as one.
  unsigned compute_units_per_reported = 1;
  /// Why the device gets a single queue; empty if it does not.
  std::string_view single_queue_reason;
  /// What makes the driver offer doubles; empty if it never hides them.
  std::string_view fp64_remedy;

  // Memory

  /// Host memory comes from `clCreateBufferNV` instead of `CL_MEM_ALLOC_HOST_PTR`.
  bool host_memory_by_nv_extension = false;
  /// The flags of a buffer that kernels reach in host memory.
  cl_mem_flags host_flags = CL_MEM_ALLOC_HOST_PTR;
  /// The flags of device memory that the host writes directly; zero where there is none.
  cl_mem_flags mappable_flags = 0;
  /// What host memory needs, beyond the device's base alignment, to be used in place.
  std::size_t in_place_address_multiple = 1;
  std::size_t in_place_size_multiple = 1;
  /// Even where memory is shared, each copy first locks its host pages, unless they lie in a mapped
  /// buffer.
  bool locks_unmapped_pages = false;
  /// No host memory is pinned: a map is a block of heap, and every read and write is a CPU copy.
  bool cannot_pin = false;
  /// A Vulkan image cannot be imported, because the two APIs would see different bytes.
  bool garbles_imported_images = false;

  // Copies

  /// With more than two cores, staging is known to be faster than the driver, and is not timed.
  bool staging_beats_driver = false;
  /// What follows a flush does not start until all that the queue was given before it has ended.
  bool flush_is_barrier = false;
  /// A read or write that starts in a mapped buffer must not run past that buffer's end.
  bool copy_must_stay_in_mapping = false;
  /// A rectangle in ordinary memory is locked from its first byte to its last, gaps included.
  bool rect_locks_whole_span = false;
  /// A rectangle whose pitch is no multiple of this is moved row by row.
  std::size_t rect_pitch_multiple = 1;
  /// A rectangle command is refused unless the padding after its last row is in the buffer too.
  bool rect_needs_whole_pitches = false;
  /// `clEnqueueCopyImageToBuffer` is right only with an offset of zero in the buffer.
  bool image_copy_needs_zero_offset = false;

  // Commands

  /// `clEnqueueMigrateMemObjects` must not be called.
  bool migration_keeps_list = false;
  /// An unmap cannot be enqueued until its map has run.
  bool unmap_needs_finished_map = false;
  /// Once a queue has waited for a user event, its errors are reported late.
  bool user_event_delays_errors = false;
  /// A command that waits for a user event holds up the commands before it too.
  bool user_event_stalls_earlier_commands = false;

  // Kernels

  /// The compiler takes the options of `cl_nv_compiler_options`.
  bool takes_nvidia_options = false;
  /// A negated float that is used across a barrier gets another work-item's value.
  bool loses_negations = false;
  /// A value that was loaded before a barrier may be loaded again after it.
  bool repeats_loads = false;
};

/// Throws `Error` if the driver does not answer.
[[nodiscard]] CLFERRY_API Quirks quirks_of(cl_device_id device);

/// Where a device sits on the PCI bus, as "0000:03:00.0"; empty if its driver does not tell.
[[nodiscard]] CLFERRY_API std::string pci_address_of(cl_device_id device);

}  // namespace clferry::detail
