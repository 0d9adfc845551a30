#include "system.hpp"

#include <clferry/version.hpp>

#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>
#include <windows.h>

#include <atomic>

namespace clferry::cal {

void* first_in_process(void* object) {
  // The two DLLs share no symbol, so they meet in memory that has a name. It starts as zeros. The
  // version is in the name, because the object's layout may differ between versions.
  const std::string name =
      "Local\\clferry-cal-" + std::string(version()) + "-" + std::to_string(GetCurrentProcessId());
  if (CreateFileMappingA(INVALID_HANDLE_VALUE, nullptr, PAGE_READWRITE, 0, sizeof object,
                         name.c_str()) == nullptr) {
    throw std::system_error(static_cast<int>(GetLastError()), std::system_category(),
                            "cannot share images between the CAL libraries");
  }
  void* const place = map_shared_memory(name, sizeof object);
  if (place == nullptr) throw std::bad_alloc();
  void* first = nullptr;
  std::atomic_ref(*static_cast<void**>(place)).compare_exchange_strong(first, object);
  return first != nullptr ? first : object;
}

void* map_shared_memory(const std::string& name, std::size_t bytes) noexcept {
  const HANDLE mapping = OpenFileMappingA(FILE_MAP_WRITE, FALSE, name.c_str());
  if (mapping == nullptr) return nullptr;
  void* const memory = MapViewOfFile(mapping, FILE_MAP_WRITE, 0, 0, bytes);
  CloseHandle(mapping);
  return memory;
}

// Windows tells of a folder's rights only when a file in it is opened.
std::error_code check_access(const std::filesystem::path& folder, bool /*is_written*/) {
  std::error_code error;
  if (std::filesystem::is_directory(folder, error) || error) return error;
  return make_error_code(std::errc::not_a_directory);
}

std::FILE* create_new_file(const std::filesystem::path& path) noexcept {
  const int file = _wopen(path.c_str(), _O_WRONLY | _O_CREAT | _O_EXCL | _O_BINARY | _O_NOINHERIT,
                          _S_IREAD | _S_IWRITE);
  return file >= 0 ? _fdopen(file, "wb") : nullptr;
}

std::size_t default_stack_bytes() noexcept { return 0; }

}  // namespace clferry::cal
