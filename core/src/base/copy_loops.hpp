#pragma once

// The processor's part of staging: loops that copy memory, and hints for its caches.

#include <array>
#include <cstddef>
#include <string_view>
#include <vector>

namespace clferry::detail {

inline constexpr std::size_t kCacheLineBytes = 64;

enum class CopyLoop {
  /// `memcpy`, for short rows.
  plain,
  /// Ordinary stores, which leave the destination in the cache.
  cached,
  /// Non-temporal stores, which never read the destination. For one core this is the fastest loop.
  streaming,
  /// The same, and it fetches the source to be written, for a `cached` copy that overwrites it
  /// next.
  streaming_before_overwrite,
};

/// Copies between ranges that do not overlap.
using CopyFunction = void (*)(std::byte* destination, const std::byte* source, std::size_t bytes);

/// Each `CopyLoop` for one instruction set.
struct CopyLoops {
  std::string_view name;
  std::array<CopyFunction, 4> functions;
};

/// Those that this processor runs, best first. The last is portable.
[[nodiscard]] std::vector<CopyLoops> available_copy_loops();

/// The best implementation of `loop`.
[[nodiscard]] CopyFunction copy_function(CopyLoop loop);

/// Non-temporal stores are not ordered by atomics: call this before telling anyone of them.
void publish_stores();

/// Starts to fetch the line at `place` into the second-level cache, which can wait for more misses
/// at once than the first.
inline void prefetch_for_reading(const std::byte* place) { __builtin_prefetch(place, 0, 2); }

/// Starts to fetch the cache line at `place`, to be written.
inline void prefetch_for_writing(const std::byte* place) {
#if defined(__x86_64__) || defined(__i386__)
  // Without a target flag, the builtin would fetch it to be read, which is worse than nothing.
  asm volatile("prefetchw %0" : : "m"(*place));
#else
  __builtin_prefetch(place, 1);
#endif
}

/// One round of a spin loop.
inline void relax_cpu() noexcept {
#if defined(__x86_64__) || defined(__i386__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

}  // namespace clferry::detail
