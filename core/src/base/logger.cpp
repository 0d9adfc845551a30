#include "base/logger.hpp"

#include "base/environment.hpp"
#include "base/process.hpp"

#include <atomic>
#include <cstdio>
#include <mutex>

namespace clferry {
namespace {

struct LogCallback {
  std::timed_mutex mutex;  ///< Held while `function` runs.
  std::function<void(LogLevel, std::string_view)> function;
};

/// Null until a callback is first set. Never destroyed, since the log is used during exit.
std::atomic<LogCallback*> log_callback;

/// Returns whether a callback took the message.
bool give_to_callback(LogLevel level, std::string_view message) noexcept {
  LogCallback* const callback = log_callback;
  if (callback == nullptr) return false;
  try {
    const std::lock_guard lock(callback->mutex);
    if (!callback->function) return false;
    callback->function(level, message);
    return true;
  } catch (...) {
    return false;
  }
}

}  // namespace

void set_log_callback(std::function<void(LogLevel, std::string_view)> callback) {
  static LogCallback* const instance = [] {
    auto* const made = new LogCallback;
    detail::process::hold_across_fork(made->mutex);
    return log_callback = made;
  }();
  const std::lock_guard lock(instance->mutex);
  instance->function.swap(callback);
}

void detail::Logger::write(LogLevel level, std::string_view message) const noexcept {
  constexpr const char* kNames[] = {"error", "warning", "info", "debug"};
  if (!admits(level) || give_to_callback(level, message)) return;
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
