#include "base/environment.hpp"

#include "base/system.hpp"

namespace clferry::detail {

std::optional<std::string> environment(const char* name) {
  const std::string value(trimmed(system::variable(name).value_or("")));
  return value.empty() ? std::nullopt : std::optional(value);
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
