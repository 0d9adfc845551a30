#include "device/quirks.hpp"

#include <clferry/aligned_allocator.hpp>

#include "base/text.hpp"

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <sstream>

namespace clferry::detail {
namespace {

constexpr cl_uint kAmd = 0x1002;
constexpr cl_mem_flags kPersistentMemAmd = 1U << 6;       // CL_MEM_USE_PERSISTENT_MEM_AMD
constexpr cl_mem_flags kForceHostMemoryIntel = 1U << 20;  // CL_MEM_FORCE_HOST_MEMORY_INTEL

/// A row applies to a device that meets every condition it sets.
struct Row {
  std::optional<Driver> driver = {};
  int below_major_version = 0;  ///< Of the driver; zero means any.
  std::optional<cl_uint> vendor_id = {};
  std::optional<DeviceKind> kind = {};
  std::string_view extension = {};
  std::string_view name_prefix = {};
  std::string_view chips =
      {};  ///< In lower case; one of these must be a word of the device's name.
  void (*apply)(Quirks&) = nullptr;
};

// Rows apply in order, and a device that one row finds to be an APU is an integrated GPU for the
// rows after it.
constexpr Row kRows[] = {
    // ROCm up to 6.0 and Mesa's radeonsi deny that an APU's memory is shared. These are the APUs by
    // ROCm's names, and then by Mesa's.
    {.vendor_id = kAmd,
     .chips = "gfx700 gfx703 gfx705 gfx801 gfx810 gfx902 gfx909 gfx90c gfx1033 gfx1035 gfx1036 "
              "gfx1103 gfx1150 gfx1151 gfx1152 gfx1153 "
              "aruba kaveri kabini mullins carrizo stoney raven raven2 renoir vangogh rembrandt "
              "raphael phoenix phoenix2",
     .apply = [](Quirks& quirks) { quirks.is_apu = true; }},
    // CL_MEM_USE_HOST_PTR silently copies unless it gets whole pages, or at least cache lines.
    {.kind = DeviceKind::integrated_gpu,
     .apply =
         [](Quirks& quirks) {
           quirks.in_place_address_multiple = kZeroCopyAlignmentBytes;
           quirks.in_place_size_multiple = 64;
         }},
    // Reported of the A10, whose GPUs have these names under Catalyst, ROCm and Mesa: the machine
    // freezes with two busy queues.
    {.vendor_id = kAmd,
     .chips = "devastator scrapper spectre spooky gfx700 aruba kaveri",
     .apply =
         [](Quirks& quirks) {
           quirks.single_queue_reason = "this APU is reported to freeze when two queues are busy";
         }},

    // NVIDIA

    // CL_MEM_ALLOC_HOST_PTR takes as much device memory again, and each map moves the whole buffer.
    {.extension = "cl_nv_create_buffer",
     .apply = [](Quirks& quirks) { quirks.host_memory_by_nv_extension = true; }},
    // Left to itself, the compiler saves registers by spreading a loop's loads among their uses.
    {.extension = "cl_nv_compiler_options",
     .apply = [](Quirks& quirks) { quirks.takes_nvidia_options = true; }},
    // CL_INVALID_VALUE for a rectangle that ends within a pitch of the end of its buffer.
    {.driver = Driver::nvidia,
     .apply = [](Quirks& quirks) { quirks.rect_needs_whole_pitches = true; }},
    // A migration keeps the caller's array of objects, and reads it even after it has completed, to
    // release them: stray decrements, crashes and leaks once a second thread is enqueueing.
    {.driver = Driver::nvidia, .apply = [](Quirks& quirks) { quirks.migration_keeps_list = true; }},
    // The driver copies ordinary memory with one thread, at a seventh to a quarter of the link's
    // speed.
    {.driver = Driver::nvidia, .apply = [](Quirks& quirks) { quirks.staging_beats_driver = true; }},
    // A user event moves its queue to a thread of the driver, and calls then succeed that should
    // have failed.
    {.driver = Driver::nvidia,
     .apply = [](Quirks& quirks) { quirks.user_event_delays_errors = true; }},
    // Seen in 580.178, for linear and tiled NV12 and P010: flat colour that one API writes, the
    // other misreads. Random data is right, so one side seems to compress the memory. Buffers are
    // right.
    {.driver = Driver::nvidia,
     .apply = [](Quirks& quirks) { quirks.garbles_imported_images = true; }},

    // AMD

    // A buffer can be put in the part of device memory that the host sees. ROCm accepts the same
    // flag and ignores it.
    {.driver = Driver::catalyst,
     .apply = [](Quirks& quirks) { quirks.mappable_flags = kPersistentMemAmd; }},
    // From RDNA on, which is gfx1010 and up, AMD's drivers count pairs of compute units.
    {.vendor_id = kAmd,
     .name_prefix = "gfx1",
     .apply = [](Quirks& quirks) { quirks.compute_units_per_reported = 2; }},
    // A pitch that is no multiple of 4 becomes one DMA per row: 0.16 GB/s instead of 12.
    {.driver = Driver::catalyst, .apply = [](Quirks& quirks) { quirks.rect_pitch_multiple = 4; }},
    {.driver = Driver::rocm, .apply = [](Quirks& quirks) { quirks.rect_pitch_multiple = 4; }},
    // A flush is a marker, at which the queue's thread waits for all earlier commands. A flush
    // after each piece of a copy thus leaves the link idle between the pieces.
    {.driver = Driver::rocm, .apply = [](Quirks& quirks) { quirks.flush_is_barrier = true; }},
    // Only a copy's first address is looked up among the mapped buffers. The whole length is then
    // copied from that buffer, past its end if need be.
    {.driver = Driver::rocm,
     .apply = [](Quirks& quirks) { quirks.copy_must_stay_in_mapping = true; }},
    // A column of 32 KiB in a large matrix locks 256 MiB.
    {.driver = Driver::rocm, .apply = [](Quirks& quirks) { quirks.rect_locks_whole_span = true; }},
    // An APU's copies take the same way through the driver as a card's.
    {.driver = Driver::rocm, .apply = [](Quirks& quirks) { quirks.locks_unmapped_pages = true; }},

    // Intel

    // The discrete cards copy a CL_MEM_ALLOC_HOST_PTR buffer unless told to leave it on the host.
    {.extension = "cl_intel_mem_force_host_memory",
     .apply = [](Quirks& quirks) { quirks.host_flags |= kForceHostMemoryIntel; }},
    // As on ROCm.
    {.driver = Driver::intel_gpu,
     .apply = [](Quirks& quirks) { quirks.rect_locks_whole_span = true; }},
    // Seen in 2026.2: `v = -x; barrier(); use(v)` gives every work-item the same `v`.
    {.driver = Driver::intel_cpu, .apply = [](Quirks& quirks) { quirks.loses_negations = true; }},

    // Mesa

    // Staging costs three times the CPU time of the driver's own copy, and a mapped buffer takes
    // twice its size.
    {.driver = Driver::rusticl, .apply = [](Quirks& quirks) { quirks.cannot_pin = true; }},
    // 25.0 multiplies the offset by the size of a pixel, and reports no error. Which other releases
    // do so is not known.
    {.driver = Driver::rusticl,
     .apply = [](Quirks& quirks) { quirks.image_copy_needs_zero_offset = true; }},
    // 22.3 answers such an unmap with CL_INVALID_VALUE, and 25.0 takes it.
    {.driver = Driver::rusticl,
     .below_major_version = 25,
     .apply = [](Quirks& quirks) { quirks.unmap_needs_finished_map = true; }},
    // 22.3 completes the commands of one flush only all together.
    {.driver = Driver::rusticl,
     .below_major_version = 25,
     .apply = [](Quirks& quirks) { quirks.user_event_stalls_earlier_commands = true; }},
    // Doubles count as experimental.
    {.driver = Driver::rusticl,
     .apply = [](Quirks& quirks) { quirks.fp64_remedy = "set RUSTICL_FEATURES=fp64"; }},

    // From 7 on, `v = shared[i]; barrier(); shared[i] = 0; barrier(); use(v)` may use the 0.
    {.driver = Driver::pocl, .apply = [](Quirks& quirks) { quirks.repeats_loads = true; }},
    {.driver = Driver::pocl,
     .below_major_version = 7,
     .apply = [](Quirks& quirks) { quirks.repeats_loads = false; }},

    // This simulator runs a queue inside clFlush, which then waits for the user event.
    {.driver = Driver::oclgrind,
     .apply = [](Quirks& quirks) { quirks.user_event_stalls_earlier_commands = true; }},
};

Driver driver_of(const DeviceIdentity& device) {
  const std::string_view platform = device.platform;
  if (platform == "NVIDIA CUDA") return Driver::nvidia;
  if (platform == "AMD Accelerated Parallel Processing") {
    // As in "3614.0 (HSA1.1,LC)", where Windows has "3628.0 (PAL,HSAIL)".
    return device.driver_version.find("(HSA") != std::string::npos ? Driver::rocm
                                                                   : Driver::catalyst;
  }
  if (platform.starts_with("Intel(R) OpenCL")) {
    return device.kind == DeviceKind::cpu ? Driver::intel_cpu : Driver::intel_gpu;
  }
  if (platform == "rusticl") return Driver::rusticl;
  if (platform == "Portable Computing Language") return Driver::pocl;
  return platform == "Oclgrind" ? Driver::oclgrind : Driver::other;
}

/// The chip stands anywhere in a name: "Spectre", "gfx90c:xnack-", "AMD Radeon (radeonsi, renoir)".
bool names_one_of(std::string_view chips, std::string_view device_name) {
  std::string name = folded(device_name);
  std::ranges::replace_if(
      name, [](char letter) { return std::string_view("(),:_").find(letter) != std::string::npos; },
      ' ');
  std::istringstream words(name);
  for (std::string word; words >> word;) {
    if (has_extension(chips, word)) return true;
  }
  return false;
}

bool applies(const Row& row, const DeviceIdentity& device, const Quirks& so_far) {
  const DeviceKind kind = so_far.is_apu ? DeviceKind::integrated_gpu : device.kind;
  return row.driver.value_or(so_far.driver) == so_far.driver &&
         (row.below_major_version == 0 ||
          std::atoi(device.driver_version.c_str()) < row.below_major_version) &&
         row.vendor_id.value_or(device.vendor_id) == device.vendor_id &&
         row.kind.value_or(kind) == kind &&
         (row.extension.empty() || has_extension(device.extensions, row.extension)) &&
         device.name.starts_with(row.name_prefix) &&
         (row.chips.empty() || names_one_of(row.chips, device.name));
}

}  // namespace

bool has_extension(std::string_view extensions, std::string_view name) {
  return (" " + std::string(extensions) + " ").find(" " + std::string(name) + " ") !=
         std::string::npos;
}

Quirks quirks_for(const DeviceIdentity& device) {
  Quirks quirks;
  quirks.driver = driver_of(device);
  for (const Row& row : kRows) {
    if (applies(row, device, quirks)) row.apply(quirks);
  }
  return quirks;
}

}  // namespace clferry::detail
