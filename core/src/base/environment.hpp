#pragma once

// Reading settings from environment variables.

#include <clferry/log.hpp>

#include "base/check.hpp"
#include "base/text.hpp"

#include <initializer_list>
#include <optional>
#include <string>

namespace clferry::detail {

/// A variable's value; an empty or blank one counts as unset.
[[nodiscard]] std::optional<std::string> environment(const char* name);

/// The value that the variable spells, or the first choice if it is unset. Letter case, hyphens and
/// underscores do not matter. Throws, naming the `allowed` spellings, for anything else.
template <class T>
T choice_from_environment(const char* name, std::string_view allowed,
                          std::initializer_list<std::pair<std::string_view, T>> choices) {
  const auto text = environment(name);
  if (!text) return choices.begin()->second;
  std::string word = folded(*text);
  std::erase_if(word, [](char letter) { return letter == '-' || letter == '_' || letter == ' '; });
  for (const auto& [spelling, value] : choices) {
    if (word == spelling && text->front() != '-') return value;
  }
  reject("{}: \"{}\" is not understood; use {}", name, *text, allowed);
}

[[nodiscard]] LogLevel log_level_from_environment();

}  // namespace clferry::detail
