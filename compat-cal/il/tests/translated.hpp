#pragma once

#include <clferry/il/translate.hpp>
#include <string>
#include <string_view>

namespace clferry::il::test {

inline std::string translated(std::string_view il, const Style& style = {}) {
  const Program program = Program::compile(il);
  return translate(program, default_variant(program), style).text;
}

/// What `Program::compile` says, or "compiles".
inline std::string verdict(std::string_view il) {
  try {
    (void)Program::compile(il);
  } catch (const CompileError& error) {
    return error.what();
  }
  return "compiles";
}

inline std::string repeated(std::string_view text, std::size_t times) {
  std::string all;
  for (std::size_t i = 0; i < times; ++i) all += text;
  return all;
}

inline std::size_t occurrences(std::string_view text, std::string_view part) {
  std::size_t count = 0;
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string_view::npos; ++at) ++count;
  return count;
}

}  // namespace clferry::il::test
