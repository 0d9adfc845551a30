// clferry run: starts a program with our libraries in the place of AMD's.

#include "cal_summary.hpp"
#include "kernel_files.hpp"
#include "program.hpp"
#include "subcommand.hpp"

#include <support/system.hpp>

#include <fmt/format.h>

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace clferry::tools {
namespace {

int run(support::Arguments arguments) {
  bool accelerated = false;
  bool summary = false;
  support::CommandLine line("clferry run", "[--] PROGRAM [ARGUMENT]...",
                            "Starts a program with clferry's CAL libraries in the place of AMD's.\n"
                            "The exit status and the signals are the program's own.");
  line.flag("accelerate", "instead, speed up the transfers of an OpenCL program", accelerated);
  line.flag("summary", "say at the end what the program used, and where its time went", summary);
  std::map<std::string, std::string> folders;  // By the variable that hands each to the program.
  const auto folder_option = [&](const char* name, const char* variable, const char* help) {
    line.custom(name, "DIR", help, [&folders, name, variable](const std::string& folder) {
      if (folder.empty()) throw support::UsageError(fmt::format("--{} needs a folder", name));
      folders[variable] = folder;
    });
  };
  folder_option("dump", cal::kDumpVariable, "write each kernel's IL and OpenCL C into DIR");
  folder_option("replace", cal::kReplaceVariable, "run the OpenCL C in DIR in place of the IL");
  folder_option("compare", cal::kCompareVariable, "run both, and report where they differ");
  const std::vector<std::string> command = line.parse_command(arguments);
  if (accelerated && !folders.empty())
    throw support::UsageError(
        "--dump, --replace and --compare are for CAL, and --accelerate is not");
  if (folders.contains(cal::kReplaceVariable) && folders.contains(cal::kCompareVariable))
    throw support::UsageError("give --compare first, and --replace once the results agree");

  if (needs_32_bit_build(command.front())) {
    support::complain("clferry run",
                      fmt::format("'{}' is a 32-bit program, which cannot load 64-bit libraries; "
                                  "start it with the clferry command of a 32-bit build",
                                  command.front()));
    return kCannotExecute;
  }
  // Never both: an audit library leaves no room for large thread-local data in the program's own
  // libraries, which an OpenCL program must not notice.
  if (accelerated) return run_to_end(command, accelerate(summary));

  // The paths are absolute, since the program may change its folder.
  for (const auto& [variable, folder] : folders)
    support::set_variable(variable.c_str(),
                          std::filesystem::absolute(support::path_of(folder)).string());
  std::ignore = cal::KernelFolders::from_environment();  // Refuses a bad one before the start.
  redirect_cal(command.front());
  return run_to_end(command, summary ? summarize_cal_program() : nullptr);
}

const Subcommand kRun("run", "start a CAL or OpenCL program with clferry's libraries", run);

}  // namespace
}  // namespace clferry::tools
