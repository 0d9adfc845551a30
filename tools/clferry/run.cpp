// clferry run: starts a program with our libraries in the place of AMD's.

#include "accelerate.hpp"
#include "cal_summary.hpp"
#include "kernel_files.hpp"
#include "subcommand.hpp"

#include <elf.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace clferry::tools {
namespace {

namespace fs = std::filesystem;

// As in a shell.
constexpr int kCannotExecute = 126;
constexpr int kNotFound = 127;

fs::path library_dir() {
  fs::path libraries =
      (fs::read_symlink("/proc/self/exe").parent_path() / CLFERRY_BIN_TO_LIB).lexically_normal();
  if (libraries.string().find_first_of(":;") != std::string::npos) {
    throw std::runtime_error(
        "the dynamic linker cannot take a path with a colon or a semicolon; move clferry out of " +
        libraries.string());
  }
  return libraries;
}

/// Makes the dynamic linker take CAL's libraries from `libraries`, in the program and its children.
void redirect_cal(const fs::path& libraries) {
  const std::string redirector = libraries / "clferry" / CLFERRY_CAL_REDIRECTOR_FILE;
  if (!fs::exists(redirector))
    throw std::runtime_error("the installation is incomplete: there is no " + redirector);
  const char* const inherited = std::getenv("LD_AUDIT");
  const std::string others = inherited != nullptr ? inherited : "";
  if (others.find(redirector) != std::string::npos) return;
  setenv("LD_AUDIT", (others.empty() ? redirector : others + ":" + redirector).c_str(), 1);

  // Under an auditor, the thread-local data of libraries such as jemalloc must fit a fixed reserve.
  // The user's own tunables come later, and so win.
  const char* const tunables = std::getenv("GLIBC_TUNABLES");
  const std::string reserve = "glibc.rtld.optional_static_tls=8192";
  setenv("GLIBC_TUNABLES", (tunables != nullptr ? reserve + ":" + tunables : reserve).c_str(), 1);
}

/// The file that `execvp` will start, or `name` if there is none.
fs::path locate(const std::string& name) {
  const char* const path = std::getenv("PATH");
  if (path == nullptr || name.find('/') != std::string::npos) return name;
  for (std::string_view rest = path;;) {
    const std::size_t end = std::min(rest.find(':'), rest.size());
    fs::path candidate = fs::path(rest.substr(0, end)) / name;
    if (access(candidate.c_str(), X_OK) == 0 && !fs::is_directory(candidate)) return candidate;
    if (end == rest.size()) return name;
    rest.remove_prefix(end + 1);
  }
}

bool is_32_bit(const fs::path& program) {
  std::error_code unreadable;
  if (!fs::is_regular_file(program, unreadable)) return false;
  std::array<char, EI_NIDENT> identity = {};
  std::ifstream(program, std::ios::binary).read(identity.data(), identity.size());
  return std::memcmp(identity.data(), ELFMAG, SELFMAG) == 0 && identity[EI_CLASS] == ELFCLASS32;
}

/// Why the system says that `program`, which exists, does not.
std::string missing_interpreter(const fs::path& program) {
  std::array<char, 256> start = {};
  std::ifstream(program, std::ios::binary).getline(start.data(), start.size());
  std::string_view line = start.data();
  if (!line.starts_with("#!")) return "the dynamic linker that it names is missing";
  line.remove_prefix(std::min(line.find_first_not_of(" \t", 2), line.size()));
  const std::string_view interpreter = line.substr(0, line.find_first_of(" \t"));
  if (interpreter.ends_with('\r')) {
    return "its first line ends as on Windows, so its interpreter is not found; convert it with "
           "dos2unix";
  }
  return fmt::format("its interpreter '{}' {}", interpreter,
                     fs::exists(interpreter) ? "cannot be started" : "does not exist");
}

/// Returns only if it cannot, with the exit status.
int become(std::vector<std::string> command) {
  std::vector<char*> words(command.size() + 1);
  std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
  execvp(words.front(), words.data());

  const int error = errno;
  const std::string& name = command.front();
  const fs::path program = locate(name);
  if (error == ENOENT && program.has_parent_path() && access(program.c_str(), F_OK) == 0) {
    support::complain("clferry run",
                      fmt::format("cannot start '{}': {}", name, missing_interpreter(program)));
    return kCannotExecute;
  }
  const bool is_only_here =
      error == ENOENT && name.find('/') == std::string::npos && access(name.c_str(), F_OK) == 0;
  support::complain(
      "clferry run",
      fmt::format("cannot start '{}': {}{}", name, std::strerror(error),
                  is_only_here ? "; for the file in this folder, write './" + name + "'" : ""));
  return error == ENOENT ? kNotFound : kCannotExecute;
}

int run(support::Arguments arguments) {
  bool accelerated = false;
  bool summary = false;
  support::CommandLine line(
      "clferry run", "[--] PROGRAM [ARGUMENT]...",
      "Starts a program with clferry's libaticalrt.so and libaticalcl.so in the place of AMD's,\n"
      "wherever it looks for them. The exit status and the signals are the program's own.");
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

  if (sizeof(void*) > 4 && is_32_bit(locate(command.front()))) {
    support::complain(
        "clferry run",
        fmt::format("'{}' is a 32-bit program, which cannot load 64-bit libraries; it must be "
                    "rebuilt from its sources{}",
                    command.front(),
                    accelerated ? "" : ", with `pkg-config --cflags --libs clferry-cal`"));
    return kCannotExecute;
  }
  // Never both: an audit library leaves no room for large thread-local data in the program's own
  // libraries, which an OpenCL program must not notice.
  if (accelerated) {
    accelerate(library_dir(), summary);
  } else {
    // The paths are absolute, since the program may change its folder.
    for (const auto& [variable, folder] : folders)
      setenv(variable.c_str(), fs::absolute(folder).c_str(), 1);
    std::ignore = cal::KernelFolders::from_environment();  // Refuses a bad one before the start.
    redirect_cal(library_dir());
    if (summary) summarize_cal_program();
  }
  return become(command);
}

const Subcommand kRun("run", "start a CAL or OpenCL program with clferry's libraries", run);

}  // namespace
}  // namespace clferry::tools
