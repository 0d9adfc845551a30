#pragma once

// What a program used, for `clferry run --summary`.

#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace clferry::cal {

/// Tables of totals in memory that the command and all of the program's processes map, so that the
/// command can print them however the program ends. Zeros are an empty `Usage`. Adding
/// takes no lock, since a process may die at any moment.
class Usage {
 public:
  enum class Table { calls, refusals, extensions, resources, copies, builds, launches };

  struct Amount {
    std::uint64_t count = 1;
    std::uint64_t bytes = 0;
    std::chrono::nanoseconds time = {};
  };

  struct Row {
    std::atomic<std::uint64_t> key;  ///< 0 while the row is free.
    std::atomic<std::uint64_t> count;
    std::atomic<std::uint64_t> bytes;
    std::atomic<std::uint64_t> time_ns;
    std::array<char, 480> label;  ///< Ends with a zero.
  };
  using Rows = std::array<Row, 256>;

  /// Holds the memory's name. The command sets it; it is not for users.
  static constexpr const char* kVariable = "CLFERRY_CAL_USAGE_FILE";

  /// The tables that `kVariable` names, or null if no summary is wanted.
  [[nodiscard]] static Usage* of_process() noexcept;

  /// Maps the shared memory of this name until the process ends. Null if it cannot.
  [[nodiscard]] static Usage* map(const std::string& name) noexcept;

  /// Adds to the row with this label. Refusals that differ only in their digits share a row. When
  /// a table is full, its last row takes all that is new.
  void add(Table table, std::string_view label, const Amount& amount) noexcept;

  [[nodiscard]] const Rows& rows(Table table) const {
    return tables_[static_cast<std::size_t>(table)];
  }

 private:
  std::array<Rows, static_cast<std::size_t>(Table::launches) + 1> tables_;
};

/// `Usage::add`, if a summary is wanted.
inline void count_usage(Usage::Table table, std::string_view label,
                        const Usage::Amount& amount = {}) noexcept {
  if (Usage* const usage = Usage::of_process()) usage->add(table, label, amount);
}

/// Counts one use, which takes as long as this lives. `label` must live as long.
class TimedUsage {
 public:
  TimedUsage(Usage::Table table, std::string_view label) : table_(table), label_(label) {}
  TimedUsage(const TimedUsage&) = delete;
  ~TimedUsage() {
    if (usage_ != nullptr) usage_->add(table_, label_, {.time = Clock::now() - start_});
  }

 private:
  using Clock = std::chrono::steady_clock;

  Usage::Table table_;
  std::string_view label_;
  Usage* usage_ = Usage::of_process();
  Clock::time_point start_ = usage_ != nullptr ? Clock::now() : Clock::time_point();
};

}  // namespace clferry::cal
