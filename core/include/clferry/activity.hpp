#pragma once

#include <clferry/export.hpp>

#include <chrono>
#include <cstddef>
#include <string_view>

namespace clferry {

/// One bar of a timeline: a command on the device, or one job of the copy threads. Such a job may
/// both drain a stream's slot and refill it, and then counts the bytes of both.
struct Activity {
  enum class Kind { upload, kernel, download, device_copy, host_copy };

  Kind kind = Kind::upload;
  /// Device timestamps are shifted onto the host's clock, so all bars share one axis.
  std::chrono::steady_clock::time_point start = {};
  std::chrono::steady_clock::time_point end = {};
  std::size_t bytes = 0;  ///< Zero for kernels.
};

/// The enumerator's name, with a space for the underscore.
[[nodiscard]] CLFERRY_API std::string_view to_string(Activity::Kind kind) noexcept;

}  // namespace clferry
