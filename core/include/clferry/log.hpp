#pragma once

#include <clferry/export.hpp>

#include <functional>
#include <string_view>

namespace clferry {

/// How much is logged; each level includes those before it.
enum class LogLevel { error, warn, info, debug };

/// Writes one line to the log if `CLFERRY_LOG` admits `level`. Safe at any time, during
/// exit too. For layers built on the library, so that users have one setting.
CLFERRY_API void log(LogLevel level, std::string_view message) noexcept;

/// Sends the process's log to `callback` instead of standard error; an empty one undoes that. The
/// calls come one at a time, on any thread, and must not call the library. Once this returns, the
/// previous callback is not running and is not called again.
CLFERRY_API void set_log_callback(std::function<void(LogLevel, std::string_view)> callback);

}  // namespace clferry
