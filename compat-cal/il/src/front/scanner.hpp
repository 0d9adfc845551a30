#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "front/source.hpp"

namespace clferry::il {

/// Reads the tokens of one line, or of one modifier's arguments.
///
/// IL cannot be cut into tokens beforehand: `_` joins a name, starts a modifier or keeps a lane,
/// and only the parser knows which. Every reader skips spaces first, except `peek` and `take_*`.
class Scanner {
 public:
  Scanner(const Source& source, std::size_t begin, std::size_t end)
      : source_(&source), at_(begin), end_(end) {}

  /// Where the next token starts.
  std::uint32_t offset();
  bool at_end() { return offset() == end_; }
  /// The character `ahead` places on, or 0 past the end.
  [[nodiscard]] char peek(std::size_t ahead = 0) const;
  /// The letters, digits and underscores that follow, left unread.
  std::string_view peek_word();
  void advance(std::size_t count) { at_ += count; }

  bool accept(char c);
  void expect(char c);
  void expect_end();
  std::string_view take_while(bool (*wanted)(char));
  std::string_view take_any_of(std::string_view characters);
  /// What stands between the parentheses that follow.
  Scanner parenthesised();

  /// Decimal or hexadecimal, and at most `largest`.
  std::uint32_t number(std::uint32_t largest = UINT32_MAX);
  /// Likewise, or negative, in two's complement.
  std::uint32_t integer();
  /// An integer or a float, as a float.
  float real();
  /// The bits of an integer or of a float, whichever is written.
  std::uint32_t literal();
  /// The place in `words` of the word that follows.
  std::size_t choice(std::initializer_list<std::string_view> words);

  [[noreturn]] void fail(std::string_view cause) { source_->fail(offset(), cause); }
  [[noreturn]] void fail_at(std::size_t offset, std::string_view cause) const {
    source_->fail(offset, cause);
  }

 private:
  [[nodiscard]] std::string_view rest() const { return source_->plain().substr(at_, end_ - at_); }
  bool float_follows();

  const Source* source_;
  std::size_t at_;
  std::size_t end_;
};

/// The `_name` and `_name(arguments)` after an opcode, in any order.
class Modifiers {
 public:
  explicit Modifiers(Scanner& scanner);

  /// Takes a modifier that has no arguments, if it is there.
  bool flag(std::string_view name);
  /// Takes a modifier and gives its arguments, if it is there.
  std::optional<Scanner> arguments(std::string_view name);
  /// Takes a modifier that must be there.
  Scanner required(std::string_view name);
  /// Takes one that must be there, and whose argument is a number.
  std::uint32_t required_number(std::string_view name, std::uint32_t largest);
  /// Takes modifiers that change nothing for us, with or without arguments.
  void ignore(std::initializer_list<std::string_view> names);
  [[nodiscard]] bool has(std::string_view name) const;
  /// Fails if any was not taken.
  void expect_all_taken() const;

 private:
  struct Entry {
    std::string_view name;
    std::uint32_t offset;
    std::optional<Scanner> arguments;
  };

  std::optional<Entry> take(std::string_view name);

  Scanner statement_;
  std::vector<Entry> entries_;
};

}  // namespace clferry::il
