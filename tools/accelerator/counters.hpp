#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>

namespace clferry::accelerator {

enum class Direction { to_device, to_host };

/// How a program asked for bytes to move.
enum class Method {
  copy,          ///< A read or a write.
  creation,      ///< `CL_MEM_COPY_HOST_PTR`
  host_pointer,  ///< `CL_MEM_USE_HOST_PTR`, where the driver moves bytes when it sees fit.
  map,
  svm,
};

/// Whether a transfer was taken over, or the reason why it was passed on to the driver.
enum class Decision {
  taken_over,
  too_small,
  pinned,
  shared_memory,
  single_queue,
  no_pinned_memory,
  path_setting,
  unsafe,
  queue_busy,
  no_engine,
  unsupported,  ///< Transfers of this method are never taken over.
};

inline constexpr std::size_t kMethods = static_cast<std::size_t>(Method::svm) + 1;
inline constexpr std::size_t kDecisions = static_cast<std::size_t>(Decision::unsupported) + 1;

/// The transfers of one method, decision and direction.
struct Counter {
  std::atomic<std::uint64_t> calls;
  std::atomic<std::uint64_t> bytes;
  /// A transfer's time is known only once it has ended, so these two may lag behind.
  std::atomic<std::uint64_t> timed_bytes;
  std::atomic<std::uint64_t> nanoseconds;

  void count(std::size_t moved_bytes);
  void add_time(std::size_t moved_bytes, std::chrono::nanoseconds time);
};

/// What the layer has done. `clferry run` keeps this in a file that all the program's processes
/// map, so that it holds their sum and survives a crash.
class Counters {
 public:
  /// The environment variable that names that file.
  static constexpr const char* kVariable = "CLFERRY_INTERNAL_COUNTERS";

  /// The counters in the file at `path`, mapped until the process ends; null if it holds none.
  [[nodiscard]] static Counters* map(const char* path);

  [[nodiscard]] Counter& at(Method method, Decision decision, Direction direction);

  /// Whether any process has called OpenCL through the layer.
  std::atomic<bool> layer_was_loaded;
  /// Asks the layer to time the transfers that it passes on, which needs queue profiling.
  std::atomic<bool> wants_times;

 private:
  std::array<std::array<std::array<Counter, 2>, kDecisions>, kMethods> counters_;
};

/// The counters that `Counters::kVariable` names, or failing that private ones.
[[nodiscard]] Counters& counters();

}  // namespace clferry::accelerator
