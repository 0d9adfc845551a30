#include "harness/data.hpp"

#include <support/parallel.hpp>

#include <fmt/format.h>

#include <cstring>
#include <stdexcept>

namespace clferry::bench {
namespace {

using support::in_parallel;

constexpr std::size_t kWordBytes = sizeof(std::uint32_t);

/// MurmurHash3's finaliser.
std::uint32_t word_at(std::size_t position) {
  auto word = static_cast<std::uint32_t>(position / kWordBytes + 1);
  word = (word ^ (word >> 16)) * 0x85EBCA6BU;
  word = (word ^ (word >> 13)) * 0xC2B2AE35U;
  return word ^ (word >> 16);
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
