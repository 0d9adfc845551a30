#include "system.hpp"

#include <windows.h>

#include <cstdlib>
#include <filesystem>

namespace clferry::test {

namespace {

/// A path converts between UTF-8 and UTF-16.
std::wstring widened(std::string_view text) {
  return std::filesystem::path(std::u8string(text.begin(), text.end())).wstring();
}

}  // namespace

std::optional<std::string> get_variable(const char* name) {
  const wchar_t* const value = _wgetenv(widened(name).c_str());
  return value != nullptr ? std::optional(std::filesystem::path(value).string()) : std::nullopt;
}

void set_variable(const char* name, const std::optional<std::string>& value) {
  _wputenv_s(widened(name).c_str(), widened(value.value_or("")).c_str());
}

std::shared_ptr<void> untouched_pages(std::size_t bytes) {
  return {VirtualAlloc(nullptr, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE),
          [](void* start) { VirtualFree(start, 0, MEM_RELEASE); }};
}

bool set_writable(void* pages, std::size_t bytes, bool is_writable) {
  DWORD old = 0;
  return VirtualProtect(pages, bytes, is_writable ? PAGE_READWRITE : PAGE_READONLY, &old) != FALSE;
}

int process_id() { return static_cast<int>(GetCurrentProcessId()); }

}  // namespace clferry::test
