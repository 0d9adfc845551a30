#pragma once

#include "compute/compute_batch.hpp"

#include <span>

namespace clferry::detail {

inline constexpr std::size_t kLongestFillPatternBytes = 128;

/// Adds commands to `batch` that repeat `pattern` over `bytes` of a buffer, from any offset. The
/// pattern's size is a power of two that divides `bytes`.
void enqueue_fill(ComputeBatch& batch, cl_mem buffer, std::size_t offset, std::size_t bytes,
                  std::span<const std::byte> pattern, bool is_traced);

}  // namespace clferry::detail
