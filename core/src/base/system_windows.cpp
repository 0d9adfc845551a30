#include "base/system.hpp"

#include "base/condition_variable.hpp"

#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include <psapi.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstdint>
#include <limits>
#include <system_error>
#include <thread>

namespace clferry::detail {

struct HandleCloser {
  void operator()(HANDLE handle) const noexcept { CloseHandle(handle); }
};
using UniqueHandle = std::unique_ptr<void, HandleCloser>;

namespace {

/// Null if the system is out of handles.
UniqueHandle make_timer() noexcept {
  constexpr DWORD kHighResolution = 2;  // Windows 10 has it since version 1803.
  HANDLE timer = CreateWaitableTimerExW(nullptr, nullptr, kHighResolution, TIMER_ALL_ACCESS);
  if (timer == nullptr) timer = CreateWaitableTimerExW(nullptr, nullptr, 0, TIMER_ALL_ACCESS);
  return UniqueHandle(timer);
}

bool set_timer(HANDLE timer, Clock::duration delay) noexcept {
  using Ticks = std::chrono::duration<LONGLONG, std::ratio<1, 10'000'000>>;
  // A negative time counts from now, and zero is a time long past.
  const LARGE_INTEGER due = {.QuadPart =
                                 -std::max<LONGLONG>(std::chrono::ceil<Ticks>(delay).count(), 0)};
  return SetWaitableTimer(timer, &due, 0, nullptr, nullptr, FALSE) != FALSE;
}

}  // namespace

/// A thread with a deadline waits for a timer, which a notification sets off early. One without
/// waits on the system's own condition variable, which costs less.
struct ConditionVariable::State {
  SRWLOCK lock = SRWLOCK_INIT;  ///< Guards the timers, and is taken before the caller's is let go.
  CONDITION_VARIABLE untimed = CONDITION_VARIABLE_INIT;
  std::vector<HANDLE> awaited_timers;
  std::vector<UniqueHandle> spare_timers;

  void acquire() noexcept { AcquireSRWLockExclusive(&lock); }
  void release() noexcept { ReleaseSRWLockExclusive(&lock); }

  /// Under the lock. Null if there is none to be had.
  UniqueHandle start_timer(Clock::time_point deadline) {
    if (spare_timers.empty()) spare_timers.push_back(make_timer());
    UniqueHandle timer = std::move(spare_timers.back());
    spare_timers.pop_back();
    if (!set_timer(timer.get(), deadline - Clock::now())) return nullptr;
    awaited_timers.push_back(timer.get());
    return timer;
  }
};

ConditionVariable::ConditionVariable() : state_(std::make_unique<State>()) {}
ConditionVariable::~ConditionVariable() = default;

void ConditionVariable::notify_all() noexcept {
  state_->acquire();
  for (const HANDLE timer : state_->awaited_timers) set_timer(timer, {});
  state_->awaited_timers.clear();
  state_->release();
  WakeAllConditionVariable(&state_->untimed);
}

void ConditionVariable::wait_until(std::unique_lock<std::mutex>& lock, Clock::time_point deadline) {
  const bool is_timed = deadline != Clock::time_point::max();
  state_->acquire();
  lock.unlock();
  if (UniqueHandle timer = is_timed ? state_->start_timer(deadline) : nullptr) {
    state_->release();
    WaitForSingleObject(timer.get(), INFINITE);
    state_->acquire();
    std::erase(state_->awaited_timers, timer.get());
    state_->spare_timers.push_back(std::move(timer));
  } else {
    SleepConditionVariableSRW(&state_->untimed, &state_->lock, is_timed ? 1 : INFINITE, 0);
  }
  state_->release();
  lock.lock();
}

namespace system {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kPageBytes = 4096;
/// One call moves at most this much, because its count has 32 bits.
constexpr std::size_t kMostBytesPerCall = std::size_t{1} << 30;
constexpr DWORD kShareAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

[[noreturn]] void throw_windows_error(DWORD code) {
  throw std::system_error(static_cast<int>(code), std::system_category());
}

HANDLE handle_of(int descriptor) noexcept {
  return reinterpret_cast<HANDLE>(_get_osfhandle(descriptor));
}

/// A descriptor that owns `file`, or -1, in which case `GetLastError` has the cause.
int descriptor_for(HANDLE file) noexcept {
  if (file == INVALID_HANDLE_VALUE) return -1;
  const int descriptor = _open_osfhandle(reinterpret_cast<std::intptr_t>(file), _O_NOINHERIT);
  if (descriptor >= 0) return descriptor;
  CloseHandle(file);
  SetLastError(ERROR_TOO_MANY_OPEN_FILES);
  return -1;
}

struct Moved {
  std::size_t bytes;
  DWORD error;
};

/// One `ReadFile` or `WriteFile` at an offset. The file is open for overlapped calls, because
/// Windows would otherwise let only one thread use it at a time.
template <class Call, class Byte>
Moved move_at(Call call, int descriptor, std::uint64_t offset, std::span<Byte> bytes) {
  const UniqueHandle ended(CreateEventW(nullptr, TRUE, FALSE, nullptr));
  if (!ended) return {0, GetLastError()};
  OVERLAPPED place = {};
  place.Offset = static_cast<DWORD>(offset);
  place.OffsetHigh = static_cast<DWORD>(offset >> 32);
  place.hEvent = ended.get();
  const HANDLE file = handle_of(descriptor);
  const auto wanted = static_cast<DWORD>(std::min(bytes.size(), kMostBytesPerCall));
  DWORD count = 0;
  const bool has_started =
      call(file, bytes.data(), wanted, nullptr, &place) || GetLastError() == ERROR_IO_PENDING;
  if (has_started && GetOverlappedResult(file, &place, &count, TRUE)) return {count, ERROR_SUCCESS};
  return {0, GetLastError()};
}

}  // namespace

std::optional<std::string> variable(const char* name) {
  // The C runtime's copy of the environment is in the legacy code page, and misses what a program
  // with another runtime has set. A path converts between UTF-16 and UTF-8.
  constexpr DWORD kLongestValue = 32767;
  const fs::path wide_name = name;
  if (GetEnvironmentVariableW(wide_name.c_str(), nullptr, 0) == 0) return std::nullopt;
  std::wstring value(kLongestValue, L'\0');
  value.resize(GetEnvironmentVariableW(wide_name.c_str(), value.data(), kLongestValue));
  return fs::path(value).string();
}

void sleep_until(Clock::time_point end) noexcept {
  if (Clock::now() >= end) return;
  const UniqueHandle timer = make_timer();
  if (set_timer(timer.get(), end - Clock::now())) {
    WaitForSingleObject(timer.get(), INFINITE);
  } else {
    std::this_thread::sleep_until(end);
  }
}

CpuSet process_cpus() {
  DWORD_PTR allowed = 0;
  DWORD_PTR present = 0;
  GetProcessAffinityMask(GetCurrentProcess(), &allowed, &present);
  CpuSet cpus;
  for (; allowed != 0; allowed &= allowed - 1) cpus.push_back(std::countr_zero(allowed));
  return cpus;
}

// A new thread takes the affinity of its process, not that of the thread which starts it, and no
// NUMA node is known. So no thread needs to be moved.
CpuSet thread_cpus() { return process_cpus(); }
void set_thread_cpus(const CpuSet& /*cpus*/) noexcept {}
CpuSet process_cpus_at_load() { return process_cpus(); }
std::optional<unsigned> numa_node_of(const std::string& /*pci_address*/) { return std::nullopt; }

std::optional<unsigned> cpu_quota() { return std::nullopt; }

std::size_t usable_memory_bytes() {
  static const auto bytes = [] {
    MEMORYSTATUSEX status = {};
    status.dwLength = sizeof status;
    GlobalMemoryStatusEx(&status);
    return static_cast<std::size_t>(std::min(status.ullTotalPhys, status.ullTotalVirtual));
  }();
  return bytes;
}

bool is_resident(const void* address) noexcept {
  PSAPI_WORKING_SET_EX_INFORMATION page = {};
  page.VirtualAddress = const_cast<void*>(address);
  return !QueryWorkingSetEx(GetCurrentProcess(), &page, sizeof page) ||
         page.VirtualAttributes.Valid != 0;
}

bool is_writable(std::span<const std::byte> bytes) {
  constexpr DWORD kWritable =
      PAGE_READWRITE | PAGE_WRITECOPY | PAGE_EXECUTE_READWRITE | PAGE_EXECUTE_WRITECOPY;
  MEMORY_BASIC_INFORMATION region = {};
  for (const std::byte* place = bytes.data();
       place < bytes.data() + bytes.size() && VirtualQuery(place, &region, sizeof region) != 0;
       place = static_cast<const std::byte*>(region.BaseAddress) + region.RegionSize) {
    if (region.State == MEM_COMMIT && (region.Protect & kWritable) == 0) return false;
  }
  return true;
}

// Large pages must be asked for at allocation, and with a privilege that programs do not have.
void prefer_huge_pages(std::span<std::byte> /*bytes*/) noexcept {}

void fault_in(std::span<std::byte> bytes) noexcept { touch_pages(bytes, kPageBytes); }

std::optional<OutputFile> OutputFile::claim(const fs::path& path) {
  const int file =
      descriptor_for(CreateFileW(path.c_str(), GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_DELETE,
                                 nullptr, OPEN_ALWAYS, FILE_ATTRIBUTE_NORMAL, nullptr));
  if (file < 0) {
    const auto code = static_cast<int>(GetLastError());
    const std::error_condition cause = std::system_category().default_error_condition(code);
    errno = code == ERROR_SHARING_VIOLATION               ? EWOULDBLOCK
            : cause.category() == std::generic_category() ? cause.value()
                                                          : EINVAL;
    return std::nullopt;
  }
  return OutputFile(file, GetFileType(handle_of(file)) == FILE_TYPE_DISK &&
                              SetEndOfFile(handle_of(file)) != FALSE);
}

bool OutputFile::append(std::string_view text) const noexcept {
  while (!text.empty()) {
    const auto wanted = static_cast<unsigned>(std::min(text.size(), kMostBytesPerCall));
    const int written = _write(descriptor_, text.data(), wanted);
    if (written <= 0) return false;
    text.remove_prefix(written);
  }
  return true;
}

bool OutputFile::replace_end(std::size_t bytes, std::string_view text) const noexcept {
  return _lseeki64(descriptor_, -static_cast<std::int64_t>(bytes), SEEK_CUR) >= 0 && append(text);
}

File::File(const fs::path& path, Access access)
    : descriptor_(descriptor_for(CreateFileW(
          path.c_str(), access == Access::read ? GENERIC_READ : GENERIC_WRITE, kShareAll, nullptr,
          access == Access::read ? OPEN_EXISTING : OPEN_ALWAYS, FILE_FLAG_OVERLAPPED, nullptr))) {
  if (descriptor_ < 0) {
    const DWORD code = GetLastError();
    // Windows would say that access is denied.
    if (std::error_code unknown; fs::is_directory(path, unknown))
      throw std::system_error(make_error_code(std::errc::is_a_directory));
    throw_windows_error(code);
  }
  if (GetFileType(handle_of(descriptor_)) == FILE_TYPE_DISK) return;
  _close(descriptor_);
  throw std::system_error(make_error_code(std::errc::invalid_seek));
}

File::~File() {
  _close(descriptor_);
  if (direct_descriptor_ >= 0) _close(direct_descriptor_);
}

std::optional<std::uint64_t> File::length() const noexcept {
  LARGE_INTEGER bytes = {};
  if (!GetFileSizeEx(handle_of(descriptor_), &bytes)) return std::nullopt;
  return bytes.QuadPart;
}

void File::bypass_page_cache() noexcept {
  if (direct_descriptor_ >= 0) return;
  direct_descriptor_ = descriptor_for(ReOpenFile(handle_of(descriptor_), GENERIC_READ, kShareAll,
                                                 FILE_FLAG_OVERLAPPED | FILE_FLAG_NO_BUFFERING));
}

std::size_t File::read(std::uint64_t offset, std::span<std::byte> bytes) const {
  // The system refuses what is not aligned for the disk. That goes through the cache after all.
  std::size_t done =
      direct_descriptor_ >= 0 ? move_at(ReadFile, direct_descriptor_, offset, bytes).bytes : 0;
  while (done < bytes.size()) {
    const Moved moved = move_at(ReadFile, descriptor_, offset + done, bytes.subspan(done));
    if (moved.error != ERROR_SUCCESS && moved.error != ERROR_HANDLE_EOF)
      throw_windows_error(moved.error);
    if (moved.bytes == 0) break;
    done += moved.bytes;
  }
  return done;
}

void File::write(std::uint64_t offset, std::span<const std::byte> bytes) const {
  for (std::size_t done = 0; done < bytes.size();) {
    const Moved moved = move_at(WriteFile, descriptor_, offset + done, bytes.subspan(done));
    if (moved.bytes == 0)
      throw_windows_error(moved.error != ERROR_SUCCESS ? moved.error : ERROR_DISK_FULL);
    done += moved.bytes;
  }
}

void block_write_signals() noexcept {}

int process_id() noexcept { return static_cast<int>(GetCurrentProcessId()); }

void* opencl_function(const char* name) noexcept {
  return reinterpret_cast<void*>(GetProcAddress(GetModuleHandleW(L"OpenCL.dll"), name));
}

void close_handle(std::intptr_t handle) noexcept { CloseHandle(reinterpret_cast<HANDLE>(handle)); }

// There are no signals to keep off, and naming a thread needs a function that Windows 7 lacks.
void become_engine_thread(const char* /*name*/) noexcept {}

}  // namespace system
}  // namespace clferry::detail
