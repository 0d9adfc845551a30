#include "pattern.hpp"

#include <support/parallel.hpp>

#include <fmt/format.h>

namespace clferry::check {
namespace {

Word pattern_at(std::size_t index, Word seed) {
  return static_cast<Word>(index) * 0x9E3779B1U + seed * 0x85EBCA6BU;
}

}  // namespace

void fill_pattern(std::span<Word> words, Word seed) {
  support::in_parallel(words.size(),
                       [data = words.data(), seed](std::size_t begin, std::size_t end) {
                         for (std::size_t index = begin; index < end; ++index)
                           data[index] = pattern_at(index, seed);
                       });
}

void require_pattern(std::span<const Word> words, Word seed, std::string_view what) {
  support::in_parallel(
      words.size(), [data = words.data(), seed, what](std::size_t begin, std::size_t end) {
        Word differences = 0;
        for (std::size_t index = begin; index < end; ++index)
          differences |= data[index] ^ pattern_at(index, seed);
        if (differences == 0) return;
        while (data[begin] == pattern_at(begin, seed)) ++begin;
        throw WrongBytes(
            fmt::format("{}, the word at byte {} came back as {:#010x} instead of {:#010x}", what,
                        begin * sizeof(Word), data[begin], pattern_at(begin, seed)));
      });
}

}  // namespace clferry::check
