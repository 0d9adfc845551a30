#pragma once

// Everything that the library asks of the operating system.

#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <span>

namespace clferry::detail::system {

inline constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;

/// The tightest limits of a process's control groups and their ancestors.
struct ContainerLimits {
  std::optional<unsigned> cpus;
  std::optional<std::size_t> memory_bytes;
};

/// `membership` is /proc/self/cgroup and `root` is /sys/fs/cgroup, in either version's layout.
[[nodiscard]] ContainerLimits container_limits(const std::filesystem::path& membership,
                                               const std::filesystem::path& root);

/// What the affinity mask and the container's quota allow.
[[nodiscard]] unsigned usable_cpus();
[[nodiscard]] std::size_t usable_memory_bytes();

/// Whether the page under `address` has memory behind it yet.
[[nodiscard]] bool is_resident(const void* address) noexcept;

/// False if the process is known to lack the right to write some of `bytes`.
[[nodiscard]] bool is_writable(std::span<const std::byte> bytes);

/// Asks for huge pages where they lie wholly inside `bytes`. Only a hint.
void prefer_huge_pages(std::span<std::byte> bytes) noexcept;

/// Takes the page faults of memory that is about to be overwritten, without changing it.
void fault_in(std::span<std::byte> bytes) noexcept;

/// Empties and opens a file, which this process then holds until it ends. Null on failure, with
/// `errno` set: to `EWOULDBLOCK`, and nothing changed, if it is a regular file that is held
/// already.
[[nodiscard]] std::FILE* claim_file(const std::filesystem::path& path) noexcept;

[[nodiscard]] int process_id() noexcept;

/// Names the calling thread, keeps the program's signals off it and makes its sleeps precise.
void become_engine_thread(const char* name) noexcept;

[[nodiscard]] bool is_main_thread() noexcept;

/// Has `handler` run in the child of every later fork.
void on_fork(void (*handler)()) noexcept;

}  // namespace clferry::detail::system
