#pragma once

#include <string>

#include "emit/code.hpp"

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

  /// Loads these lanes from four words, the first of which is `word`.
  [[nodiscard]] Lanes load_words(Code& code, const std::string& word, LaneMask lanes) const;
  void store_words(Code& code, const std::string& word, const Lanes& lanes) const;

  /// The same at an index that counts 16 bytes.
  [[nodiscard]] Lanes load_slot(Code& code, const std::string& slot, LaneMask lanes) const;
  void store_slot(Code& code, const std::string& slot, const Lanes& lanes) const;

  /// A call of the library's `il_<operation>` for this address space.
  [[nodiscard]] std::string call(std::string_view operation, const std::string& size,
                                 const std::string& arguments) const;
};

/// Memory that the kernel declares itself.
[[nodiscard]] Memory fixed_memory(std::string name, std::string_view space, std::uint32_t words);

}  // namespace clferry::il
