#include "report.hpp"

#include <fmt/format.h>
#include <langinfo.h>

#include <algorithm>
#include <array>
#include <clocale>
#include <cmath>

namespace overlap {
namespace {

double longest_seconds(std::span<const Outcome> outcomes) {
  double longest = 0;
  for (const Outcome& outcome : outcomes) longest = std::max(longest, outcome.timeline.seconds);
  return longest;
}

std::vector<Lane> used_lanes(const Timeline& timeline) {
  std::vector<Lane> used;
  std::copy_if(kLanes.begin(), kLanes.end(), std::back_inserter(used),
               [&](Lane lane) { return timeline.busy_seconds(lane) > 0; });
  return used;
}

bool locale_is_utf8() {
  std::setlocale(LC_CTYPE, "");
  return std::string_view(nl_langinfo(CODESET)) == "UTF-8";
}

/// One lane, each column shaded by how busy it was.
std::string shade(const Timeline& timeline, Lane lane, double column_seconds) {
  using Shades = std::array<std::string_view, 4>;
  static const Shades shades =
      locale_is_utf8() ? Shades{" ", "░", "▒", "█"} : Shades{" ", ".", "=", "#"};
  std::string row;
  for (int column = 0; (column + 0.01) * column_seconds < timeline.seconds; ++column) {
    const double from = column * column_seconds;
    const double share = timeline.busy_seconds(lane, from, from + column_seconds) / column_seconds;
    row += shades.at(static_cast<std::size_t>(std::clamp(std::ceil(share * 3), 0.0, 3.0)));
  }
  return row.substr(0, row.find_last_not_of(' ') + 1);
}

std::string xml_text(std::string_view text) {
  std::string escaped;
  for (const char character : text) {
    if (character == '&') {
      escaped += "&amp;";
    } else if (character == '<') {
      escaped += "&lt;";
    } else {
      escaped += character;
    }
  }
  return escaped;
}

std::string_view colour_of(Lane lane) {
  switch (lane) {
    case Lane::upload:
      return "#0072b2";
    case Lane::kernel:
      return "#e69f00";
    case Lane::download:
      return "#009e73";
    default:
      return "#8c8c8c";
  }
}

/// A step of 1, 2 or 5 times a power of ten that cuts `span` into at most ten.
double tick_step(double span) {
  const double power = std::pow(10, std::floor(std::log10(span / 10)));
  for (const double multiple : {1, 2, 5}) {
    if (span / (multiple * power) <= 10) return multiple * power;
  }
  return 10 * power;
}

}  // namespace

std::string table(std::span<const Outcome> outcomes, std::size_t bytes, bool with_steps) {
  std::string text = "Method     Time ms     GB/s  Speed-up  Overlap";
  if (with_steps) {
    for (const Lane lane : kLanes) text += fmt::format("  {:>9} ms", to_string(lane));
    text += "     set-up ms";
  }
  for (const Outcome& outcome : outcomes) {
    const Timeline& timeline = outcome.timeline;
    const std::optional<double> overlap = timeline.overlap();
    text += fmt::format("\n{:<8}{:10.3f}{:9.2f}{:9.2f}x{:>9}", outcome.name, timeline.seconds * 1e3,
                        static_cast<double>(bytes) / timeline.seconds / 1e9,
                        outcomes.front().timeline.seconds / timeline.seconds,
                        overlap ? fmt::format("{:.0f}%", *overlap * 100) : "-");
    if (with_steps) {
      for (const Lane lane : kLanes)
        text += fmt::format("{:14.3f}", timeline.busy_seconds(lane) * 1e3);
      text += fmt::format("{:14.3f}", outcome.set_up_seconds * 1e3);
    }
  }
  return text + "\n";
}

std::string text_timelines(std::span<const Outcome> outcomes) {
  constexpr int kColumns = 66;
  const double longest = longest_seconds(outcomes);
  std::string text;
  for (const Outcome& outcome : outcomes) {
    text += fmt::format("{}: {}\n", outcome.name, outcome.description);
    for (const Lane lane : used_lanes(outcome.timeline)) {
      text += fmt::format("  {:<10}|{}\n", to_string(lane),
                          shade(outcome.timeline, lane, longest / kColumns));
    }
  }
  return text +
         fmt::format("{:12}0{:->{}}\n", "", fmt::format(" {:.3f} ms", longest * 1e3), kColumns);
}

std::string svg_timelines(std::span<const Outcome> outcomes, std::string_view title) {
  constexpr double kWidth = 960;
  constexpr double kLeft = 96;
  constexpr double kRight = 32;
  constexpr double kLaneHeight = 16;
  const double longest = longest_seconds(outcomes);
  const auto x_of = [&](double seconds) {
    return kLeft + std::clamp(seconds / longest, 0.0, 1.0) * (kWidth - kLeft - kRight);
  };

  std::string body =
      fmt::format(R"(<text x="16" y="28" font-size="16" font-weight="bold">{}</text>)"
                  "\n",
                  xml_text(title));
  double y = 36;
  for (const Outcome& outcome : outcomes) {
    y += 26;
    body += fmt::format(
        R"(<text x="16" y="{}" font-size="13"><tspan font-weight="bold">{}, {:.2f} ms:</tspan> {}</text>)"
        "\n",
        y, outcome.name, outcome.timeline.seconds * 1e3, xml_text(outcome.description));
    y += 8;
    for (const Lane lane : used_lanes(outcome.timeline)) {
      body += fmt::format(R"(<text x="{}" y="{}" text-anchor="end" fill="#555">{}</text>)"
                          R"(<rect x="{}" y="{}" width="{}" height="13" fill="#f3f3f3"/>)"
                          "\n<g fill=\"{}\">",
                          kLeft - 8, y + 11, to_string(lane), kLeft, y, x_of(longest) - kLeft,
                          colour_of(lane));
      for (const Bar& bar : outcome.timeline.bars) {
        if (bar.lane != lane) continue;
        // A sliver is left free, so that neighbours stay apart.
        const double width = x_of(bar.end) - x_of(bar.start);
        body += fmt::format(R"(<rect x="{:.2f}" y="{}" width="{:.2f}" height="13"/>)",
                            x_of(bar.start), y, std::max(0.3, width - std::min(0.7, width / 8)));
      }
      body += "</g>\n";
      y += kLaneHeight;
    }
  }

  y += 8;
  const double step = tick_step(longest);
  for (int tick = 0; tick * step <= longest; ++tick) {
    body +=
        fmt::format(R"(<path d="M{0:.1f} {1}v5" stroke="#555"/>)"
                    R"(<text x="{0:.1f}" y="{2}" text-anchor="middle" fill="#555">{3:g} ms</text>)"
                    "\n",
                    x_of(tick * step), y, y + 19, tick * step * 1e3);
  }
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}")"
      R"( font-family="sans-serif" font-size="12">)"
      "\n"
      R"(<rect width="{0}" height="{1}" fill="white"/><path d="M{2} {3}H{4}" stroke="#555"/>)"
      "\n{5}</svg>\n",
      kWidth, y + 32, kLeft, y, x_of(longest), body);
}

}  // namespace overlap
