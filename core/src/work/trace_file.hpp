#pragma once

#include "base/logger.hpp"
#include "base/system.hpp"

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

namespace clferry::detail {

/// A JSON array of trace events, shared by the engines that name the same file. Thread-safe.
///
/// A thread of its own does the writing, about ten times a second, so that a slow disk, a full one
/// or a closed pipe costs the program nothing but its trace. A file is whole JSON after each write.
/// A pipe or a standard stream never gets the closing bracket, which the format allows.
class TraceFile {
 public:
  /// The file stays open until the process ends. Throws if it cannot be opened.
  [[nodiscard]] static TraceFile& open(const std::string& path, const Logger& logger);

  /// A number that tells one engine's events from the others'.
  [[nodiscard]] int next_engine_number() noexcept { return ++engines_; }

  /// Adds one JSON object, and never waits for the file.
  void append(std::string_view event);

  /// Waits until all events are written, or until the file has taken nothing for a second.
  void flush() noexcept;

 private:
  TraceFile(std::filesystem::path path, const Logger& logger);

  void write_for_ever();
  [[nodiscard]] bool write(std::string events);

  Logger logger_;
  std::optional<system::OutputFile> file_;
  int owner_process_ = system::process_id();
  std::atomic<int> engines_ = 0;
  bool has_written_ = false;  ///< Only the writing thread uses this.

  std::timed_mutex mutex_;
  std::condition_variable_any changed_;
  std::string pending_;  ///< Events, each followed by a comma and a line break.
  std::uint64_t appended_bytes_ = 0;
  std::uint64_t written_bytes_ = 0;
  bool flush_wanted_ = false;
  bool has_dropped_events_ = false;
  bool has_failed_ = false;
};

}  // namespace clferry::detail
