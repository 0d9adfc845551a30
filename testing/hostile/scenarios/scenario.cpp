#include "scenario.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace clferry::hostile {

void Outcome::check(std::span<const std::byte> actual, std::span<const std::byte> expected,
                    const std::string& what) {
  if (actual.size() != expected.size()) {
    throw Mismatch(what + " has " + std::to_string(actual.size()) + " bytes instead of " +
                   std::to_string(expected.size()));
  }
  checked_bytes += actual.size();
  if (actual.empty() || std::memcmp(actual.data(), expected.data(), actual.size()) == 0) return;
  const auto wrong = std::mismatch(actual.begin(), actual.end(), expected.begin());
  throw Mismatch(what + ": byte " + std::to_string(wrong.first - actual.begin()) + " of " +
                 std::to_string(actual.size()) + " is " +
                 std::to_string(std::to_integer<int>(*wrong.first)) + " instead of " +
                 std::to_string(std::to_integer<int>(*wrong.second)));
}

std::size_t Dice::size_up_to(std::size_t most) {
  if (one_in(2)) return between((most + 1) / 2, most);
  const std::size_t power = std::size_t{1} << below(std::bit_width(most));
  const std::size_t size = one_in(2) ? power - 1 + below(3) : power + below(power);
  return std::clamp<std::size_t>(size, 1, most);
}

// A Weyl sequence: fast, and no stretch of it repeats, so a misplaced chunk shows.
void Dice::fill(std::span<std::byte> bytes) {
  std::uint64_t word = generator_();
  std::size_t done = 0;
  for (; done + sizeof(word) <= bytes.size(); done += sizeof(word)) {
    word += 0x9E3779B97F4A7C15;
    std::memcpy(bytes.data() + done, &word, sizeof(word));
  }
  for (; done < bytes.size(); ++done) bytes[done] = static_cast<std::byte>(generator_());
}

Bytes Dice::bytes(std::size_t count) {
  Bytes result(count);
  fill(result);
  return result;
}

}  // namespace clferry::hostile
