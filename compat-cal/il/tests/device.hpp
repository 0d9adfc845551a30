#pragma once

// Runs IL on the OpenCL device that CLFERRY_DEVICE names, with plain OpenCL calls.

#include <bit>
#include <clferry/il/launch.hpp>
#include <cstdint>
#include <cstring>
#include <map>
#include <string>
#include <vector>

namespace clferry::il::test {

using Words = std::vector<std::uint32_t>;

/// A resource and its bytes, which a run replaces with those on the device.
struct Memory {
  Surface surface;
  std::vector<std::byte> bytes;

  template <typename Item = std::uint32_t>
  [[nodiscard]] std::vector<Item> as() const {
    std::vector<Item> items(bytes.size() / sizeof(Item));
    std::memcpy(items.data(), bytes.data(), items.size() * sizeof(Item));
    return items;
  }
};

/// One row, unless a width is given. `items` holds the padding of rows too.
template <typename Item>
Memory memory(Format format, const std::vector<Item>& items, std::uint32_t width = 0,
              std::uint32_t pitch = 0) {
  const auto bytes = std::as_bytes(std::span(items));
  const auto elements = static_cast<std::uint32_t>(bytes.size() / describe(format).element_bytes);
  if (width == 0) width = elements;
  if (pitch == 0) pitch = width;
  return {{format, width, (elements + pitch - 1) / pitch, pitch}, {bytes.begin(), bytes.end()}};
}

inline Memory words(const Words& items) { return memory(Format::unsigned_int32_1, items); }

struct Job {
  std::string il;
  std::map<std::string, Memory> bound{};
  Launch launch{};  ///< All but the surfaces. A compute shader defaults to one declared group.
  bool offer_constants = false;  ///< Whether the host has the constants' bytes.
  /// More names, each with the name in `bound` whose resource it shares.
  std::map<std::string, std::string> aliases{};
};

/// Throws if OpenCL fails, or if the kernel wrote past the end of a buffer. If the variable
/// CLFERRY_TEST_IL_KERNELS names a folder, the OpenCL C is saved there too.
std::map<std::string, Memory> run(Job job);

/// Zero for any other driver.
int pocl_major_version();

/// Whether the device is PoCL's for 32-bit x86, which computes floats with the x87 unit's extra
/// bits.
bool has_excess_precision();

inline std::uint32_t bits(float value) { return std::bit_cast<std::uint32_t>(value); }

}  // namespace clferry::il::test
