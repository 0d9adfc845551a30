#pragma once

#include <clferry/activity.hpp>

#include "base/logger.hpp"

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

namespace clferry::detail {

class TraceFile;

/// Hands an engine's activities to the caller's observer and to the trace file. Thread-safe.
class Trace {
 public:
  /// Throws if `trace_path` is given and cannot be written.
  Trace(std::function<void(const Activity&)> observer, const std::string& trace_path,
           const std::string& device_name, Logger logger);

  [[nodiscard]] bool enabled() const noexcept { return observer_ || file_ != nullptr; }
  void record(const Activity& activity) noexcept;

 private:
  void trace(const Activity& activity);

  std::function<void(const Activity&)> observer_;
  Logger logger_;
  TraceFile* file_ = nullptr;
  int track_group_ = 0;
  std::mutex mutex_;
  /// For each kind, when each of its tracks is free again; bars on one track must not overlap.
  std::map<Activity::Kind, std::vector<std::chrono::steady_clock::time_point>> tracks_;
};

}  // namespace clferry::detail
