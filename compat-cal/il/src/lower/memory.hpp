#pragma once

#include <string>

#include "lower/builder.hpp"

namespace clferry::il {

/// A run of 32-bit words that a kernel may touch: `g[]`, constants, an untyped UAV, LDS or an
/// indexed array. Every access is checked against its size; a load outside gives 0 and a store
/// outside does nothing. Stores touch only their own words.
struct Memory {
  std::string pointer;  ///< To `uint`, aligned to 16 bytes.
  std::string words;
  std::string bytes;
  std::string_view space;      ///< "global", "local" or "private".
  bool whole_vectors = false;  ///< No access of 16 aligned bytes can lie partly outside.

  /// Loads these lanes from four words, the first of which has the number `first`.
  [[nodiscard]] Words load_words(Builder& builder, Word first, LaneMask lanes) const;
  void store_words(Builder& builder, Word first, LaneMask lanes, const Words& data) const;

  /// The same at an index that counts 16 bytes.
  [[nodiscard]] Words load_slot(Builder& builder, Word slot, LaneMask lanes) const;
  void store_slot(Builder& builder, Word slot, LaneMask lanes, const Words& data) const;

  /// The code that loads all of a slot.
  [[nodiscard]] std::string slot_code(std::string_view slot) const;

  /// A call of the library's `il_<operation>` for this address space.
  [[nodiscard]] std::string call(std::string_view operation, const std::string& size,
                                 std::string_view arguments) const;
};

/// Memory that the kernel declares itself.
[[nodiscard]] Memory fixed_memory(std::string name, std::string_view space, std::uint32_t words);
/// The buffer of the binding at this place in the interface.
[[nodiscard]] Memory bound_memory(const Builder& builder, std::size_t binding);

}  // namespace clferry::il
