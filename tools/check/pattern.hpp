#pragma once

// The data that `clferry check` sends, and the test of what comes back.

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string_view>

namespace clferry::check {

using Word = std::uint32_t;

class WrongBytes : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Every word differs from its neighbours, and from the same word under any other `seed`.
void fill_pattern(std::span<Word> words, Word seed);

/// Throws `WrongBytes`, naming `what` and the first wrong word.
void require_pattern(std::span<const Word> words, Word seed, std::string_view what);

}  // namespace clferry::check
