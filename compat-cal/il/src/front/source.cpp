#include "front/source.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "clferry/il/program.hpp"
#include "text.hpp"

namespace clferry::il {
namespace {

constexpr std::size_t kMaxQuotedBytes = 60;

/// Takes off a byte-order mark. UTF-16 is narrowed: IL itself is all ASCII.
std::string without_byte_order_mark(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) return std::string(text.substr(3));
  const bool little_endian = text.starts_with("\xFF\xFE");
  if (!little_endian && !text.starts_with("\xFE\xFF")) return std::string(text);
  std::string narrow;
  for (std::size_t at = 2; at + 1 < text.size(); at += 2) {
    const char low = text[little_endian ? at : at + 1];
    const char high = text[little_endian ? at + 1 : at];
    narrow += high == 0 ? low : '?';
  }
  return narrow;
}

/// Text that is safe after `//` in C. A backslash at the end, or the trigraph that stands for one,
/// would make the next line a part of the comment.
std::string printable_comment(std::string_view text) {
  std::string printable;
  for (const char c : replaced(text, "\xC2\xA0", " ")) {
    const bool continues_utf8 = (c & 0xC0) == 0x80 && printable.ends_with('?');
    if (c == '/' && printable.ends_with("??")) printable += ' ';
    if (c == '\t' || c == '\r') {
      printable += ' ';
    } else if (!continues_utf8) {
      printable += c >= ' ' && c <= '~' ? c : '?';
    }
  }
  printable.erase(printable.find_last_not_of(" \\") + 1);
  return printable.erase(0, printable.find_first_not_of(" ;"));
}

}  // namespace

Source::Source(std::string_view text) {
  if (text.size() > kMaxTextBytes) {
    throw CompileError({}, fmt::format("the text may have {} MiB", kMaxTextBytes >> 20));
  }
  original_ = without_byte_order_mark(text);
  // A C string's terminator, or the end-of-file mark of DOS.
  while (!original_.empty() && (original_.back() == '\0' || original_.back() == '\x1A')) {
    original_.pop_back();
  }
  make_plain();
}

void Source::keep_comment(std::uint32_t line, std::size_t first, std::size_t end) {
  for (; first < end; ++line) {
    const std::size_t length = std::min(plain().substr(first, end - first).find('\n'), end - first);
    std::string text = printable_comment(std::string_view(original_).substr(first, length));
    if (!text.empty()) comments_.push_back({line, std::move(text)});
    first += length + 1;
  }
}

void Source::make_plain() {
  plain_ = lower_case(original_) + '\n';
  for (std::size_t at = 0; at + 1 < plain_.size(); ++at) {
    if (plain_[at] == '\r') plain_[at] = plain_[at + 1] == '\n' ? ' ' : '\n';
  }
  std::uint32_t line = 1;
  for (std::size_t at = 0; at < plain_.size();) {
    const std::string_view rest = std::string_view(plain_).substr(at);
    std::size_t blank = 0;
    if (rest[0] == ';' || rest.starts_with("//")) {
      blank = rest.find('\n');
      keep_comment(line, at + (rest[0] == ';' ? 1 : 2), at + blank);
    } else if (rest.starts_with("/*")) {
      blank = rest.find("*/", 2);
      if (blank == std::string_view::npos) fail(at, "this comment never ends");
      keep_comment(line, at + 2, at + blank);
      blank += 2;
    } else if (rest[0] == '\t' || rest[0] == '\f' || rest[0] == '\v' || rest[0] == '\xA0') {
      blank = 1;
    } else if (rest.starts_with("\xC2\xA0")) {  // A no-break space, as pasted from a web page.
      blank = 2;
    }
    std::replace_if(
        &plain_[at], &plain_[at + blank], [](char c) { return c != '\n'; }, ' ');
    for (const std::size_t end = at + std::max<std::size_t>(blank, 1); at < end; ++at) {
      if (plain_[at] == '\n') ++line;
    }
  }
}

void Source::fail(std::size_t offset, std::string_view cause) const {
  offset = std::min(offset, original_.size());
  const std::string_view before = plain().substr(0, offset);
  const std::size_t line_start = before.rfind('\n') + 1;  // 0 on the first line.
  const Position position{
      static_cast<std::uint32_t>(std::count(before.begin(), before.end(), '\n') + 1),
      static_cast<std::uint32_t>(offset - line_start + 1)};

  // The word at fault or, where something is missing, the statement that lacks it.
  std::size_t first = offset;
  std::size_t last = plain_.find_first_of(" ,\n", offset + (plain_[offset] == ',' ? 1 : 0));
  if (first == last) {
    first = plain_.find_first_not_of(' ', line_start);
    last = std::max(first, plain_.find_last_not_of(' ', offset - (offset > first ? 1 : 0)) + 1);
    if (plain_[first] == '\n') last = first;
  }
  std::string quoted;
  for (const char c : original_.substr(first, std::min(last - first, kMaxQuotedBytes))) {
    if (c == '\t') {
      quoted += ' ';
    } else if (c >= ' ' && c <= '~') {
      quoted += c;
    } else {
      quoted += fmt::format("\\x{:02X}", static_cast<unsigned char>(c));
    }
  }
  if (last - first > kMaxQuotedBytes) quoted += "...";
  throw CompileError(position,
                     quoted.empty() ? std::string(cause) : fmt::format("{}: '{}'", cause, quoted));
}

}  // namespace clferry::il
