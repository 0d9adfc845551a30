#include "analysis.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace clferry::trace {
namespace {

using support::Category;

constexpr std::size_t kMostEngines = 32;
constexpr std::size_t kMostNames = 4096;
constexpr std::size_t kLongestNameBytes = 100;

/// Cuts a long name between two characters of UTF-8.
std::string_view shortened(std::string_view name) {
  std::size_t end = std::min(name.size(), kLongestNameBytes);
  while (end < name.size() && end > 0 && (static_cast<unsigned char>(name[end]) & 0xC0U) == 0x80)
    --end;
  return name.substr(0, end);
}

/// Such as "kernel blur of chunk 3".
std::string label_of(Category category, const std::string& name, std::uint64_t chunk) {
  std::string label(to_string(category));
  const bool names_code = category == Category::kernel || category == Category::callback;
  if (!name.empty()) label = names_code && !name.starts_with(label) ? label + " " + name : name;
  return chunk == 0 ? label : fmt::format("{} of chunk {}", label, chunk - 1);
}

}  // namespace

const std::string* Analysis::intern(std::string_view name) {
  name = shortened(name);
  if (const auto found = names_.find(name); found != names_.end()) return &*found;
  return &*names_.emplace(names_.size() < kMostNames ? name : "(others)").first;
}

void Analysis::name_engine(std::int64_t engine, std::string_view device_name) {
  if (device_name.empty()) return;
  if (const auto found = positions_.find(engine); found != positions_.end()) {
    engines_[found->second].device_name = shortened(device_name);
    return;
  }
  if (device_names_.size() == kMostNames) device_names_.erase(device_names_.begin());
  device_names_[engine] = intern(device_name);
}

std::uint32_t Analysis::position_of(std::int64_t engine) {
  if (const auto found = positions_.find(engine); found != positions_.end()) return found->second;
  if (engines_.size() == kMostEngines) engines_.push_back({"All other engines"});
  if (engines_.size() > kMostEngines) return kMostEngines;
  const auto named = device_names_.find(engine);
  engines_.push_back({named != device_names_.end() ? *named->second : "Unnamed device"});
  return positions_[engine] = static_cast<std::uint32_t>(engines_.size() - 1);
}

void Analysis::add(const Event& event) {
  held_.push({event.start_us, event.duration_us, event.bytes, event.chunk ? *event.chunk + 1 : 0,
              intern(event.name), position_of(event.engine), event.category});
  if (held_.size() > window_) release_earliest();
}

void Analysis::finish() {
  while (!held_.empty()) release_earliest();
}

void Analysis::release_earliest() {
  const HeldEvent event = held_.top();
  held_.pop();
  if (!origin_us_) origin_us_ = latest_start_us_ = event.start_us;
  if (event.start_us < latest_start_us_) ++late_events_;
  latest_start_us_ = std::max(latest_start_us_, event.start_us);

  const double start = (event.start_us - *origin_us_) / 1e6;
  const double end = (event.start_us - *origin_us_ + event.duration_us) / 1e6;
  trace_seconds_ = std::max(trace_seconds_, end);
  const double from = std::max(start, range_.from);
  const double to = std::min(end, range_.to);
  if (to < from || (to == from && end > start)) return;

  EngineWork& work = engines_[event.engine];
  work.timeline.add({event.category, from - range_.from, to - range_.from,
                     label_of(event.category, *event.name, event.chunk)});
  const auto count_in = [&](Total& total) {
    ++total.events;
    total.bytes +=
        static_cast<double>(event.bytes) * (end > start ? (to - from) / (end - start) : 1);
    total.seconds += to - from;
  };
  count_in(work.totals.at(static_cast<std::size_t>(event.category)));
  if (event.category == Category::kernel || event.category == Category::callback) {
    count_in(work.by_name[{event.category, *event.name}]);
  }
}

}  // namespace clferry::trace
