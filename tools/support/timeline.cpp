#include <support/timeline.hpp>

#include <algorithm>
#include <functional>

namespace clferry::support {
namespace {

constexpr std::size_t kMostSegments = 4096;
constexpr std::size_t kMostGaps = 3;

/// Merges neighbours into segments of at most a thousandth of the row, which halves their number.
void merge_segments(std::vector<Segment>& row) {
  const double longest = (row.back().end - row.front().start) / (kMostSegments / 4.0);
  std::vector<Segment> merged;
  for (Segment& segment : row) {
    if (merged.empty() || segment.end - merged.back().start > longest) {
      merged.push_back(std::move(segment));
      continue;
    }
    merged.back().end = segment.end;
    merged.back().busy_seconds += segment.busy_seconds;
    merged.back().label.clear();
  }
  row = std::move(merged);
}

}  // namespace

Category category_of(Activity::Kind kind) {
  return *std::ranges::find(kCategories, clferry::to_string(kind),
                            [](Category each) { return to_string(each); });
}

std::string_view to_string(Category category) {
  constexpr std::array<std::string_view, kCategories.size()> kNames = {
      "callback", "host copy", "upload", "kernel", "device copy", "download"};
  return kNames.at(static_cast<std::size_t>(category));
}

void Timeline::add(const Bar& bar) {
  extend_to(bar.end);
  add_to_row(bar);
  if (bar.category == Category::callback) return;
  note_gap_before(bar);
  const double covered_until = last_to_end_ ? std::max(last_to_end_->end, bar.start) : bar.start;
  if (bar.end < covered_until) return;
  working_seconds_ += bar.end - covered_until;
  last_to_end_ = bar;
}

void Timeline::add_to_row(const Bar& bar) {
  std::vector<Segment>& row = rows_.at(static_cast<std::size_t>(bar.category));
  const double start = row.empty() ? bar.start : std::max(bar.start, row.back().end);
  if (bar.end <= start) return;
  row.push_back({start, bar.end, bar.end - start, bar.label});
  if (row.size() >= kMostSegments) merge_segments(row);
}

void Timeline::note_gap_before(const Bar& bar) {
  if (!last_to_end_ || bar.start <= last_to_end_->end) return;
  const double length = bar.start - last_to_end_->end;
  all_gaps_seconds_ += length;
  const auto place = std::ranges::upper_bound(gaps_, length, std::greater(),
                                              [](const Gap& gap) { return gap.end - gap.start; });
  if (static_cast<std::size_t>(place - gaps_.begin()) == kMostGaps) return;
  gaps_.insert(place, {last_to_end_->end, bar.start, last_to_end_->label, bar.label});
  if (gaps_.size() > kMostGaps) gaps_.pop_back();
}

void Timeline::extend_to(double seconds) { seconds_ = std::max(seconds_, seconds); }

std::span<const Segment> Timeline::segments(Category category) const {
  return rows_.at(static_cast<std::size_t>(category));
}

double Timeline::busy_seconds(Category category) const {
  return busy_seconds(category, 0, seconds_);
}

double Timeline::busy_seconds(Category category, double from, double to) const {
  double busy = 0;
  for (const Segment& segment : segments(category)) {
    const double inside = std::min(segment.end, to) - std::max(segment.start, from);
    if (inside > 0) busy += inside * (segment.busy_seconds / (segment.end - segment.start));
  }
  return busy;
}

std::optional<double> Timeline::overlap() const {
  double sum = 0;
  double busiest = 0;
  for (const Category category : kCategories) {
    const double busy = category != Category::callback ? busy_seconds(category) : 0;
    sum += busy;
    busiest = std::max(busiest, busy);
  }
  const double could_hide = sum - busiest;
  if (could_hide <= working_seconds_ / 100) return std::nullopt;
  return std::clamp((sum - working_seconds_) / could_hide, 0.0, 1.0);
}

}  // namespace clferry::support
