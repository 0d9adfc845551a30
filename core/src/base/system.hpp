#pragma once

// Everything that the library asks of the operating system. Each system has a file that implements
// it.

#include <clferry/detail/system.hpp>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace clferry::detail::system {

inline constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;

/// The system's numbers of some logical processors, in ascending order.
using CpuSet = std::vector<unsigned>;

/// Where the calling thread may run.
[[nodiscard]] CpuSet thread_cpus();
/// Moves the calling thread there. If the system refuses, the thread stays where it is.
void set_thread_cpus(const CpuSet& cpus) noexcept;

/// Where the main thread or the calling one may run: now, and when the library was loaded.
[[nodiscard]] CpuSet process_cpus();
[[nodiscard]] CpuSet process_cpus_at_load();

/// How many processors' worth of time the container grants, if it sets a limit.
[[nodiscard]] std::optional<unsigned> cpu_quota();

/// The NUMA node of the device at an address such as "0000:3b:00.0", if the system tells.
[[nodiscard]] std::optional<unsigned> numa_node_of(const std::string& pci_address);

/// Whether the page under `address` has memory behind it yet.
[[nodiscard]] bool is_resident(const void* address) noexcept;

/// False if the process is known to lack the right to write some of `bytes`.
[[nodiscard]] bool is_writable(std::span<const std::byte> bytes);

/// Asks for huge pages where they lie wholly inside `bytes`. Only a hint.
void prefer_huge_pages(std::span<std::byte> bytes) noexcept;

/// Takes the page faults of memory that is about to be overwritten, without changing it.
void fault_in(std::span<std::byte> bytes) noexcept;

/// The same, one page at a time. An atomic that changes nothing takes one fault, where a read and a
/// write take two.
inline void touch_pages(std::span<std::byte> bytes, std::size_t page_bytes) noexcept {
  for (std::size_t offset = 0; offset < bytes.size(); offset += page_bytes) {
    __atomic_fetch_or(reinterpret_cast<volatile unsigned char*>(&bytes[offset]), 0,
                      __ATOMIC_RELAXED);
  }
}

/// A file that the process writes, without buffering, until it ends. Failures set `errno`.
class OutputFile {
 public:
  /// Locks and empties a regular file. Fails with `EWOULDBLOCK`, and changes nothing, if another
  /// process holds it. A file that the process was handed open, such as /dev/stderr, is written
  /// from where it stands.
  [[nodiscard]] static std::optional<OutputFile> claim(const std::filesystem::path& path);

  /// Whether it is a regular file that nobody else writes, so that `replace_end` may be used.
  [[nodiscard]] bool is_exclusive() const noexcept { return is_exclusive_; }

  [[nodiscard]] bool append(std::string_view text) const noexcept;
  /// Writes `text` over the last `bytes` that were written, and beyond.
  [[nodiscard]] bool replace_end(std::size_t bytes, std::string_view text) const noexcept;

 private:
  OutputFile(int descriptor, bool is_exclusive)
      : descriptor_(descriptor), is_exclusive_(is_exclusive) {}

  int descriptor_;
  bool is_exclusive_;
};

/// A file that any number of threads read or write at once, each at its own offset. Failures throw
/// `std::system_error`, and never raise a signal.
class File {
 public:
  enum class Access { read, write };

  /// A file to write is created if there is none, and is not truncated. A pipe or a terminal, which
  /// has no offsets, fails with `std::errc::invalid_seek`.
  File(const std::filesystem::path& path, Access access);
  File(const File&) = delete;
  ~File();

  /// For a file that is read. Nothing if it does not tell, as /dev/zero and /proc/cpuinfo do not.
  [[nodiscard]] std::optional<std::uint64_t> length() const noexcept;

  /// Has later reads go straight to the disk, as far as the system and their alignment allow. No
  /// read may be under way.
  void bypass_page_cache() noexcept;

  /// Returns how many bytes were read, which are fewer than asked for only at the file's end.
  [[nodiscard]] std::size_t read(std::uint64_t offset, std::span<std::byte> bytes) const;
  void write(std::uint64_t offset, std::span<const std::byte> bytes) const;

 private:
  int descriptor_;
  int direct_descriptor_ = -1;
};

/// Makes a write to a closed pipe, or past the limit on file sizes, fail on the calling thread
/// instead of ending the process.
void block_write_signals() noexcept;

[[nodiscard]] int process_id() noexcept;

/// A function of the OpenCL loader that is newer than OpenCL 1.2; null if the loader lacks it.
[[nodiscard]] void* opencl_function(const char* name) noexcept;

/// Closes a file descriptor, or on Windows an NT handle.
void close_handle(std::intptr_t handle) noexcept;

/// Names the calling thread, keeps the program's signals off it and makes its sleeps precise.
void become_engine_thread(const char* name) noexcept;

}  // namespace clferry::detail::system
