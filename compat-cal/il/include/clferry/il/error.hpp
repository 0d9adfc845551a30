#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace clferry::il {

/// A place in IL text. Lines and columns count from 1; a column counts bytes.
struct Position {
  std::uint32_t line = 1;
  std::uint32_t column = 1;
};

/// IL that is wrong, or that cannot be translated faithfully.
///
/// `what()` is one line of printable ASCII, "LINE:COLUMN: cause 'offending text'".
class CompileError : public std::runtime_error {
 public:
  CompileError(Position position, const std::string& cause)
      : std::runtime_error(std::to_string(position.line) + ":" + std::to_string(position.column) +
                           ": " + cause),
        position_(position) {}

  [[nodiscard]] Position position() const { return position_; }

 private:
  Position position_;
};

/// A launch that does not suit its program. `what()` names the binding or the size at fault.
class LaunchError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace clferry::il
