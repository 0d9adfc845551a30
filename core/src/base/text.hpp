#pragma once

#include <string>
#include <string_view>

namespace clferry::detail {

/// Without surrounding white space, or the NULs that drivers leave in their strings.
inline std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kBlank(" \t\r\n\0", 5);
  const std::size_t begin = text.find_first_not_of(kBlank);
  if (begin == std::string_view::npos) return {};
  return text.substr(begin, text.find_last_not_of(kBlank) - begin + 1);
}

/// Trimmed and in ASCII lower case, whatever the locale: the form in which typed text is compared.
inline std::string folded(std::string_view text) {
  std::string result(trimmed(text));
  for (char& letter : result) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return result;
}

}  // namespace clferry::detail
