#include "base/logger.hpp"

#include "base/environment.hpp"

#include <cstdio>

namespace clferry {

void detail::Logger::write(LogLevel level, std::string_view message) const noexcept {
  constexpr const char* kNames[] = {"error", "warning", "info", "debug"};
  if (!admits(level)) return;
  std::fprintf(stderr, "clferry: %s: %.*s\n", kNames[static_cast<int>(level)],
               static_cast<int>(message.size()), message.data());
}

void log(LogLevel level, std::string_view message) noexcept {
  detail::Logger logger;
  try {
    logger.threshold = detail::log_level_from_environment();
  } catch (const std::exception&) {
    // Opening an engine reports the bad value; this line must not be lost to it.
  }
  logger.write(level, message);
}

}  // namespace clferry
