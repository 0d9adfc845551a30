#include "report.hpp"

#include <support/drawing.hpp>

#include <fmt/format.h>

#include <array>
#include <vector>

namespace overlap {
namespace {

using clferry::support::Category;
using clferry::support::Panel;

constexpr std::array kSteps = {Category::host_copy, Category::upload, Category::kernel,
                               Category::download};

std::vector<Panel> panels_of(std::span<const Outcome> outcomes) {
  std::vector<Panel> panels;
  for (const Outcome& outcome : outcomes)
    panels.push_back({std::string(outcome.name), outcome.description, &outcome.timeline});
  return panels;
}

}  // namespace

std::string table(std::span<const Outcome> outcomes, std::size_t bytes, bool with_steps) {
  std::string text = "Method     Time ms     GB/s  Speed-up  Overlap";
  if (with_steps) {
    for (const Category step : kSteps) text += fmt::format("  {:>9} ms", to_string(step));
    text += "     set-up ms";
  }
  for (const Outcome& outcome : outcomes) {
    const Timeline& timeline = outcome.timeline;
    const std::optional<double> overlap = timeline.overlap();
    text +=
        fmt::format("\n{:<8}{:10.3f}{:9.2f}{:9.2f}x{:>9}", outcome.name, timeline.seconds() * 1e3,
                    static_cast<double>(bytes) / timeline.seconds() / 1e9,
                    outcomes.front().timeline.seconds() / timeline.seconds(),
                    overlap ? fmt::format("{:.0f}%", *overlap * 100) : "-");
    if (with_steps) {
      for (const Category step : kSteps)
        text += fmt::format("{:14.3f}", timeline.busy_seconds(step) * 1e3);
      text += fmt::format("{:14.3f}", outcome.set_up_seconds * 1e3);
    }
  }
  return text + "\n";
}

std::string text_timelines(std::span<const Outcome> outcomes) {
  return clferry::support::draw_as_text({"", panels_of(outcomes)});
}

void write_svg(std::span<const Outcome> outcomes, const std::string& title,
               const std::string& path) {
  clferry::support::draw_as_svg({title, panels_of(outcomes)}, path);
}

}  // namespace overlap
