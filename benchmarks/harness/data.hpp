#pragma once

// The benchmarks' data: random 32-bit words that follow from their position, so that any part can
// be checked without a reference copy. Sizes and positions are multiples of four bytes. Large
// ranges are worked on by several threads.

#include <cstddef>
#include <cstdint>
#include <span>

namespace clferry::bench {

inline constexpr std::size_t kKiB = std::size_t{1} << 10;
inline constexpr std::size_t kMiB = std::size_t{1} << 20;
inline constexpr std::size_t kGiB = std::size_t{1} << 30;

/// What a kernel did to each word: `word * factor + addend`.
struct Transform {
  std::uint32_t factor = 1;
  std::uint32_t addend = 0;
};

/// Writes the data that belongs `position` bytes into the sequence.
void fill_random(std::span<std::byte> bytes, std::size_t position = 0);

/// Throws, naming the first wrong byte, unless `bytes` holds that data, transformed.
void expect_random(std::span<const std::byte> bytes, std::size_t position = 0,
                   Transform transform = {});

/// Zeroes `bytes`, so that a copy which never happens cannot pass on an earlier one's result.
void blank(std::span<std::byte> bytes);

}  // namespace clferry::bench
