#pragma once

// The results as a table, as text graphics and as a picture.

#include "recorder.hpp"

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace overlap {

struct Outcome {
  std::string_view name;
  std::string description;
  Timeline timeline;  ///< Of the median loop.
  double set_up_seconds = 0;
};

/// Time, rate, speed-up over the first outcome, and overlap; `with_steps` adds each step's time.
[[nodiscard]] std::string table(std::span<const Outcome> outcomes, std::size_t bytes,
                                bool with_steps);

/// All timelines on one axis, in UTF-8 if the locale has it and in ASCII otherwise.
[[nodiscard]] std::string text_timelines(std::span<const Outcome> outcomes);

void write_svg(std::span<const Outcome> outcomes, const std::string& title,
               const std::string& path);

}  // namespace overlap
