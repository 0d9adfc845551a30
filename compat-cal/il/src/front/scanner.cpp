#include "front/scanner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <string>

#include "text.hpp"

namespace clferry::il {
namespace {

constexpr std::size_t kMaxModifiers = 32;

bool is_alphanumeric(char c) { return is_letter(c) || is_digit(c); }

}  // namespace

std::uint32_t Scanner::offset() {
  while (peek() == ' ') ++at_;
  return static_cast<std::uint32_t>(at_);
}

char Scanner::peek(std::size_t ahead) const {
  return at_ + ahead < end_ ? source_->plain()[at_ + ahead] : '\0';
}

std::string_view Scanner::peek_word() {
  offset();
  return Scanner(*this).take_while(is_word_character);
}

bool Scanner::accept(char c) {
  offset();
  if (peek() != c) return false;
  ++at_;
  return true;
}

void Scanner::expect(char c) {
  if (!accept(c)) fail(fmt::format("expected '{}'", c));
}

void Scanner::expect_end() {
  if (!at_end()) fail("unexpected text");
}

std::string_view Scanner::take_while(bool (*wanted)(char)) {
  std::size_t length = 0;
  while (wanted(peek(length))) ++length;
  const std::string_view taken = rest().substr(0, length);
  at_ += length;
  return taken;
}

std::string_view Scanner::take_any_of(std::string_view characters) {
  const std::string_view taken = rest().substr(0, rest().find_first_not_of(characters));
  at_ += taken.size();
  return taken;
}

Scanner Scanner::parenthesised() {
  const std::size_t open = offset();
  expect('(');
  const std::size_t length = rest().find(')');
  if (length == std::string_view::npos) fail_at(open, "this '(' is never closed");
  const Scanner inside(*source_, at_, at_ + length);
  at_ += length + 1;
  return inside;
}

std::uint32_t Scanner::number(std::uint32_t largest) {
  const std::size_t start = offset();
  std::string_view digits = take_while(is_alphanumeric);
  const bool hexadecimal = digits.starts_with("0x");
  if (hexadecimal) digits.remove_prefix(2);
  std::uint32_t value = 0;
  const char* end = digits.data() + digits.size();
  const auto parsed = std::from_chars(digits.data(), end, value, hexadecimal ? 16 : 10);
  if (digits.empty() || parsed.ptr != end || peek() == '.') {
    fail_at(start, "expected a whole number");
  }
  if (parsed.ec != std::errc() || value > largest) {
    fail_at(start, fmt::format("this number may be at most {}", largest));
  }
  return value;
}

std::uint32_t Scanner::integer() {
  if (accept('-')) return 0U - number(0x80000000U);
  accept('+');
  return number();
}

bool Scanner::float_follows() {
  Scanner ahead = *this;
  ahead.offset();
  ahead.take_any_of("+-");
  ahead.take_while(is_digit);
  return ahead.peek() == '.' || ahead.peek() == 'e' || ahead.peek() == 'f';
}

float Scanner::real() {
  if (!float_follows()) return static_cast<float>(static_cast<std::int32_t>(integer()));
  const std::size_t start = offset();
  accept('+');
  const std::string_view text = take_any_of("0123456789.e+-");
  if (peek() == 'f') ++at_;
  float value = 0;
  const char* end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data(), end, value);
  if (text.empty() || parsed.ptr != end || is_word_character(peek())) {
    fail_at(start, "expected a number");
  }
  if (parsed.ec != std::errc()) {
    double wide = 1;
    std::from_chars(text.data(), end, wide);
    if (std::abs(wide) >= 1) fail_at(start, "this number does not fit a float");
    return static_cast<float>(wide);  // Too small, so 0.
  }
  return value;
}

std::uint32_t Scanner::literal() {
  return float_follows() ? std::bit_cast<std::uint32_t>(real()) : integer();
}

std::size_t Scanner::choice(std::initializer_list<std::string_view> words) {
  const std::string_view word = peek_word();
  const auto* found = std::find(words.begin(), words.end(), word);
  if (found == words.end()) {
    std::string listed;
    for (const std::string_view each : words) listed.append(listed.empty() ? "" : ", ") += each;
    fail("expected one of " + listed);
  }
  at_ += word.size();
  return static_cast<std::size_t>(found - words.begin());
}

Modifiers::Modifiers(Scanner& scanner) : statement_(scanner) {
  while (scanner.accept('_')) {
    Entry entry{{}, scanner.offset() - 1, std::nullopt};
    if (entries_.size() == kMaxModifiers) scanner.fail_at(entry.offset, "too many modifiers");
    for (const std::string_view long_name : {"mem_read_only", "mem_write_only"}) {
      if (scanner.peek_word().starts_with(long_name)) entry.name = long_name;
    }
    scanner.advance(entry.name.size());
    if (entry.name.empty()) entry.name = scanner.take_while(is_alphanumeric);
    if (Scanner(scanner).accept('(')) entry.arguments = scanner.parenthesised();
    entries_.push_back(entry);
  }
}

std::optional<Modifiers::Entry> Modifiers::take(std::string_view name) {
  const auto found = std::find_if(entries_.begin(), entries_.end(),
                                  [&](const Entry& entry) { return entry.name == name; });
  if (found == entries_.end()) return std::nullopt;
  const Entry entry = *found;
  entries_.erase(found);
  return entry;
}

bool Modifiers::flag(std::string_view name) {
  const std::optional<Entry> entry = take(name);
  if (entry && entry->arguments) {
    statement_.fail_at(entry->offset, "this modifier takes no arguments");
  }
  return entry.has_value();
}

std::optional<Scanner> Modifiers::arguments(std::string_view name) {
  const std::optional<Entry> entry = take(name);
  if (!entry) return std::nullopt;
  if (!entry->arguments) statement_.fail_at(entry->offset, "this modifier needs an argument");
  return entry->arguments;
}

Scanner Modifiers::required(std::string_view name) {
  const std::optional<Scanner> found = arguments(name);
  if (!found) statement_.fail(fmt::format("expected the modifier _{}(...)", name));
  return *found;
}

std::uint32_t Modifiers::required_number(std::string_view name, std::uint32_t largest) {
  Scanner inside = required(name);
  const std::uint32_t value = inside.number(largest);
  inside.expect_end();
  return value;
}

void Modifiers::ignore(std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) take(name);
}

bool Modifiers::has(std::string_view name) const {
  return std::any_of(entries_.begin(), entries_.end(),
                     [&](const Entry& entry) { return entry.name == name; });
}

void Modifiers::expect_all_taken() const {
  if (!entries_.empty()) {
    statement_.fail_at(entries_.front().offset, "this modifier does not belong here");
  }
}

}  // namespace clferry::il
