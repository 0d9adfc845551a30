#pragma once

// Timelines as text graphics and as a picture. Any name or label comes out as plain text.

#include <support/timeline.hpp>

#include <span>
#include <string>

namespace clferry::support {

/// One timeline of a drawing.
struct Panel {
  std::string name;
  std::string description;
  const Timeline* timeline;
  /// Lines of text that go below the rows.
  std::string figures = {};
};

/// All panels share one axis, whose labels start at `origin_seconds`.
struct Drawing {
  std::string title;
  std::span<const Panel> panels;
  double origin_seconds = 0;
};

/// 80 columns wide and without the title; in UTF-8 if the locale has it, and in ASCII otherwise.
[[nodiscard]] std::string draw_as_text(const Drawing& drawing);

/// Writes an SVG file, in which a bar shows its label under the pointer. Throws if that fails.
void draw_as_svg(const Drawing& drawing, const std::string& path);

}  // namespace clferry::support
