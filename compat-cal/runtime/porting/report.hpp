#pragma once

// What --replace and --compare tell the user, on standard error. Thread-safe.

#include <chrono>
#include <filesystem>
#include <string>

namespace clferry::cal {

/// How one launch of a replacement came out beside the IL's.
struct ComparisonResult {
  std::string difference;  ///< The first, in words; empty if the results agree.
  bool has_close_floats = false;
  std::chrono::nanoseconds il_time{};
  std::chrono::nanoseconds replacement_time{};
};

/// Has the totals of the comparisons printed at exit, and a warning about the files of `folder`
/// that no kernel asked for. Call it after the driver has started.
void report_at_exit(const std::filesystem::path& folder);

void report_file_found(const std::filesystem::path& file);
void report_replacement(const std::filesystem::path& file);

/// A file's first launch and its first difference are printed at once, since the program may never
/// reach its exit.
void report_comparison(const std::filesystem::path& file, const ComparisonResult& result);

}  // namespace clferry::cal
