#include "counters.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

namespace clferry::accelerator {

void Counter::count(std::size_t moved_bytes) {
  calls.fetch_add(1, std::memory_order_relaxed);
  bytes.fetch_add(moved_bytes, std::memory_order_relaxed);
}

void Counter::add_time(std::size_t moved_bytes, std::chrono::nanoseconds time) {
  timed_bytes.fetch_add(moved_bytes, std::memory_order_relaxed);
  nanoseconds.fetch_add(time.count(), std::memory_order_relaxed);
}

Counters* Counters::map(const char* path) {
  const int file = path != nullptr ? open(path, O_RDWR | O_CLOEXEC) : -1;
  if (file < 0) return nullptr;
  struct stat status = {};
  void* memory = fstat(file, &status) == 0 && status.st_size == sizeof(Counters)
                     ? mmap(nullptr, sizeof(Counters), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                     : MAP_FAILED;
  close(file);
  return memory == MAP_FAILED ? nullptr : static_cast<Counters*>(memory);
}

Counter& Counters::at(Method method, Decision decision, Direction direction) {
  return counters_[static_cast<std::size_t>(method)][static_cast<std::size_t>(decision)]
                  [static_cast<std::size_t>(direction)];
}

Counters& counters() {
  static Counters own;
  static Counters* const shared = Counters::map(std::getenv(Counters::kVariable));
  return shared != nullptr ? *shared : own;
}

}  // namespace clferry::accelerator
