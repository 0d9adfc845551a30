#pragma once

#include <map>
#include <vector>

#include "front/scanner.hpp"
#include "module.hpp"

// The front end: text, then `Syntax`, then a `Module`. Every function throws `CompileError`.

namespace clferry::il {

/// Literal numbers, and their places in `Syntax::immediates`.
using Literals = std::map<std::uint32_t, std::uint32_t>;

/// Main, a function or a macro.
struct Body {
  std::vector<Instruction> code;
  // Macros only.
  Literals literals;
  std::uint32_t input_count = 0;
  std::uint32_t output_count = 0;
};

struct MacroCall {
  std::vector<Operand> outputs;
  std::vector<Operand> inputs;
};

/// A program as it was written.
struct Syntax {
  Declarations declarations;
  Body main;
  std::map<std::uint32_t, Body> functions;
  std::map<std::uint32_t, Body> macros;
  std::vector<MacroCall> macro_calls;
  Literals literals;
  std::vector<Vector> immediates;
  CommentRange opening_comments;  ///< Those before the first statement.
  CommentRange closing_comments;  ///< Those after the last instruction.
};

[[nodiscard]] Syntax parse(const Source& source);

/// Checks nesting and references in every body, called or not, and resolves literals.
void check(const Source& source, Syntax& syntax);

/// Inlines macros and functions, numbers the temps and links the blocks.
[[nodiscard]] Module expand(const Source& source, Syntax syntax);

// Parts of `parse`.

/// Whether the next word is one that a statement can begin with.
[[nodiscard]] bool starts_statement(Scanner scanner);

[[nodiscard]] Register parse_register(Scanner& scanner);
[[nodiscard]] Operand parse_source(Scanner& scanner);
[[nodiscard]] Operand parse_destination(Scanner& scanner);

/// Reads a `dcl_` statement, or returns false and reads nothing. `literals` is its scope's.
bool parse_declaration(Scanner& scanner, Syntax& syntax, Literals& literals);

/// Reads one instruction, and appends what it stands for to `code`.
void parse_instruction(Scanner& scanner, std::uint32_t line, Syntax& syntax,
                       std::vector<Instruction>& code);

/// Takes the longest start of the next word that ends before a `_` and that `find` knows.
template <typename Find>
auto take_longest_name(Scanner& scanner, Find find) -> decltype(find(std::string_view())) {
  constexpr std::size_t kLongestName = 32;
  const std::string_view word = scanner.peek_word();
  std::size_t length = word.size() <= kLongestName ? word.size() : word.rfind('_', kLongestName);
  for (; length != 0 && length != std::string_view::npos; length = word.rfind('_', length - 1)) {
    if (auto found = find(word.substr(0, length))) {
      scanner.advance(length);
      return found;
    }
  }
  return {};
}

}  // namespace clferry::il
