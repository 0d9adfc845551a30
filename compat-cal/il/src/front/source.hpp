#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace clferry::il {

/// IL text, made uniform for the scanner, and the way to blame a place in it.
class Source {
 public:
  /// Throws `CompileError` if the text is too long or a comment never ends.
  explicit Source(std::string_view text);

  /// In lower case, with every line ended by '\n' and with spaces for comments and for all other
  /// white space. Offsets are those of the original.
  [[nodiscard]] std::string_view plain() const { return plain_; }

  /// Throws a `CompileError` that quotes the text at `offset`.
  [[noreturn]] void fail(std::size_t offset, std::string_view cause) const;

 private:
  void make_plain();

  std::string original_;
  std::string plain_;
};

}  // namespace clferry::il
