#include "base/system.hpp"

#include <boost/align/align_down.hpp>
#include <boost/align/align_up.hpp>

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <fstream>
#include <limits>
#include <locale>
#include <string>
#include <thread>

namespace clferry::detail::system {
namespace {

namespace fs = std::filesystem;
using boost::alignment::align_down;
using boost::alignment::align_up;

constexpr int kPopulateWrite = 23;  // MADV_POPULATE_WRITE, which older headers lack

std::size_t page_bytes() noexcept {
  static const auto bytes = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  return bytes;
}

template <class T>
void tighten(std::optional<T>& limit, T value) {
  limit = std::min(limit.value_or(value), value);
}

// "max" and -1, the two spellings of no limit, both leave a number here that is not positive.
void read_group(const fs::path& group, ContainerLimits& limits) {
  std::int64_t quota = 0;
  std::int64_t period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota > 0 && period > 0) {
    tighten(limits.cpus, static_cast<unsigned>((quota + period - 1) / period));
  }
  for (const char* file : {"memory.max", "memory.limit_in_bytes"}) {
    std::int64_t bytes = 0;
    std::ifstream(group / file) >> bytes;
    if (bytes > 0) tighten(limits.memory_bytes, static_cast<std::size_t>(bytes));
  }
}

ContainerLimits own_limits() { return container_limits("/proc/self/cgroup", "/sys/fs/cgroup"); }

}  // namespace

ContainerLimits container_limits(const fs::path& membership, const fs::path& root) {
  ContainerLimits limits;
  std::ifstream lines(membership);
  std::string id;
  std::string controllers;
  std::string path;
  while (std::getline(lines, id, ':') && std::getline(lines, controllers, ':') &&
         std::getline(lines, path)) {
    fs::path group = root / controllers;
    read_group(group, limits);
    for (const fs::path& part : fs::path(path).relative_path()) read_group(group /= part, limits);
  }
  return limits;
}

unsigned usable_cpus() {
  cpu_set_t mask;
  const unsigned allowed = sched_getaffinity(0, sizeof(mask), &mask) == 0
                               ? static_cast<unsigned>(CPU_COUNT(&mask))
                               : std::thread::hardware_concurrency();
  return std::max(1U, std::min(allowed, own_limits().cpus.value_or(allowed)));
}

std::size_t usable_memory_bytes() {
  static const std::size_t bytes =
      std::min(static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * page_bytes(),
               own_limits().memory_bytes.value_or(SIZE_MAX));
  return bytes;
}

bool is_resident(const void* address) noexcept {
  unsigned char state = 0;
  return mincore(align_down(const_cast<void*>(address), page_bytes()), 1, &state) != 0 ||
         (state & 1U) != 0;
}

bool is_writable(std::span<const std::byte> bytes) {
  const auto first = reinterpret_cast<std::uintptr_t>(bytes.data());
  std::ifstream regions("/proc/self/maps");
  regions.imbue(std::locale::classic());
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
  char dash = 0;
  std::string rights;
  while (regions >> std::hex >> begin >> dash >> end >> rights && begin < first + bytes.size()) {
    if (end > first && rights.find('w') == std::string::npos) return false;
    regions.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  }
  return true;
}

void prefer_huge_pages(std::span<std::byte> bytes) noexcept {
  auto* const begin = static_cast<std::byte*>(align_up(bytes.data(), kHugePageBytes));
  auto* const end =
      static_cast<std::byte*>(align_down(bytes.data() + bytes.size(), kHugePageBytes));
  if (begin < end) madvise(begin, static_cast<std::size_t>(end - begin), MADV_HUGEPAGE);
}

void fault_in(std::span<std::byte> bytes) noexcept {
  auto* const begin = static_cast<std::byte*>(align_down(bytes.data(), page_bytes()));
  const auto length = static_cast<std::size_t>(bytes.data() + bytes.size() - begin);
  if (madvise(begin, length, kPopulateWrite) == 0) return;
  // Before Linux 5.14. An atomic that changes nothing takes one fault, where read and write take
  // two.
  for (std::size_t offset = 0; offset < bytes.size(); offset += page_bytes()) {
    __atomic_fetch_or(reinterpret_cast<volatile unsigned char*>(&bytes[offset]), 0,
                      __ATOMIC_RELAXED);
  }
}

std::FILE* claim_file(const fs::path& path) noexcept {
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  if (file < 0) return nullptr;
  struct stat facts = {};
  if (fstat(file, &facts) == 0 && S_ISREG(facts.st_mode)) {
    // Any other failure means that the file system has no locks.
    const bool is_held = flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (is_held || ftruncate(file, 0) != 0) {
      const int cause = errno;
      close(file);
      errno = cause;
      return nullptr;
    }
  }
  return fdopen(file, "w");
}

int process_id() noexcept { return getpid(); }

void become_engine_thread(const char* name) noexcept {
  pthread_setname_np(pthread_self(), name);
  sigset_t signals;
  sigfillset(&signals);
  // These are raised by what the thread itself does, in a callback for instance.
  for (const int own : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGPIPE, SIGPROF}) {
    sigdelset(&signals, own);
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  prctl(PR_SET_TIMERSLACK, 1000UL);
}

bool is_main_thread() noexcept { return gettid() == getpid(); }

void on_fork(void (*handler)()) noexcept { pthread_atfork(nullptr, nullptr, handler); }

}  // namespace clferry::detail::system
