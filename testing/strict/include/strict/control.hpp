#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <thread>
#include <vector>

/// How a test steers the strict driver. Link `clferry_strict`, and name the same library in
/// OPENCL_LAYERS. Every function is thread-safe.
#pragma GCC visibility push(default)
namespace clferry::strict {

/// The byte that fills fresh memory, and the destination of a failed command.
inline constexpr std::byte kPoison{0xA5};
inline constexpr std::size_t kUnlimited = std::numeric_limits<std::size_t>::max();
/// The exit status of a program that ends with violations that nobody took, or with live objects.
inline constexpr int kExitStatus = 70;

/// The device and real driver that the strict driver imitates. docs/testing.md describes each.
enum class DeviceModel { discrete, nvidia, amd, aligned_apu, freezing_apu, rocm, rocm_apu, mesa };

/// When a memory object counts against the limits, and so where running out shows.
enum class Commit { at_creation, at_first_enqueue, at_first_execution };

struct Settings {
  DeviceModel model = DeviceModel::discrete;
  /// Seeds the delays and the order among commands that could run.
  std::uint64_t seed = 1;
  /// A command or callback is held back for up to this long, and one in 32 for ten times as long.
  std::chrono::microseconds delay{40};
  /// What a read or write takes for each MiB, by whether its host pointer lies in a mapping.
  std::chrono::milliseconds pinned_time_per_mib{0};
  std::chrono::milliseconds pageable_time_per_mib{0};
  /// How long an unflushed event may be polled, and how long the freezing APU stays frozen.
  std::chrono::milliseconds timeout{2000};
  /// Memory that can be had. The device does not report it, as if another process held the rest.
  std::size_t device_bytes = kUnlimited;
  std::size_t pinned_bytes = kUnlimited;
  /// Lowers CL_DEVICE_MAX_MEM_ALLOC_SIZE.
  std::size_t max_allocation_bytes = kUnlimited;
  Commit commit = Commit::at_first_enqueue;
  /// Runs a command although an event in its wait list has failed, as PoCL has done.
  bool run_after_failure = false;
  bool withhold_callbacks = false;
  /// Answers CL_MEM_HOST_PTR with an address that faults, where the specification has null.
  bool junk_host_pointer = false;
  /// Objects alive at exit do not fail the program.
  bool allow_leaks = false;
};

/// What to break. Numbers count from 1 at `inject`; 0 breaks nothing.
struct Fault {
  /// This call returns CL_OUT_OF_RESOURCES and does nothing, except that a release still releases.
  /// Polls that would see the same status as the last one are not counted.
  std::uint64_t call = 0;
  /// This command, in order of execution, ends with CL_OUT_OF_RESOURCES.
  std::uint64_t command = 0;
  /// From this transfer on, reads, writes and copies report success and move nothing.
  std::uint64_t drop_from = 0;
  /// Counts only calls, or commands made by calls, whose name starts with this.
  std::string only{};
  /// If set, `call` counts only this thread's calls.
  std::thread::id thread{};
};

/// The rules whose breach is reported.
enum class Rule {
  mapped_buffer_used,
  unflushed_wait,
  poll_without_wait,
  dead_mapped_pointer,
  copy_leaves_mapping,
  overlapping_host_ranges,
  huge_command,
  unsafe_migration,
  dead_handle,
  abandoned_user_event,
  blocking_in_callback,
  two_busy_queues,
  call_after_shutdown,
  unsupported_call,
};

struct Violation {
  Rule rule;
  std::string message;
};

struct Counters {
  std::uint64_t calls = 0;
  /// Questions about an event's status, with the repeated ones that `calls` leaves out.
  std::uint64_t polls = 0;
  std::uint64_t commands = 0;
  std::uint64_t kernels = 0;
  std::uint64_t allocations = 0;
  /// Of the allocations, those that CL_MEM_USE_PERSISTENT_MEM_AMD made visible to the host.
  std::uint64_t persistent_allocations = 0;
  /// Bytes of reads and writes, by whether the host pointer lay in a mapping.
  std::uint64_t pinned_transfer_bytes = 0;
  std::uint64_t pageable_transfer_bytes = 0;
  /// Bytes of CL_MEM_USE_HOST_PTR objects that were used in place, and that were silently copied.
  std::uint64_t zero_copy_bytes = 0;
  std::uint64_t hidden_copy_bytes = 0;
  /// Host pages that ROCm or Intel's driver would lock for a read or write, in bytes.
  std::uint64_t locked_bytes = 0;
  /// Flushes of a read or write that followed another such flush of the same queue, with none of
  /// another queue between. On ROCm the link falls idle at each.
  std::uint64_t link_stalls = 0;
  std::size_t peak_device_bytes = 0;
  std::size_t peak_pinned_bytes = 0;
  std::size_t peak_events = 0;
};

/// Whether the loader has put this layer in place, which it does at the first OpenCL call.
bool loaded();

/// At first, the defaults with the CLFERRY_STRICT_* variables applied.
Settings settings();
/// Change the model only while no object is alive. Also unfreezes the freezing APU.
void configure(const Settings& settings);

/// Replaces the fault to come.
void inject(const Fault& fault);
/// What has been broken since `inject`, such as "clFlush"; empty if the count was never reached.
std::string injected();

/// No command starts between these two.
void stop_device();
void start_device();
/// Returns once no command can run and no callback is due.
void wait_until_idle();

Counters counters();
/// Zeroes the counts, and lowers the peaks to what is in use now.
void reset_counters();
/// The part of `Counters::calls` that the calling thread has made since it began.
std::uint64_t calls_by_this_thread();

/// The violations so far. Those that a test takes no longer fail the program.
std::vector<Violation> take_violations();
/// One line for each object that the program still holds a reference to.
std::vector<std::string> live_objects();

}  // namespace clferry::strict
#pragma GCC visibility pop
