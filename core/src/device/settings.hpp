#pragma once

#include <clferry/options.hpp>

#include <cstddef>
#include <optional>
#include <string>

namespace clferry::detail {

/// `Options` with every gap filled from the environment or the defaults.
struct Settings {
  PathMode path = PathMode::automatic;
  QueueMode queues = QueueMode::automatic;
  std::optional<unsigned> threads;  ///< Unset leaves the number to `tune`.
  std::size_t pinned_limit_bytes = 0;
  LogLevel log = LogLevel::warn;
  std::string trace;
};

/// Throws an error that names the variable or field whose value cannot be used.
[[nodiscard]] Settings resolve_settings(const Options& options);

/// Half of the memory that the process may use.
[[nodiscard]] std::size_t default_pinned_limit_bytes();

}  // namespace clferry::detail
