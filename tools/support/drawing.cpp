#include <support/drawing.hpp>

#include <support/system.hpp>
#include <support/text.hpp>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <fstream>
#include <sstream>
#include <system_error>

namespace clferry::support {
namespace {

double axis_seconds(const Drawing& drawing) {
  double longest = 1e-9;
  for (const Panel& panel : drawing.panels) longest = std::max(longest, panel.timeline->seconds());
  return longest;
}

std::vector<Category> used_categories(const Timeline& timeline) {
  std::vector<Category> used;
  std::ranges::copy_if(kCategories, std::back_inserter(used),
                       [&](Category each) { return !timeline.segments(each).empty(); });
  return used;
}

// Text

constexpr int kColumns = 66;

/// Each column is shaded by how busy it was.
std::string text_row(const Timeline& timeline, Category category, double column_seconds) {
  using Shades = std::array<std::string_view, 4>;
  static const Shades shades =
      locale_is_utf8() ? Shades{" ", "░", "▒", "█"} : Shades{" ", ".", "=", "#"};
  std::string row;
  for (int column = 0; column < kColumns; ++column) {
    const double from = column * column_seconds;
    const double share =
        timeline.busy_seconds(category, from, from + column_seconds) / column_seconds;
    // The margin keeps a rounding error from shading the column next to a bar.
    row += shades.at(static_cast<std::size_t>(std::clamp(std::ceil(share * 3 - 1e-9), 0.0, 3.0)));
  }
  return fmt::format("  {:<11}|{}\n", to_string(category),
                     row.substr(0, row.find_last_not_of(' ') + 1));
}

std::string text_axis(const Drawing& drawing) {
  const std::string first = fmt::format("{:.9g} ", drawing.origin_seconds * 1e3);
  const std::string last =
      fmt::format(" {:.3f} ms", (drawing.origin_seconds + axis_seconds(drawing)) * 1e3);
  return fmt::format("{:14}{}{:->{}}\n", "", first, last, kColumns - first.size());
}

// SVG

constexpr double kWidth = 960;
constexpr double kLeft = 96;
constexpr double kRight = kWidth - 32;
constexpr double kLineHeight = 16;

std::string xml_text(std::string_view text) {
  // The round trip replaces bytes that are not UTF-8.
  using nlohmann::json;
  const std::string valid =
      json::parse(json(printable(text)).dump(-1, ' ', false, json::error_handler_t::replace));
  std::string escaped;
  for (const char character : valid) {
    if (character == '&' || character == '<' || character == '>') {
      escaped += fmt::format("&#{};", static_cast<int>(character));
    } else {
      escaped += character;
    }
    // XML has no way to write U+FFFE and U+FFFF, so they become U+FFFD.
    if (escaped.ends_with("\xEF\xBF\xBE") || escaped.ends_with("\xEF\xBF\xBF"))
      escaped.back() = '\xBD';
  }
  return escaped;
}

/// Colours that people with any kind of colour blindness can tell apart.
std::string_view colour_of(Category category) {
  constexpr std::array<std::string_view, kCategories.size()> kColours = {
      "#cc79a7", "#8c8c8c", "#0072b2", "#e69f00", "#56b4e9", "#009e73"};
  return kColours.at(static_cast<std::size_t>(category));
}

/// A step of 1, 2 or 5 times a power of ten that cuts `span` into at most ten.
double tick_step(double span) {
  const double power = std::pow(10, std::floor(std::log10(span / 10)));
  for (const double multiple : {1, 2, 5}) {
    if (span / (multiple * power) <= 10) return multiple * power;
  }
  return 10 * power;
}

/// Lays a picture out from the top down.
class SvgPage {
 public:
  explicit SvgPage(const Drawing& drawing)
      : origin_seconds_(drawing.origin_seconds), seconds_(axis_seconds(drawing)) {
    add(R"(<text x="16" y="28" font-size="16" font-weight="bold">{}</text>)",
        xml_text(drawing.title));
  }

  void add_rows(const Panel& panel) {
    y_ += 26;
    add(R"(<text x="16" y="{}" font-size="13"><tspan font-weight="bold">{}, {:.2f} ms:</tspan> {}</text>)",
        y_, xml_text(panel.name), panel.timeline->seconds() * 1e3, xml_text(panel.description));
    y_ += 8;
    for (const Category category : used_categories(*panel.timeline)) {
      add(R"(<text x="{}" y="{}" text-anchor="end" fill="#555">{}</text>)", kLeft - 8, y_ + 11,
          to_string(category));
      add(R"(<rect x="{}" y="{}" width="{}" height="13" fill="#f3f3f3"/><g fill="{}">)", kLeft, y_,
          kRight - kLeft, colour_of(category));
      for (const Segment& segment : panel.timeline->segments(category)) add_segment(segment);
      add("</g>");
      y_ += kLineHeight;
    }
  }

  void add_axis() {
    y_ += 8;
    add(R"(<path d="M{} {}H{}" stroke="#555"/>)", kLeft, y_, kRight);
    const double step = tick_step(seconds_);
    const double first = std::ceil(origin_seconds_ / step) * step;
    for (int tick = 0; tick <= 10 && first + tick * step <= origin_seconds_ + seconds_; ++tick) {
      add(R"(<path d="M{0:.1f} {1}v5" stroke="#555"/>)"
          R"(<text x="{0:.1f}" y="{2}" text-anchor="middle" fill="#555">{3:.9g} ms</text>)",
          x_of(first + tick * step - origin_seconds_), y_, y_ + 19, (first + tick * step) * 1e3);
    }
    y_ += 20;
  }

  void add_figures(const std::string& figures) {
    y_ += 8;
    std::istringstream lines(figures);
    for (std::string line; std::getline(lines, line);) {
      y_ += kLineHeight;
      add(R"(<text x="16" y="{}" font-family="monospace" xml:space="preserve">{}</text>)", y_,
          xml_text(line));
    }
  }

  [[nodiscard]] std::string text() const {
    return fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}")"
        R"( font-family="sans-serif" font-size="12">)"
        "\n"
        R"(<rect width="{0}" height="{1}" fill="white"/>)"
        "\n{2}</svg>\n",
        kWidth, y_ + 16, body_);
  }

 private:
  template <class... Values>
  void add(fmt::format_string<Values...> element, Values&&... values) {
    body_ += fmt::format(element, std::forward<Values>(values)...) + "\n";
  }

  [[nodiscard]] double x_of(double seconds) const {
    return kLeft + std::clamp(seconds / seconds_, 0.0, 1.0) * (kRight - kLeft);
  }

  void add_segment(const Segment& segment) {
    // A sliver is left free, so that neighbours stay apart. Merged bars are paler the less they
    // fill.
    const double width = x_of(segment.end) - x_of(segment.start);
    const double share = segment.busy_seconds / (segment.end - segment.start);
    add(R"(<rect x="{:.2f}" y="{}" width="{:.2f}" height="13"{}>{}</rect>)", x_of(segment.start),
        y_, std::max(0.3, width - std::min(0.7, width / 8)),
        share < 0.99 ? fmt::format(R"( opacity="{:.2f}")", std::max(share, 0.2)) : "",
        segment.label.empty() ? ""
                              : fmt::format("<title>{}, {}</title>", xml_text(segment.label),
                                            format_time(segment.busy_seconds)));
  }

  double origin_seconds_;
  double seconds_;
  double y_ = 36;
  std::string body_;
};

}  // namespace

std::string draw_as_text(const Drawing& drawing) {
  std::string text;
  for (const Panel& panel : drawing.panels) {
    text += printable(fmt::format("{}: {}", panel.name, panel.description)) + "\n";
    for (const Category category : used_categories(*panel.timeline)) {
      text += text_row(*panel.timeline, category, axis_seconds(drawing) / kColumns);
    }
    const bool is_last = &panel == &drawing.panels.back();
    if (is_last || !panel.figures.empty()) text += text_axis(drawing);
    if (!panel.figures.empty()) text += "\n" + panel.figures + (is_last ? "" : "\n");
  }
  return text;
}

void draw_as_svg(const Drawing& drawing, const std::string& path) {
  SvgPage page(drawing);
  for (const Panel& panel : drawing.panels) {
    page.add_rows(panel);
    if (&panel == &drawing.panels.back() || !panel.figures.empty()) page.add_axis();
    if (!panel.figures.empty()) page.add_figures(panel.figures);
  }
  std::ofstream file(path_of(path), std::ios::binary);
  file << page.text();
  file.close();
  const int cause = errno;
  if (!file) throw std::system_error(cause, std::generic_category(), "cannot write " + path);
}

}  // namespace clferry::support
