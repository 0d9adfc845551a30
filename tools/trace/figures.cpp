#include "figures.hpp"

#include <clferry/size.hpp>
#include <support/text.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace clferry::trace {
namespace {

using support::Category;
using support::format_time;

constexpr std::size_t kNamesShown = 5;

std::string table_row(std::string_view name, std::string_view events, std::string_view busy,
                      std::string_view share, std::string_view bytes = "",
                      std::string_view rate = "") {
  const std::string row = fmt::format("  {:<31.31} {:>8} {:>9} {:>6} {:>11} {:>7}", name, events,
                                      busy, share, bytes, rate);
  return row.substr(0, row.find_last_not_of(' ') + 1) + "\n";
}

std::string share_of(double seconds, const support::Timeline& timeline) {
  return fmt::format("{:.0f}%", timeline.seconds() > 0 ? 100 * seconds / timeline.seconds() : 0);
}

/// The kernels or callbacks that took the longest.
std::string rows_by_name(const EngineWork& work, Category category) {
  std::vector<std::pair<std::string, Total>> named;
  for (const auto& [key, total] : work.by_name) {
    if (key.first == category) named.emplace_back(key.second, total);
  }
  if (named.size() == 1 && named.front().first == to_string(category)) return "";
  std::ranges::stable_sort(named, std::greater(),
                           [](const auto& each) { return each.second.seconds; });
  std::string text;
  for (const auto& [name, total] : std::span(named).first(std::min(named.size(), kNamesShown))) {
    text += table_row("  " + (name == to_string(category) ? "(no name)" : support::printable(name)),
                      std::to_string(total.events), format_time(total.seconds),
                      share_of(total.seconds, work.timeline));
  }
  return named.size() > kNamesShown
             ? text + fmt::format("    and {} more\n", named.size() - kNamesShown)
             : text;
}

std::string table_of_work(const EngineWork& work) {
  std::string text = table_row("Work", "events", "busy", "share", "bytes", "GB/s");
  for (const Category category : support::kCategories) {
    const Total& total = work.totals.at(static_cast<std::size_t>(category));
    if (total.events == 0) continue;
    const double busy = work.timeline.busy_seconds(category);
    const auto bytes = static_cast<std::size_t>(
        std::round(std::min(total.bytes, static_cast<double>(SIZE_MAX / 2))));
    text += table_row(to_string(category), std::to_string(total.events), format_time(busy),
                      share_of(busy, work.timeline), bytes != 0 ? format_size(bytes) : "",
                      bytes != 0 && busy > 0 ? support::format_rate(total.bytes / busy) : "");
    text += rows_by_name(work, category);
  }
  return text;
}

std::string describe_overlap(const support::Timeline& timeline) {
  const std::optional<double> overlap = timeline.overlap();
  return support::wrap(
      overlap ? fmt::format("{:.0f}% of the work that could have been hidden behind other work",
                            100 * *overlap)
              : "none is possible, since nearly all the work is of one kind",
      "  Overlap  ");
}

std::string describe_gaps(const support::Timeline& timeline, double origin_seconds) {
  if (timeline.longest_gaps().empty()) return "  Gaps     none\n";
  std::string text = fmt::format(
      "  Gaps     {} in all ({}) with no copy and no kernel; the longest:\n",
      format_time(timeline.all_gaps_seconds()), share_of(timeline.all_gaps_seconds(), timeline));
  for (const support::Gap& gap : timeline.longest_gaps()) {
    const double length = gap.end - gap.start;
    const double in_callbacks =
        timeline.busy_seconds(Category::callback, gap.start, gap.end) / length;
    text += support::wrap(
        support::printable(fmt::format(
            "at {:.3f} ms, between {} and {}{}", (origin_seconds + gap.start) * 1e3, gap.after,
            gap.before,
            in_callbacks >= 0.005 ? fmt::format("; {:.0f}% in callbacks", 100 * in_callbacks)
                                  : "")),
        fmt::format("  {:>8} ", format_time(length)));
  }
  return text;
}

}  // namespace

std::string figures_of(const EngineWork& work, double origin_seconds) {
  return table_of_work(work) + "\n" + describe_overlap(work.timeline) +
         describe_gaps(work.timeline, origin_seconds);
}

}  // namespace clferry::trace
