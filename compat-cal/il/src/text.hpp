#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace clferry::il {

// IL is ASCII whatever the locale of the program that carries it, so <cctype> is not used.

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }
constexpr bool is_letter(char c) { return to_lower(c) >= 'a' && to_lower(c) <= 'z'; }
constexpr bool is_word_character(char c) { return is_letter(c) || is_digit(c) || c == '_'; }

inline std::string lower_case(std::string_view text) {
  std::string lower(text);
  std::transform(lower.begin(), lower.end(), lower.begin(), to_lower);
  return lower;
}

/// The text with `filling` in the place of every `hole`.
inline std::string replaced(std::string_view text, std::string_view hole,
                            std::string_view filling) {
  std::string result;
  for (std::size_t at = 0; (at = text.find(hole)) != std::string_view::npos;) {
    result.append(text.substr(0, at)).append(filling);
    text.remove_prefix(at + hole.size());
  }
  return result.append(text);
}

}  // namespace clferry::il
