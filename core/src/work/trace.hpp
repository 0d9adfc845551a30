#pragma once

#include <clferry/activity.hpp>

#include "base/logger.hpp"

#include <chrono>
#include <cstddef>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clferry::detail {

class TraceFile;

/// What the trace file says of an activity beyond its kind.
struct TraceLabel {
  /// Such as a kernel's name. Without one, the activity is named after its kind.
  std::string_view name = {};
  /// The position of the stream's chunk, or of the frame, that the activity belongs to.
  std::optional<std::size_t> chunk = {};
};

/// Hands an engine's activities to the caller's observer and to the trace file, which is in
/// Chrome's trace event format. Thread-safe.
class Trace {
 public:
  /// Throws if `trace_path` is given and cannot be opened.
  Trace(std::function<void(const Activity&)> observer, const std::string& trace_path,
        const std::string& device_name, Logger logger);
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;
  /// Writes the pending events.
  ~Trace();

  [[nodiscard]] bool enabled() const noexcept { return observer_ || file_ != nullptr; }
  void record(const Activity& activity, const TraceLabel& label = {}) noexcept;

  /// Records its own lifetime as time spent in one of the caller's callbacks. That goes to the file
  /// alone, since `Activity` has no such kind.
  class CallbackTimer {
   public:
    CallbackTimer(Trace& trace, TraceLabel label) noexcept;
    CallbackTimer(const CallbackTimer&) = delete;
    CallbackTimer& operator=(const CallbackTimer&) = delete;
    ~CallbackTimer();

   private:
    Trace& trace_;
    TraceLabel label_;
    std::chrono::steady_clock::time_point start_;
  };

 private:
  /// A kind of work, which has its own group of tracks in the file.
  struct Category {
    int number;
    std::string_view name;
  };

  void write(const Category& category, const Activity& activity, const TraceLabel& label) noexcept;

  std::function<void(const Activity&)> observer_;
  Logger logger_;
  TraceFile* file_ = nullptr;
  int engine_number_ = 0;
  std::mutex mutex_;
  /// For each category, when each of its tracks is free again: bars on one track must not overlap.
  std::map<int, std::vector<std::chrono::steady_clock::time_point>> tracks_;
};

}  // namespace clferry::detail
