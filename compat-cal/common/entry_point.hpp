#pragma once

// The one shape of a C entry point: clear the outputs, check, work, and turn an exception into a
// CALresult and a message.

#include "exports.hpp"

#include <fmt/format.h>

#include <bit>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

namespace clferry::cal {

/// An error with a code of its own. Any other exception becomes `CAL_RESULT_ERROR`.
class Refusal : public std::runtime_error {
 public:
  Refusal(CALresult code, const std::string& message) : std::runtime_error(message), code_(code) {}

  [[nodiscard]] CALresult code() const { return code_; }

 private:
  CALresult code_;
};

/// The message gives the value, the rule and the remedy.
template <class... Values>
[[noreturn]] void refuse(CALresult code, fmt::format_string<Values...> message,
                         Values&&... values) {
  throw Refusal(code, fmt::format(message, std::forward<Values>(values)...));
}

void require_pointer(const void* pointer, const char* parameter);

template <class... Outputs>
void clear(Outputs*... outputs) noexcept {
  ((outputs != nullptr ? void(*outputs = {}) : void()), ...);
}

/// The number in an enum parameter. C callers can pass any, and C++ may not load those as enums.
template <class Enum>
[[nodiscard]] CALuint number_in(const Enum& parameter) {
  return std::bit_cast<CALuint>(parameter);
}

/// Keeps the exception in flight for `latest_error`, and gives its code.
CALresult record_exception(const char* function) noexcept;

/// See `calGetErrorString`. Each library has its own. Safe from static destructors.
[[nodiscard]] const char* latest_error() noexcept;

/// Runs `work`, which returns nothing or a `CALresult`.
template <class Work>
CALresult guarded(const char* function, const Work& work) noexcept {
  try {
    if constexpr (std::is_void_v<decltype(work())>) {
      work();
      return CAL_RESULT_OK;
    } else {
      return work();
    }
  } catch (...) {
    return record_exception(function);
  }
}

/// `calGetVersion` and `calclGetVersion`.
void report_version(CALuint* major, CALuint* minor, CALuint* build);

}  // namespace clferry::cal
