#include "program.hpp"

#include "accelerate.hpp"
#include "supervisor.hpp"

#include <support/command_line.hpp>

#include <elf.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <string_view>

namespace clferry::tools {
namespace {

namespace fs = std::filesystem;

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

}  // namespace

bool needs_32_bit_build(const std::string& program) {
  const fs::path file = locate(program);
  std::error_code unreadable;
  if (sizeof(void*) == 4 || !fs::is_regular_file(file, unreadable)) return false;
  std::array<char, EI_NIDENT> identity = {};
  std::ifstream(file, std::ios::binary).read(identity.data(), identity.size());
  return std::memcmp(identity.data(), ELFMAG, SELFMAG) == 0 && identity[EI_CLASS] == ELFCLASS32;
}

void redirect_cal(const std::string& /*program*/) {
  const std::string redirector = library_dir() / "clferry" / CLFERRY_CAL_REDIRECTOR_FILE;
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

Report accelerate(bool summary) { return offer_accelerator(library_dir(), summary); }

std::string make_shared_memory(std::size_t bytes) {
  // The file has no name, and is opened through this process's descriptor.
  const int file = memfd_create("clferry-counters", MFD_CLOEXEC);
  if (file < 0 || ftruncate(file, static_cast<off_t>(bytes)) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot make a file for the counters");
  return "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(file);
}

int run_to_end(const std::vector<std::string>& command, const Report& report) {
  if (const std::optional<int> status = report ? fork_and_supervise() : std::nullopt) {
    report(!never_started(*status));
    end_like(*status);
  }
  return become(command);
}

}  // namespace clferry::tools
