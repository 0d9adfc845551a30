#include "harness/data.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <future>
#include <stdexcept>
#include <thread>
#include <vector>

namespace clferry::bench {
namespace {

constexpr std::size_t kWordBytes = sizeof(std::uint32_t);

/// MurmurHash3's finaliser.
std::uint32_t word_at(std::size_t position) {
  auto word = static_cast<std::uint32_t>(position / kWordBytes + 1);
  word = (word ^ (word >> 16)) * 0x85EBCA6BU;
  word = (word ^ (word >> 13)) * 0xC2B2AE35U;
  return word ^ (word >> 16);
}

/// Shares `[0, bytes)` among threads, and throws what the earliest part threw.
void in_parallel(std::size_t bytes, const std::function<void(std::size_t, std::size_t)>& work) {
  const std::size_t threads = std::clamp<std::size_t>(std::thread::hardware_concurrency(), 1, 16);
  const std::size_t share = std::max(4 * kMiB, (bytes / threads / kKiB + 1) * kKiB);
  std::vector<std::future<void>> helpers;
  for (std::size_t begin = share; begin < bytes; begin += share) {
    helpers.push_back(std::async(std::launch::async, work, begin, std::min(bytes, begin + share)));
  }
  work(0, std::min(bytes, share));
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace

void fill_random(std::span<std::byte> bytes, std::size_t position) {
  in_parallel(bytes.size(), [=](std::size_t begin, std::size_t end) {
    for (std::size_t offset = begin; offset < end; offset += kWordBytes) {
      const std::uint32_t word = word_at(position + offset);
      std::memcpy(&bytes[offset], &word, kWordBytes);
    }
  });
}

void expect_random(std::span<const std::byte> bytes, std::size_t position, Transform transform) {
  in_parallel(bytes.size(), [=](std::size_t begin, std::size_t end) {
    for (std::size_t offset = begin; offset < end; offset += kWordBytes) {
      const std::uint32_t expected =
          word_at(position + offset) * transform.factor + transform.addend;
      std::uint32_t found = 0;
      std::memcpy(&found, &bytes[offset], kWordBytes);
      if (found != expected) {
        throw std::runtime_error(
            fmt::format("wrong data at byte {} of {}: {:#010x} in place of {:#010x}", offset,
                        bytes.size(), found, expected));
      }
    }
  });
}

void blank(std::span<std::byte> bytes) {
  in_parallel(bytes.size(), [=](std::size_t begin, std::size_t end) {
    std::memset(bytes.data() + begin, 0, end - begin);
  });
}

}  // namespace clferry::bench
