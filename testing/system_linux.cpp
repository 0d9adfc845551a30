#include "system.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

namespace clferry::test {

std::optional<std::string> get_variable(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

void set_variable(const char* name, const std::optional<std::string>& value) {
  value ? setenv(name, value->c_str(), 1) : unsetenv(name);
}

std::shared_ptr<void> untouched_pages(std::size_t bytes) {
  void* const pages =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) return nullptr;
  return {pages, [bytes](void* start) { munmap(start, bytes); }};
}

bool set_writable(void* pages, std::size_t bytes, bool is_writable) {
  return mprotect(pages, bytes, is_writable ? PROT_READ | PROT_WRITE : PROT_READ) == 0;
}

int process_id() { return getpid(); }

}  // namespace clferry::test
