#include "program.hpp"

#include <clferry/detail/system.hpp>
#include <support/command_line.hpp>
#include <support/system.hpp>

#include <fmt/format.h>
#include <windows.h>

#include <filesystem>
#include <system_error>

namespace clferry::tools {
namespace {

namespace fs = std::filesystem;

constexpr DWORD kLongestPath = 32767;

std::error_code last_error() { return {static_cast<int>(GetLastError()), std::system_category()}; }

fs::path own_folder() {
  std::wstring path(kLongestPath, L'\0');
  path.resize(GetModuleFileNameW(nullptr, path.data(), kLongestPath));
  return fs::path(path).parent_path();
}

/// The file that `CreateProcess` will start, or an empty path if there is none.
fs::path locate(const std::string& name) {
  std::wstring path(kLongestPath, L'\0');
  path.resize(SearchPathW(nullptr, support::path_of(name).c_str(), L".exe", kLongestPath,
                          path.data(), nullptr));
  return path;
}

/// The text that a program's C runtime splits into these words again.
std::wstring command_line_of(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) {
    if (!line.empty()) line += ' ';
    if (!word.empty() && word.find_first_of(" \t\"") == std::string::npos) {
      line += word;
      continue;
    }
    // Backslashes are special only before a quote, where each must be doubled.
    line += '"';
    std::size_t backslashes = 0;
    for (const char character : word) {
      if (character == '"') line.append(backslashes + 1, '\\');
      backslashes = character == '\\' ? backslashes + 1 : 0;
      line += character;
    }
    line.append(backslashes, '\\') += '"';
  }
  return support::path_of(line).wstring();
}

}  // namespace

bool needs_32_bit_build(const std::string& program) {
  DWORD kind = 0;
  return sizeof(void*) > 4 && GetBinaryTypeW(locate(program).c_str(), &kind) &&
         kind == SCS_32BIT_BINARY;
}

void redirect_cal(const std::string& program) {
  const fs::path ours = own_folder();
  const char* const width = sizeof(void*) > 4 ? "64" : "";
  for (const char* library : {"aticalrt", "aticalcl", "amdcalrt", "amdcalcl"}) {
    const std::string file = fmt::format("{}{}.dll", library, width);
    if (!fs::exists(ours / file))
      throw std::runtime_error("the installation is incomplete: there is no " +
                               (ours / file).string());
    const fs::path beside = locate(program).parent_path() / file;
    if (std::error_code missing; beside.has_parent_path() && fs::exists(beside, missing) &&
                                 fs::file_size(beside, missing) != fs::file_size(ours / file)) {
      support::complain("clferry run", fmt::format("warning: Windows loads {} in place of ours, "
                                                   "because it is beside the program; remove it",
                                                   beside.string()));
    }
  }
  // A child searches this folder before the system's, where AMD's driver keeps its own DLLs. Its
  // own children find ours through the PATH.
  SetDllDirectoryW(ours.c_str());
  support::set_variable("PATH",
                        ours.string() + ";" + detail::system::variable("PATH").value_or(""));
}

Report accelerate(bool /*summary*/) {
  throw support::UsageError("--accelerate works only on Linux");
}

std::string make_shared_memory(std::size_t bytes) {
  std::string name = fmt::format("Local\\clferry-run-{}", GetCurrentProcessId());
  if (CreateFileMappingA(INVALID_HANDLE_VALUE, nullptr, PAGE_READWRITE, 0,
                         static_cast<DWORD>(bytes), name.c_str()) == nullptr) {
    throw std::system_error(last_error(), "cannot share memory for the counters");
  }
  return name;
}

int run_to_end(const std::vector<std::string>& command, const Report& report) {
  // Ctrl-C reaches the program too, which decides what it means.
  SetConsoleCtrlHandler([](DWORD) WINAPI { return TRUE; }, TRUE);
  STARTUPINFOW startup = {};
  startup.cb = sizeof startup;
  PROCESS_INFORMATION child = {};
  if (!CreateProcessW(nullptr, command_line_of(command).data(), nullptr, nullptr,
                      /*bInheritHandles=*/TRUE, 0, nullptr, nullptr, &startup, &child)) {
    const std::error_code error = last_error();
    support::complain("clferry run",
                      fmt::format("cannot start '{}': {}", command.front(), error.message()));
    return error == std::errc::no_such_file_or_directory ? kNotFound : kCannotExecute;
  }
  DWORD status = 0;
  WaitForSingleObject(child.hProcess, INFINITE);
  GetExitCodeProcess(child.hProcess, &status);
  if (report) report(/*has_started=*/true);
  return static_cast<int>(status);
}

}  // namespace clferry::tools
