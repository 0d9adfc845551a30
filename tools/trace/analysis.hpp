#pragma once

// Gathers a trace's events into a timeline and totals for each engine, in bounded memory.

#include "reader.hpp"

#include <support/timeline.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <limits>
#include <map>
#include <optional>
#include <queue>
#include <set>
#include <string>
#include <vector>

namespace clferry::trace {

/// The part of a trace to look at, in seconds from its first event.
struct TimeRange {
  double from = 0;
  double to = std::numeric_limits<double>::infinity();
};

struct Total {
  std::uint64_t events = 0;
  /// An event that the range cuts counts with the share that lies inside.
  double bytes = 0;
  double seconds = 0;
};

struct EngineWork {
  std::string device_name;
  /// Its times start at `TimeRange::from`.
  support::Timeline timeline = {};
  std::array<Total, support::kCategories.size()> totals = {};
  /// The totals of kernels and of callbacks, by name.
  std::map<std::pair<support::Category, std::string>, Total> by_name = {};
};

class Analysis {
 public:
  /// A trace has its events in the order in which they ended, more or less. `window` of them are
  /// held back at a time, to sort them by their starts.
  explicit Analysis(TimeRange range = {}, std::size_t window = std::size_t{1} << 19)
      : range_(range), window_(window) {}

  void name_engine(std::int64_t engine, std::string_view device_name);
  void add(const Event& event);
  /// Call after the last event.
  void finish();

  /// In the order of their first events. Beyond a few dozen, the last stands for all the others.
  [[nodiscard]] const std::deque<EngineWork>& engines() const { return engines_; }

  /// From the first event's start to the last one's end, whatever the range.
  [[nodiscard]] double trace_seconds() const { return trace_seconds_; }

  /// Events that came too late for the window. They count in the totals, but in the timeline only
  /// as far as they outlast the others.
  [[nodiscard]] std::size_t late_events() const { return late_events_; }

 private:
  struct HeldEvent {
    double start_us;
    double duration_us;
    std::uint64_t bytes;
    std::uint64_t chunk;  ///< One more than its number, or zero.
    const std::string* name;
    std::uint32_t engine;
    support::Category category;

    bool operator>(const HeldEvent& other) const { return start_us > other.start_us; }
  };

  [[nodiscard]] std::uint32_t position_of(std::int64_t engine);
  [[nodiscard]] const std::string* intern(std::string_view name);
  void release_earliest();

  TimeRange range_;
  std::size_t window_;
  std::priority_queue<HeldEvent, std::deque<HeldEvent>, std::greater<>> held_;
  std::set<std::string, std::less<>> names_;
  std::map<std::int64_t, const std::string*> device_names_;
  std::map<std::int64_t, std::uint32_t> positions_;
  std::deque<EngineWork> engines_;
  std::optional<double> origin_us_;
  double latest_start_us_ = 0;
  double trace_seconds_ = 0;
  std::size_t late_events_ = 0;
};

}  // namespace clferry::trace
