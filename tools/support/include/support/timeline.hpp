#pragma once

// When each kind of work was going on. It takes any number of bars in bounded memory.

#include <clferry/activity.hpp>

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace clferry::support {

/// The kinds of work, in the order of their rows in a drawing.
enum class Category { callback, host_copy, upload, kernel, device_copy, download };

inline constexpr std::array kCategories = {Category::callback,    Category::host_copy,
                                           Category::upload,      Category::kernel,
                                           Category::device_copy, Category::download};

[[nodiscard]] Category category_of(Activity::Kind kind);

/// The category's name in a trace.
[[nodiscard]] std::string_view to_string(Category category);

/// One piece of work. Times are in seconds from the start of the timeline.
struct Bar {
  Category category = Category::kernel;
  double start = 0;
  double end = 0;
  std::string label = {};
};

/// A stretch of one row: a bar, or several that have been merged because a row had too many.
struct Segment {
  double start = 0;
  double end = 0;
  double busy_seconds = 0;
  std::string label = {};
};

/// A time in which nothing was being copied or computed, with the labels of the bars around it.
struct Gap {
  double start = 0;
  double end = 0;
  std::string after = {};
  std::string before = {};
};

/// Time in callbacks is drawn, but counts neither as overlap nor against a gap.
class Timeline {
 public:
  /// Bars must come in the order of their starts. Of one that comes late, the part before the end
  /// of earlier bars is lost.
  void add(const Bar& bar);

  /// Makes the timeline at least this long.
  void extend_to(double seconds);
  [[nodiscard]] double seconds() const { return seconds_; }

  /// In order, and never overlapping.
  [[nodiscard]] std::span<const Segment> segments(Category category) const;

  /// How long any bar of `category` was running. A moment never counts twice.
  [[nodiscard]] double busy_seconds(Category category) const;
  /// The same between two times. It is an estimate where those cut through a merged segment.
  [[nodiscard]] double busy_seconds(Category category, double from, double to) const;

  /// Of the work outside the busiest category, the share that was hidden behind other work: 0 for
  /// one step after another, 1 for a perfect pipeline. Empty when there is next to nothing to hide.
  [[nodiscard]] std::optional<double> overlap() const;

  /// The three longest, longest first.
  [[nodiscard]] std::span<const Gap> longest_gaps() const { return gaps_; }
  [[nodiscard]] double all_gaps_seconds() const { return all_gaps_seconds_; }

 private:
  void add_to_row(const Bar& bar);
  void note_gap_before(const Bar& bar);

  double seconds_ = 0;
  std::array<std::vector<Segment>, kCategories.size()> rows_;
  /// The bar that ends last so far, and the time in which any bar was running.
  std::optional<Bar> last_to_end_;
  double working_seconds_ = 0;
  std::vector<Gap> gaps_;
  double all_gaps_seconds_ = 0;
};

}  // namespace clferry::support
