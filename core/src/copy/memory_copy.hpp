#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace clferry::detail {

/// Copies between ranges that do not overlap.
using CopyFunction = void (*)(std::byte* destination, const std::byte* source, std::size_t bytes);

/// Ordinary stores, for data that is about to be read again.
void cached_copy(std::byte* destination, const std::byte* source, std::size_t bytes);

struct StreamingCopy {
  std::string_view name;
  CopyFunction copy;
};

/// The copies with non-temporal stores that this processor runs, best first. They neither read the
/// destination nor evict the cache. The last is the portable `cached_copy`.
[[nodiscard]] std::vector<StreamingCopy> streaming_copies();

/// Non-temporal stores are not ordered by atomics: call this before telling anyone of them.
void publish_stores();

}  // namespace clferry::detail
