#include "base/environment.hpp"

#include <cstdlib>

namespace clferry::detail {

std::optional<std::string> environment(const char* name) {
  const char* const value = std::getenv(name);
  if (value == nullptr || trimmed(value).empty()) return std::nullopt;
  return std::string(trimmed(value));
}

LogLevel log_level_from_environment() {
  return choice_from_environment<LogLevel>("CLFERRY_LOG", "error, warn, info or debug",
                                           {{"warn", LogLevel::warn},
                                            {"warning", LogLevel::warn},
                                            {"error", LogLevel::error},
                                            {"info", LogLevel::info},
                                            {"debug", LogLevel::debug}});
}

}  // namespace clferry::detail
