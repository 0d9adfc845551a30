#include <fmt/format.h>

#include "front/syntax.hpp"
#include "text.hpp"

namespace clferry::il {
namespace {

bool is_section_word(std::string_view word) {
  return word == "func" || word == "endfunc" || word == "endmain" || word == "end";
}

/// Sorts statements into macros, main and functions.
class Parser {
 public:
  explicit Parser(const Source& source) : source_(source) {}

  Syntax run() && {
    const std::string_view text = source_.plain();
    std::size_t last_statement = 0;
    for (std::size_t begin = 0; begin < text.size(); ++line_) {
      const std::size_t end = text.find('\n', begin);
      Scanner scanner(source_, begin, end);
      while (!scanner.at_end()) {
        last_statement = scanner.offset();
        if (size_ == 0) syntax_.opening_comments = take_comments(line_);
        statement(scanner);
        // IL that a C macro has made a string of is all on one line.
        if (!starts_statement(scanner)) scanner.expect_end();
      }
      begin = end + 1;
    }
    if (macro_ != nullptr) source_.fail(macro_offset_, "this macro has no mend");
    if (!has_header_) source_.fail(last_statement, kNoHeader);
    if (!has_end_) source_.fail(last_statement, "the program must finish with 'end', not with");
    syntax_.closing_comments = take_comments(line_);
    return std::move(syntax_);
  }

 private:
  static constexpr std::string_view kNoHeader = "expected the header il_ps_2_0 or il_cs_2_0";

  /// The comments up to the end of a line that nothing has taken yet.
  CommentRange take_comments(std::uint32_t line) {
    const std::vector<Comment>& comments = source_.comments();
    const std::uint32_t first = next_comment_;
    while (next_comment_ < comments.size() && comments[next_comment_].line <= line) ++next_comment_;
    return {first, next_comment_};
  }

  void statement(Scanner& scanner) {
    const std::uint32_t offset = scanner.offset();
    const std::string_view word = scanner.peek_word();
    // Programs add an `end` to what their generator has already ended.
    if (has_end_ && word != "end") scanner.fail("nothing may follow 'end'");
    if (word == "mdef") {
      begin_macro(scanner);
    } else if (macro_ != nullptr) {
      macro_statement(scanner, word);
    } else if (word.starts_with("il_")) {
      header(scanner);
    } else if (!has_header_) {
      scanner.fail(kNoHeader);
    } else if (!section(scanner, word) && !parse_declaration(scanner, syntax_, syntax_.literals)) {
      if (body_ == nullptr) scanner.fail("this stands outside main and every function");
      instruction(scanner, *body_);
    }
    if (++size_ > kMaxInstructions) {
      source_.fail(offset, fmt::format("a program may have {} statements", kMaxInstructions));
    }
  }

  void instruction(Scanner& scanner, Body& body) {
    const std::size_t before = body.code.size();
    parse_instruction(scanner, line_, syntax_, body.code);
    body.code[before].comments = take_comments(line_);
    size_ += body.code.size() - before - 1;
  }

  /// The version may be cut short, or left out.
  void header(Scanner& scanner) {
    if (has_header_) scanner.fail("a program has one header");
    const std::string_view word = scanner.peek_word();
    const std::string_view kind = word.substr(0, word.find('_', 3));
    if (kind != "il_ps" && kind != "il_cs") {
      scanner.fail("only pixel and compute shaders are supported");
    }
    syntax_.declarations.kind = kind == "il_ps" ? ShaderKind::pixel : ShaderKind::compute;
    scanner.advance(kind.size());
    for (int part = 0; part < 2 && is_digit(scanner.peek(1)) && scanner.accept('_'); ++part) {
      scanner.number();
    }
    Modifiers modifiers(scanner);
    modifiers.ignore({"mp", "rt"});
    modifiers.expect_all_taken();
    has_header_ = true;
    body_ = &syntax_.main;
  }

  /// A function also ends at the next `func` or at `end`.
  bool section(Scanner& scanner, std::string_view word) {
    if (!is_section_word(word)) return false;
    if (word == "endmain" && body_ != &syntax_.main) scanner.fail("main has already ended");
    if (word == "endfunc" && (body_ == nullptr || body_ == &syntax_.main)) {
      scanner.fail("no function is open");
    }
    scanner.advance(word.size());
    body_ = word == "func" ? &define(syntax_.functions, scanner) : nullptr;
    has_end_ = word == "end";
    return true;
  }

  static Body& define(std::map<std::uint32_t, Body>& bodies, Scanner& scanner) {
    const std::size_t offset = scanner.offset();
    const auto [entry, added] = bodies.try_emplace(scanner.number());
    if (!added) scanner.fail_at(offset, "this number is already defined");
    return entry->second;
  }

  void begin_macro(Scanner& scanner) {
    if (macro_ != nullptr) scanner.fail("macro definitions do not nest");
    macro_offset_ = scanner.offset();
    scanner.advance(scanner.peek_word().size());
    scanner.expect('(');
    macro_ = &define(syntax_.macros, scanner);
    scanner.expect(')');
    Modifiers modifiers(scanner);
    const auto count = [&](std::string_view name) {
      return modifiers.has(name) ? modifiers.required_number(name, kMaxMacroOperands) : 0;
    };
    macro_->output_count = count("out");
    macro_->input_count = count("in");
    modifiers.ignore({"outline"});
    modifiers.expect_all_taken();
  }

  void macro_statement(Scanner& scanner, std::string_view word) {
    if (word == "mend") {
      scanner.advance(word.size());
      macro_ = nullptr;
    } else if (word.starts_with("il_") || word == "end") {
      source_.fail(macro_offset_, "this macro has no mend");
    } else if (word.starts_with("dcl_") && word != "dcl_literal") {
      scanner.fail("a macro can declare only literals");
    } else if (!parse_declaration(scanner, syntax_, macro_->literals)) {
      instruction(scanner, *macro_);
    }
  }

  const Source& source_;
  Syntax syntax_;
  Body* body_ = nullptr;
  Body* macro_ = nullptr;
  std::uint32_t macro_offset_ = 0;
  std::uint32_t line_ = 1;
  std::uint32_t next_comment_ = 0;
  std::size_t size_ = 0;
  bool has_header_ = false;
  bool has_end_ = false;
};

}  // namespace

bool starts_statement(Scanner scanner) {
  const std::string_view word = scanner.peek_word();
  return is_section_word(word) || word == "mdef" || word == "mend" || word.starts_with("il_") ||
         word.starts_with("dcl_") || take_longest_name(scanner, find_opcode) != nullptr;
}

Syntax parse(const Source& source) { return Parser(source).run(); }

}  // namespace clferry::il
