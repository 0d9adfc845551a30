#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <random>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

/// Seeded random programs for the product, each checked against a plain model on the host.
namespace clferry::hostile {

using Bytes = std::vector<std::byte>;

/// The product claimed success and was wrong. Failures that it reports are never this.
class Mismatch : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

/// Which program to run.
struct Trial {
  std::uint64_t seed = 1;
  /// The size of the largest piece of memory.
  std::size_t largest_bytes = std::size_t{2} << 20;
  /// The calls in a program, or the most chunks that a stream is cut into on purpose.
  int steps = 40;
  /// Whether some work in a graph is cancelled, which then counts as an error.
  bool cancels = false;
  /// Called after each call or chunk, on any thread.
  std::function<void()> stepped = [] {};
};

/// How a program ended, if not in a `Mismatch`.
struct Outcome {
  std::uint64_t checked_bytes = 0;
  /// The first failure that the product reported; empty if there was none.
  std::string error;

  /// Throws `Mismatch`, naming `what` and the first wrong byte, unless the two are equal.
  void check(std::span<const std::byte> actual, std::span<const std::byte> expected,
             const std::string& what);
  void note_error(const std::string& message) {
    if (error.empty()) error = message;
  }
};

/// Draws that depend on the seed alone, which the standard distributions do not promise.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : generator_(seed) {}

  std::size_t below(std::size_t bound) { return generator_() % bound; }
  std::size_t between(std::size_t least, std::size_t most) {
    return least + below(most - least + 1);
  }
  bool one_in(std::size_t n) { return below(n) == 0; }
  /// From 1 to `most`: half of them large, the rest of any magnitude, many next to a power of two.
  std::size_t size_up_to(std::size_t most);
  template <class Range>
  auto& among(Range& choices) {
    return choices[below(std::size(choices))];
  }
  void fill(std::span<std::byte> bytes);
  Bytes bytes(std::size_t count);

 private:
  std::mt19937_64 generator_;
};

}  // namespace clferry::hostile
