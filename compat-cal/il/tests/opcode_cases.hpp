#pragma once

// Short programs with known answers. The answers are worked out from the language's definition,
// never taken from the translator.

#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

namespace clferry::il::test {

/// The bits of a lane, written as a float or as an integer.
struct Lane {
  constexpr Lane() = default;
  constexpr Lane(int value) : bits(static_cast<std::uint32_t>(value)) {}
  constexpr Lane(unsigned value) : bits(value) {}
  constexpr Lane(double value) : bits(std::bit_cast<std::uint32_t>(static_cast<float>(value))) {}

  std::uint32_t bits = 0;
};

using Quad = std::array<Lane, 4>;

template <typename Lanes>
constexpr Quad all(Lanes value) {
  return {value, value, value, value};
}

constexpr Quad longs(std::int64_t xy, std::int64_t zw) {
  return {static_cast<unsigned>(xy), static_cast<unsigned>(xy >> 32), static_cast<unsigned>(zw),
          static_cast<unsigned>(zw >> 32)};
}

constexpr Quad doubles(double xy, double zw) {
  return longs(std::bit_cast<std::int64_t>(xy), std::bit_cast<std::int64_t>(zw));
}

inline constexpr double kInf = std::numeric_limits<double>::infinity();
inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
inline constexpr double kMax = std::numeric_limits<float>::max();
inline constexpr int kTrue = -1;
/// What each lane of `D` holds before a case runs.
inline constexpr unsigned kKept = 0x4B455054;

enum class Match {
  exact,
  floats,   ///< Exact, but any NaN matches any other.
  close,    ///< Floats, to five digits.
  doubles,  ///< To fourteen digits.
};

/// In `il`, `D` stands for the register of the result, and `A`, `B`, `C` and `E` for those of the
/// inputs. `|` separates statements. Every case has registers of its own, so each gets the
/// variables that its own instructions call for.
struct OpcodeCase {
  std::string il;
  std::vector<Quad> inputs;
  Quad expected;
  Match match = Match::exact;
};

[[nodiscard]] std::vector<OpcodeCase> float_cases();
[[nodiscard]] std::vector<OpcodeCase> integer_cases();
[[nodiscard]] std::vector<OpcodeCase> wide_cases();
[[nodiscard]] std::vector<OpcodeCase> operand_cases();
[[nodiscard]] std::vector<OpcodeCase> flow_cases();
[[nodiscard]] std::vector<OpcodeCase> memory_cases();

}  // namespace clferry::il::test
