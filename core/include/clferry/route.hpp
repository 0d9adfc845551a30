#pragma once

#include <clferry/export.hpp>

#include <string_view>

namespace clferry {

/// A way for bytes to travel.
enum class Path {
  none,       ///< Nothing moved.
  pinned,     ///< DMA straight from or to pinned memory.
  staged,     ///< Threads copied pieces through pinned buffers while earlier pieces were in DMA.
  driver,     ///< Ordinary memory handed to the driver.
  zero_copy,  ///< Kernels used the host's memory in place.
  on_device,  ///< From device memory to device memory.
  on_host,    ///< From host memory to host memory.
};

/// The enumerator's name, with a hyphen for the underscore.
[[nodiscard]] CLFERRY_API std::string_view to_string(Path path) noexcept;

/// The path that was chosen, and why.
struct Route {
  Path path = Path::none;
  std::string_view reason = {};  ///< A sentence fragment with static storage.
};

}  // namespace clferry
