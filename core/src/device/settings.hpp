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
  unsigned threads = 1;
  std::size_t pinned_limit_bytes = 0;
  LogLevel log = LogLevel::warn;
  std::string trace;
};

/// Throws an error that names the variable or field whose value cannot be used.
[[nodiscard]] Settings resolve_settings(const Options& options);

[[nodiscard]] LogLevel log_level_from_environment();

/// A variable's value; an empty or blank one counts as unset.
[[nodiscard]] std::optional<std::string> environment(const char* name);

}  // namespace clferry::detail
