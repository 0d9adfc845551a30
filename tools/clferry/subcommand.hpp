#pragma once

#include <support/command_line.hpp>

#include <string_view>

namespace clferry::tools {

/// Defining one of these at namespace scope adds `clferry NAME`.
struct Subcommand {
  /// `run` gets the words after the name, and returns the exit status or throws.
  Subcommand(std::string_view name, std::string_view summary, int (*run)(support::Arguments));
};

}  // namespace clferry::tools
