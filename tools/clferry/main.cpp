// The clferry command: finds the subcommand and hands over.

#include "subcommand.hpp"

#include <fmt/format.h>

#include <map>
#include <string>
#include <vector>

namespace clferry::tools {
namespace {

struct Entry {
  std::string_view summary;
  int (*run)(support::Arguments);
};

std::map<std::string_view, Entry>& subcommands() {
  static std::map<std::string_view, Entry> by_name;
  return by_name;
}

int dispatch(support::Arguments arguments) {
  std::string description = "Fast transfers between the host and OpenCL devices.\n\nCommands:";
  for (const auto& [name, entry] : subcommands()) {
    description += fmt::format("\n  {:<10}{}", name, entry.summary);
  }
  description += "\n\n'clferry COMMAND --help' describes a command.";

  const std::vector<std::string> words =
      support::CommandLine("clferry", "COMMAND [ARGUMENT]...", description)
          .parse_command(arguments);
  const auto found = subcommands().find(words.front());
  if (found == subcommands().end()) {
    throw support::UsageError("unknown command '" + words.front() + "'");
  }
  return support::run_program("clferry " + words.front(), support::Arguments(words).subspan(1),
                              found->second.run);
}

}  // namespace

Subcommand::Subcommand(std::string_view name, std::string_view summary,
                       int (*run)(support::Arguments)) {
  subcommands().emplace(name, Entry{summary, run});
}

}  // namespace clferry::tools

int main(int argc, char** argv) {
  return clferry::support::run_program("clferry", argc, argv, clferry::tools::dispatch);
}
