#pragma once

// What every program of the project does alike: --help, --version, messages and exit statuses.

#include <cstddef>
#include <functional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace clferry::support {

/// The words after the program's name.
using Arguments = std::span<const std::string>;

/// A wrong call, which `run_program` turns into exit status 2.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The options of one program or subcommand. Declare them, then `parse`, which stores into the
/// variables given; a variable's first value is its default. A name is "long" or "long,s".
class CommandLine {
 public:
  /// `name` is what people type, such as "clferry devices"; `operands` follows it in the usage
  /// line, such as "FILE".
  CommandLine(std::string name, std::string operands, std::string description);

  void flag(std::string name, std::string help, bool& value);
  void text(std::string name, std::string value_name, std::string help, std::string& value);
  /// --device, for `Engine::open`.
  void device(std::string& selector);
  void number(std::string name, const std::string& help, unsigned& value, unsigned least,
              unsigned most);
  /// Takes what `parse_size` does: "16M", "1.5 GiB", "4096".
  void size(std::string name, const std::string& help, std::size_t& bytes);
  /// `store` gets the value of each use, in order, and throws `UsageError` for a bad one.
  void custom(std::string name, std::string value_name, std::string help,
              std::function<void(const std::string&)> store);

  /// Returns the operands, of which there must be `least` to `most`. Throws `UsageError` for a
  /// wrong call; after --help or --version it unwinds to `run_program`, which returns 0.
  std::vector<std::string> parse(Arguments arguments, std::size_t least = 0,
                                 std::size_t most = 0) const;

  /// As `parse`, for a program that starts another: the first operand, or "--", ends the options.
  [[nodiscard]] std::vector<std::string> parse_command(Arguments arguments) const;

 private:
  struct Option {
    std::string name;
    std::string value_name;  ///< Empty for a flag.
    std::string help;
    std::function<void(const std::string&)> store;
  };

  [[nodiscard]] std::vector<std::string> read(Arguments arguments, bool operand_ends_options) const;

  std::string name_;
  std::string operands_;
  std::string description_;
  std::vector<Option> options_;
};

/// `text` as a whole number from `least` to `most`, or a `UsageError` that quotes `name`.
[[nodiscard]] unsigned parse_number(std::string_view text, std::string_view name, unsigned least,
                                    unsigned most);

/// `text` as `parse_size` reads it, or a `UsageError` that quotes `name`.
[[nodiscard]] std::size_t parse_bytes(std::string_view text, std::string_view name);

/// Prints "name: cause" to standard error, if it can.
void complain(std::string_view name, std::string_view cause);

/// Returns what `body` does. If it throws, or standard output cannot be written, prints
/// "name: cause" to standard error and returns 2 for a `UsageError`, else 1.
[[nodiscard]] int run_program(std::string_view name, Arguments arguments,
                              const std::function<int(Arguments)>& body);

/// The same, for `main`.
[[nodiscard]] int run_program(std::string_view name, int argc, char** argv,
                              const std::function<int(Arguments)>& body);

}  // namespace clferry::support
