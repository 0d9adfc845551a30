#pragma once

// Khronos's wrappers, used for ownership only: calls go through the C interface and `check`.

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>

#include "base/check.hpp"
#include "base/text.hpp"

namespace clferry::detail {

/// Reads a fixed-size property through one of the `clGet...Info` functions, or throws.
template <class T, class Getter, class Handle>
T query(Getter getter, Handle handle, cl_uint property, std::string_view what) {
  T value{};
  check(getter(handle, property, sizeof(T), &value, nullptr), what);
  return value;
}

/// A new reference to a handle. Unlike the wrappers' own retaining constructors, it reports
/// failure.
template <class Wrapper, class Handle>
Wrapper retained(cl_int(CL_API_CALL* retain)(Handle), Handle handle, std::string_view what) {
  check(retain(handle), what);
  return Wrapper(handle, /*retainObject=*/false);
}

/// For messages, where no text is better than a second error.
template <class Read>
std::string text_or_nothing(const Read& read) {
  std::size_t bytes = 0;
  if (read(0, nullptr, &bytes) != CL_SUCCESS) return {};
  std::string text(bytes, '\0');
  return read(bytes, text.data(), nullptr) == CL_SUCCESS ? std::string(trimmed(text))
                                                         : std::string();
}

}  // namespace clferry::detail
