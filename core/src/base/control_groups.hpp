#pragma once

// The limits that Linux sets a container.

#include <cstdint>
#include <filesystem>
#include <optional>

namespace clferry::detail::system {

/// The tightest limits of a process's control groups and their ancestors.
struct ContainerLimits {
  std::optional<unsigned> cpus;
  std::optional<std::uint64_t> memory_bytes;
};

/// `membership` is /proc/self/cgroup and `root` is /sys/fs/cgroup, in either version's layout.
[[nodiscard]] ContainerLimits container_limits(const std::filesystem::path& membership,
                                               const std::filesystem::path& root);

}  // namespace clferry::detail::system
