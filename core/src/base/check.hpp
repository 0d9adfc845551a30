#pragma once

#include <clferry/error.hpp>

#include <fmt/format.h>

#include <cstddef>
#include <exception>
#include <string>
#include <string_view>
#include <utility>

namespace clferry::detail {

/// The error for a failed OpenCL call; `what` reads as in "<what> failed".
[[nodiscard]] Error driver_error(cl_int status, std::string_view what);

inline void check(cl_int status, std::string_view what) {
  if (status != CL_SUCCESS) throw driver_error(status, what);
}

/// The same error, its message beginning with the work that it happened in.
[[nodiscard]] Error within(std::string_view work, const Error& error);

/// Throws `ErrorCode::invalid_argument`.
template <class... Arguments>
[[noreturn]] void reject(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw Error(ErrorCode::invalid_argument,
              fmt::format(format, std::forward<Arguments>(arguments)...));
}

/// `a * b + c`, or a rejection saying that `what` overflows.
[[nodiscard]] inline std::size_t checked_mad(std::size_t a, std::size_t b, std::size_t c,
                                             std::string_view what) {
  std::size_t result = 0;
  if (__builtin_mul_overflow(a, b, &result) || __builtin_add_overflow(result, c, &result)) {
    reject("{} overflows ({} x {} + {}); was a negative number passed as a size?", what, a, b, c);
  }
  return result;
}

[[nodiscard]] std::string message_of(const std::exception_ptr& error);

}  // namespace clferry::detail
