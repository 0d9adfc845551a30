#pragma once

#include <clferry/export.hpp>

#include <string_view>

namespace clferry {

/// How much goes to standard error; each level includes those before it.
enum class LogLevel { error, warn, info, debug };

/// Writes one line to standard error if `CLFERRY_LOG` admits `level`. Safe at any time, during
/// exit too. For layers built on the library, so that users have one setting.
CLFERRY_API void log(LogLevel level, std::string_view message) noexcept;

}  // namespace clferry
