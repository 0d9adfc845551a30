#include <support/system.hpp>

#include <clferry/size.hpp>

#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include <shellapi.h>

#include <bit>
#include <cstdlib>
#include <system_error>

namespace clferry::support {

std::vector<unsigned> allowed_cpus() {
  DWORD_PTR allowed = 0;
  DWORD_PTR present = 0;
  GetProcessAffinityMask(GetCurrentProcess(), &allowed, &present);
  std::vector<unsigned> cpus;
  for (; allowed != 0; allowed &= allowed - 1) cpus.push_back(std::countr_zero(allowed));
  return cpus;
}

unsigned usable_cores() { return std::max(static_cast<unsigned>(allowed_cpus().size()), 1U); }

// {fmt} writes to a console in UTF-16, and to anything else in UTF-8.
bool locale_is_utf8() { return true; }

bool is_terminal(std::FILE* stream) { return _isatty(_fileno(stream)) != 0; }

std::vector<std::string> start_program(int /*argc*/, char** /*argv*/) {
  // In text mode, input would end at the first Ctrl-Z.
  if (!is_terminal(stdin)) _setmode(_fileno(stdin), _O_BINARY);
  int count = 0;
  // A path converts between UTF-16 and UTF-8.
  wchar_t** const wide = CommandLineToArgvW(GetCommandLineW(), &count);
  std::vector<std::string> words;
  for (int i = 1; i < count; ++i) words.push_back(std::filesystem::path(wide[i]).string());
  LocalFree(wide);
  return words;
}

std::FILE* open_for_reading(const std::filesystem::path& path) {
  return _wfopen(path.c_str(), L"rb");
}

void set_variable(const char* name, const std::string& value) {
  SetEnvironmentVariableW(path_of(name).c_str(), path_of(value).c_str());
}

std::shared_ptr<std::byte> map_fresh_pages(std::size_t bytes) {
  void* const pages = VirtualAlloc(nullptr, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
  if (pages == nullptr) {
    throw std::system_error(static_cast<int>(GetLastError()), std::system_category(),
                            "cannot map " + format_size(bytes));
  }
  return {static_cast<std::byte*>(pages),
          [](std::byte* start) { VirtualFree(start, 0, MEM_RELEASE); }};
}

}  // namespace clferry::support
