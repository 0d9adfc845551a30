#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>

namespace clferry::accelerator {

enum class Direction { write, read };

/// What became of a copy: taken over, or the reason why it went to the driver.
enum class Verdict {
  taken_over,
  small,
  pinned,
  shared_memory,
  single_queue,
  unproven,
  queue_busy,
  no_engine,
};

/// What the layer has done. `clferry run` keeps one in a file that all the program's processes
/// map, so that it holds their sum, and survives a crash.
class Ledger {
 public:
  /// Names that file.
  static constexpr const char* kVariable = "CLFERRY_INTERNAL_LEDGER";

  /// The ledger in the file at `path`, mapped for good; null if that is none.
  [[nodiscard]] static Ledger* map(const char* path);

  void count_process() { ++processes_; }
  void count(Verdict verdict, Direction direction, std::size_t bytes);

  /// Whether any process has called OpenCL through the layer.
  [[nodiscard]] bool was_loaded() const { return processes_ != 0; }

  /// Reads and writes together.
  [[nodiscard]] std::uint64_t copies(Verdict verdict) const;

  /// A table of copies and bytes by verdict.
  [[nodiscard]] std::string summary() const;

 private:
  struct Tally {
    std::atomic<std::uint64_t> copies;
    std::atomic<std::uint64_t> bytes;
  };

  static constexpr std::size_t kVerdicts = static_cast<std::size_t>(Verdict::no_engine) + 1;

  std::atomic<std::uint64_t> processes_;
  std::array<std::array<Tally, 2>, kVerdicts> tallies_;
};

/// The ledger that `Ledger::kVariable` names, or failing that a private one.
[[nodiscard]] Ledger& ledger();

}  // namespace clferry::accelerator
