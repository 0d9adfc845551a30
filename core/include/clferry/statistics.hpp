#pragma once

#include <cstddef>
#include <cstdint>

namespace clferry {

/// What an engine has done since it was opened.
struct Statistics {
  /// Bytes that have arrived, by the `Path` they took.
  struct Bytes {
    std::uint64_t pinned = 0;
    std::uint64_t staged = 0;
    std::uint64_t driver = 0;
    std::uint64_t zero_copy = 0;
    std::uint64_t on_device = 0;
    std::uint64_t on_host = 0;
  };

  /// The pinned pool, with the memory pinned in place by `Engine::pin`.
  struct Pool {
    std::size_t held_bytes = 0;  ///< Pinned now, in use or kept for reuse.
    std::size_t used_bytes = 0;
    std::size_t peak_held_bytes = 0;
    std::size_t peak_staging_bytes = 0;  ///< The most that staging has used at one time.
    std::size_t limit_bytes = 0;
    std::uint64_t allocations = 0;  ///< Requests that needed a new block.
    std::uint64_t reuses = 0;       ///< Requests served with a kept block.
  };

  /// Times when the engine could not do what was best and did what was possible.
  struct Fallbacks {
    std::uint64_t pinning = 0;    ///< Ordinary memory served where pinning failed or hit the cap.
    std::uint64_t placement = 0;  ///< A buffer got another `Placement` than the one asked for.
  };

  Bytes bytes = {};
  Pool pool = {};
  Fallbacks fallbacks = {};
};

}  // namespace clferry
