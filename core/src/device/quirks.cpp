#include "device/quirks.hpp"

#include <clferry/aligned_allocator.hpp>

#include "base/text.hpp"

#include <optional>

namespace clferry::detail {
namespace {

constexpr cl_uint kAmd = 0x1002;
constexpr cl_uint kNvidia = 0x10DE;
constexpr cl_mem_flags kPersistentMemAmd = 1U << 6;       // CL_MEM_USE_PERSISTENT_MEM_AMD
constexpr cl_mem_flags kForceHostMemoryIntel = 1U << 20;  // CL_MEM_FORCE_HOST_MEMORY_INTEL

/// A row applies to a device that meets every condition it sets.
struct Row {
  std::optional<cl_uint> vendor_id = {};
  std::optional<DeviceKind> kind = {};
  std::string_view extension = {};
  std::string_view names = {};  ///< In lower case; the device's name must be one of these words.
  void (*apply)(Quirks&) = nullptr;
};

constexpr Row kRows[] = {
    // CL_MEM_ALLOC_HOST_PTR takes as much device memory again, and each map moves the whole buffer.
    {.extension = "cl_nv_create_buffer",
     .apply = [](Quirks& quirks) { quirks.host_memory_by_nv_extension = true; }},
    // Intel's discrete cards copy a CL_MEM_ALLOC_HOST_PTR buffer unless told to leave it on the
    // host.
    {.extension = "cl_intel_mem_force_host_memory",
     .apply = [](Quirks& quirks) { quirks.host_flags |= kForceHostMemoryIntel; }},
    // AMD's runtime can put a buffer in the part of device memory that the host sees.
    {.vendor_id = kAmd, .apply = [](Quirks& quirks) { quirks.mappable_flags = kPersistentMemAmd; }},
    // A pitch that is no multiple of 4 becomes one DMA per row: 0.16 GB/s instead of 12.
    {.vendor_id = kAmd, .apply = [](Quirks& quirks) { quirks.rect_pitch_multiple = 4; }},
    // CL_INVALID_VALUE for a rectangle that ends within a pitch of the end of its buffer.
    {.vendor_id = kNvidia, .apply = [](Quirks& quirks) { quirks.rect_needs_whole_pitches = true; }},
    // A migration keeps the caller's array of objects, and reads it even after it has completed, to
    // release them: stray decrements, crashes and leaks once a second thread is enqueueing.
    {.vendor_id = kNvidia, .apply = [](Quirks& quirks) { quirks.migration_keeps_list = true; }},
    // After a pause, staging 512 KiB takes twice as long as the driver's own copy.
    {.vendor_id = kNvidia, .apply = [](Quirks& quirks) { quirks.driver_wins_lone_copies = true; }},
    // CL_MEM_USE_HOST_PTR silently copies unless it gets whole pages, or at least cache lines.
    {.kind = DeviceKind::integrated_gpu,
     .apply =
         [](Quirks& quirks) {
           quirks.in_place_address_multiple = kZeroCopyAlignmentBytes;
           quirks.in_place_size_multiple = 64;
         }},
    // Reported of the A10, whose GPUs have these names: the machine freezes with two busy queues.
    // The name alone decides, since a driver may refuse to say that memory is shared.
    {.vendor_id = kAmd,
     .names = "devastator scrapper spectre spooky",
     .apply =
         [](Quirks& quirks) {
           quirks.single_queue_reason = "this APU is reported to freeze when two queues are busy";
         }},
};

bool applies(const Row& row, const DeviceIdentity& device) {
  return row.vendor_id.value_or(device.vendor_id) == device.vendor_id &&
         row.kind.value_or(device.kind) == device.kind &&
         (row.extension.empty() || has_extension(device.extensions, row.extension)) &&
         (row.names.empty() ||
          has_extension(row.names, folded(device.name.substr(0, device.name.find(' ')))));
}

}  // namespace

bool has_extension(std::string_view extensions, std::string_view name) {
  return (" " + std::string(extensions) + " ").find(" " + std::string(name) + " ") !=
         std::string::npos;
}

Quirks quirks_for(const DeviceIdentity& device) {
  Quirks quirks;
  for (const Row& row : kRows) {
    if (applies(row, device)) row.apply(quirks);
  }
  return quirks;
}

}  // namespace clferry::detail
