#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include "emit/value.hpp"

namespace clferry::il {

/// The statements of a function, as they are written.
class Code {
 public:
  void line(std::string_view statement) {
    text_.append(2 * std::min(depth_, kDeepestIndent), ' ').append(statement);
    if (!note_.empty()) text_.append("  // ").append(std::exchange(note_, {}));
    text_ += '\n';
  }

  /// A comment for the end of the next line.
  void note(std::string text) { note_ = std::move(text); }

  void open(std::string_view head) {
    line(std::string(head) + " {");
    ++depth_;
  }

  void close() {
    --depth_;
    line("}");
  }

  /// A label or an `else`, one level out.
  void divide(std::string_view text) {
    --depth_;
    line(text);
    ++depth_;
  }

  /// Declares a temporary, whose name is unique in the function.
  std::string declare(std::string_view type, std::string_view initialiser) {
    std::string name = "t" + std::to_string(temporaries_++);
    line(std::string(type).append(" ").append(name).append(" = ").append(initialiser) + ';');
    return name;
  }

  /// Computes a value now, and gives the temporary that holds it.
  Value keep(const Value& value) {
    if (value.constant) return value;
    return {declare("const " + std::string(c_type(value.type)), value.code), value.type};
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  static constexpr std::size_t kDeepestIndent = 24;

  std::string text_;
  std::string note_;
  std::size_t depth_ = 1;
  std::size_t temporaries_ = 0;
};

}  // namespace clferry::il
