#pragma once

#include <clferry/log.hpp>

#include <string_view>

namespace clferry::detail {

/// Writes lines up to a threshold to the log. A value, so that it can outlive its engine.
struct Logger {
  LogLevel threshold = LogLevel::warn;

  [[nodiscard]] bool admits(LogLevel level) const noexcept { return level <= threshold; }
  void write(LogLevel level, std::string_view message) const noexcept;
};

}  // namespace clferry::detail
