#include "system.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>

namespace clferry::cal {

// The only caller is in a library of its own, which the process loads once.
void* first_in_process(void* object) { return object; }

void* map_shared_memory(const std::string& name, std::size_t bytes) noexcept {
  const int file = open(name.c_str(), O_RDWR | O_CLOEXEC);
  if (file < 0) return nullptr;
  void* const memory = lseek(file, 0, SEEK_END) == static_cast<off_t>(bytes)
                           ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                           : MAP_FAILED;
  close(file);
  return memory != MAP_FAILED ? memory : nullptr;
}

std::error_code check_access(const std::filesystem::path& folder, bool is_written) {
  if (access((folder / ".").c_str(), is_written ? W_OK | R_OK : R_OK) == 0) return {};
  return {errno, std::generic_category()};
}

std::FILE* create_new_file(const std::filesystem::path& path) noexcept {
  return std::fopen(path.c_str(), "wbx");
}

std::size_t default_stack_bytes() noexcept {
  pthread_attr_t defaults;
  std::size_t bytes = 0;
  pthread_attr_init(&defaults);
  pthread_attr_getstacksize(&defaults, &bytes);
  pthread_attr_destroy(&defaults);
  return bytes;
}

}  // namespace clferry::cal
