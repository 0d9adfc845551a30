#pragma once

// Comparing two results element by element. Pure.

#include "layout.hpp"

#include <cstddef>
#include <span>
#include <string>

namespace clferry::cal {

struct Difference {
  std::size_t elements = 0;       ///< How many differ by more than the tolerance.
  bool has_close_floats = false;  ///< Whether any floats differ by less.

  // The first of `elements`, in the order of memory.
  std::size_t x = 0;
  std::size_t y = 0;
  std::string expected;
  std::string actual;
};

/// Both spans have the bytes of `layout`. Integers must be equal. Floats may differ by 1e-5 of the
/// larger, doubles by 1e-12 and halves by 2e-3, and all NaNs are alike. Subnormal floats must be
/// equal, because programs keep small integers in float formats.
[[nodiscard]] Difference find_difference(const Layout& layout, std::span<const std::byte> expected,
                                         std::span<const std::byte> actual);

}  // namespace clferry::cal
