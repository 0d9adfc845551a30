#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "module.hpp"

namespace clferry::il {

/// IL text, made uniform for the scanner, and the way to blame a place in it.
class Source {
 public:
  /// Throws `CompileError` if the text is too long or a comment never ends.
  explicit Source(std::string_view text);

  /// In lower case, with every line ended by '\n' and with spaces for comments and for all other
  /// white space. Offsets are those of the original.
  [[nodiscard]] std::string_view plain() const { return plain_; }

  /// In the order of the text, without their markers.
  [[nodiscard]] const std::vector<Comment>& comments() const { return comments_; }

  /// Throws a `CompileError` that quotes the text at `offset`.
  [[noreturn]] void fail(std::size_t offset, std::string_view cause) const;

 private:
  void make_plain();
  void keep_comment(std::uint32_t line, std::size_t first, std::size_t end);

  std::string original_;
  std::string plain_;
  std::vector<Comment> comments_;
};

}  // namespace clferry::il
