#include "base/system.hpp"

#include "base/condition_variable.hpp"
#include "base/control_groups.hpp"

#include <boost/align/align_down.hpp>
#include <boost/align/align_up.hpp>

#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <condition_variable>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <locale>
#include <string>
#include <system_error>
#include <thread>

namespace clferry::detail {

struct ConditionVariable::State : std::condition_variable {};

ConditionVariable::ConditionVariable() : state_(std::make_unique<State>()) {}
ConditionVariable::~ConditionVariable() = default;

void ConditionVariable::notify_all() noexcept { state_->notify_all(); }

void ConditionVariable::wait_until(std::unique_lock<std::mutex>& lock, Clock::time_point deadline) {
  if (deadline == Clock::time_point::max()) return state_->wait(lock);
  state_->wait_until(lock, deadline);
}

}  // namespace clferry::detail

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
    if (bytes > 0) tighten(limits.memory_bytes, static_cast<std::uint64_t>(bytes));
  }
}

CpuSet cpus_of(std::initializer_list<pid_t> threads) {
  cpu_set_t any = {};
  for (const pid_t thread : threads) {
    cpu_set_t mask;
    if (sched_getaffinity(thread, sizeof(mask), &mask) == 0) CPU_OR(&any, &any, &mask);
  }
  CpuSet cpus;
  for (unsigned cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &any)) cpus.push_back(cpu);
  }
  return cpus;
}

// Never destroyed: an engine may be opened from a static object's destructor.
const CpuSet* const cpus_at_load = new CpuSet(cpus_of({0, getpid()}));

ContainerLimits own_limits() { return container_limits("/proc/self/cgroup", "/sys/fs/cgroup"); }

/// The open descriptor that `path` stands for: /dev/fd/N, or any name of the file that standard
/// output or standard error goes to.
std::optional<int> inherited_descriptor(const fs::path& path) {
  struct stat named = {};
  if (stat(path.c_str(), &named) != 0) return std::nullopt;
  const bool is_numbered = path.parent_path().filename() == "fd";
  const int numbered = is_numbered ? std::atoi(path.filename().c_str()) : -1;
  for (const int descriptor : {numbered, STDERR_FILENO, STDOUT_FILENO}) {
    struct stat held = {};
    if (fstat(descriptor, &held) == 0 && held.st_dev == named.st_dev &&
        held.st_ino == named.st_ino) {
      return descriptor;
    }
  }
  return std::nullopt;
}

[[noreturn]] void throw_system_error(int code) {
  throw std::system_error(code, std::generic_category());
}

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

std::optional<std::string> variable(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

void sleep_until(Clock::time_point end) noexcept { std::this_thread::sleep_until(end); }

CpuSet thread_cpus() { return cpus_of({0}); }

void set_thread_cpus(const CpuSet& cpus) noexcept {
  cpu_set_t mask = {};
  for (const unsigned cpu : cpus) CPU_SET(cpu, &mask);
  sched_setaffinity(0, sizeof(mask), &mask);
}

CpuSet process_cpus() { return cpus_of({0, getpid()}); }

CpuSet process_cpus_at_load() { return *cpus_at_load; }

std::optional<unsigned> cpu_quota() { return own_limits().cpus; }

std::optional<unsigned> numa_node_of(const std::string& pci_address) {
  int node = -1;
  if (!(std::ifstream("/sys/bus/pci/devices/" + pci_address + "/numa_node") >> node) || node < 0)
    return std::nullopt;
  return static_cast<unsigned>(node);
}

std::size_t usable_memory_bytes() {
  // A 32-bit kernel keeps a quarter of the addresses for itself.
  constexpr std::uint64_t kAddressSpaceBytes = SIZE_MAX / 4 * 3;
  static const auto bytes = static_cast<std::size_t>(
      std::min({static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * page_bytes(),
                own_limits().memory_bytes.value_or(UINT64_MAX), kAddressSpaceBytes}));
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
  // Linux has that since 5.14.
  if (madvise(begin, length, kPopulateWrite) != 0) touch_pages(bytes, page_bytes());
}

std::optional<OutputFile> OutputFile::claim(const fs::path& path) {
  if (const std::optional<int> inherited = inherited_descriptor(path)) {
    const int copy = fcntl(*inherited, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    return copy < 0 ? std::nullopt : std::optional(OutputFile(copy, false));
  }
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  if (file < 0) return std::nullopt;
  struct stat facts = {};
  if (fstat(file, &facts) != 0 || !S_ISREG(facts.st_mode)) return OutputFile(file, false);
  // Any other failure means that the file system has no locks.
  const bool is_held = flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  if (!is_held && ftruncate(file, 0) == 0) return OutputFile(file, true);
  const int cause = errno;
  close(file);
  errno = cause;
  return std::nullopt;
}

bool OutputFile::append(std::string_view text) const noexcept {
  while (!text.empty()) {
    const ssize_t written = write(descriptor_, text.data(), text.size());
    if (written >= 0) {
      text.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EAGAIN) {  // The program has made its own stream non-blocking.
      pollfd room = {descriptor_, POLLOUT, 0};
      poll(&room, 1, -1);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

bool OutputFile::replace_end(std::size_t bytes, std::string_view text) const noexcept {
  return lseek(descriptor_, -static_cast<off_t>(bytes), SEEK_CUR) >= 0 && append(text);
}

// O_NONBLOCK keeps a named pipe from waiting for its other end, and means nothing to a disk.
File::File(const fs::path& path, Access access)
    : descriptor_(open(path.c_str(),
                       (access == Access::read ? O_RDONLY : O_WRONLY | O_CREAT) | O_CLOEXEC |
                           O_NOCTTY | O_NONBLOCK,
                       0666)) {
  if (descriptor_ < 0) throw_system_error(errno == ENXIO ? ESPIPE : errno);
  struct stat facts = {};
  const bool is_directory = fstat(descriptor_, &facts) == 0 && S_ISDIR(facts.st_mode);
  if (!is_directory && lseek(descriptor_, 0, SEEK_CUR) >= 0) return;
  close(descriptor_);
  throw_system_error(is_directory ? EISDIR : ESPIPE);
}

File::~File() {
  close(descriptor_);
  if (direct_descriptor_ >= 0) close(direct_descriptor_);
}

std::optional<std::uint64_t> File::length() const noexcept {
  const off_t end = lseek(descriptor_, 0, SEEK_END);
  char first = 0;
  if (end < 0 || (end == 0 && pread(descriptor_, &first, 1, 0) != 0)) return std::nullopt;
  return end;
}

void File::bypass_page_cache() noexcept {
  if (direct_descriptor_ >= 0) return;
  const std::string same_file = "/proc/self/fd/" + std::to_string(descriptor_);
  direct_descriptor_ = open(same_file.c_str(), O_RDONLY | O_CLOEXEC | O_DIRECT);
}

std::size_t File::read(std::uint64_t offset, std::span<std::byte> bytes) const {
  std::size_t done = 0;
  if (direct_descriptor_ >= 0) {
    // The system refuses what is not aligned for the disk. That goes through the cache after all.
    done = std::max<ssize_t>(
        pread(direct_descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset)), 0);
  }
  while (done < bytes.size()) {
    const ssize_t count =
        pread(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) throw_system_error(errno);
    done += std::max<ssize_t>(count, 0);
  }
  return done;
}

void File::write(std::uint64_t offset, std::span<const std::byte> bytes) const {
  // A write past the limit raises SIGXFSZ, and this may be one of the program's own threads.
  rlimit limit = {};
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && offset + bytes.size() > limit.rlim_cur)
    throw_system_error(EFBIG);
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count =
        pwrite(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    if (count == 0) throw_system_error(ENOSPC);
    if (count < 0 && errno != EINTR) throw_system_error(errno);
    done += std::max<ssize_t>(count, 0);
  }
}

void block_write_signals() noexcept {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int raised_by_write : {SIGPIPE, SIGXFSZ}) sigaddset(&signals, raised_by_write);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

int process_id() noexcept { return getpid(); }

void* opencl_function(const char* name) noexcept { return dlsym(RTLD_DEFAULT, name); }

void close_handle(std::intptr_t handle) noexcept { close(static_cast<int>(handle)); }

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

}  // namespace clferry::detail::system
