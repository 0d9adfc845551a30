// libFuzzer target: any text either compiles and then translates, or gets one printable line.

#include <algorithm>
#include <clferry/il/translate.hpp>
#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  namespace il = clferry::il;
  const auto printable = [](char c) { return c >= ' ' && c <= '~'; };
  std::optional<il::Program> program;
  try {
    program = il::Program::compile({reinterpret_cast<const char*>(data), size});
  } catch (const il::CompileError& error) {
    const std::string_view message = error.what();
    if (!std::all_of(message.begin(), message.end(), printable)) std::abort();
    return 0;
  }
  const il::Variant variant = il::default_variant(*program);
  const std::string text = il::translate(*program, variant).text;
  const std::string commented = il::translate(*program, variant, {.comments = true}).text;
  if (!std::all_of(commented.begin(), commented.end(),
                   [&](char c) { return c == '\n' || printable(c); }) ||
      commented.find("\\\n") != std::string::npos || commented.find("?\?/") != std::string::npos ||
      std::count(text.begin(), text.end(), '{') != std::count(text.begin(), text.end(), '}')) {
    std::abort();
  }
  return 0;
}
