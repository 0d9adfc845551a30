#pragma once

#include <string>

#include "device.hpp"

namespace clferry::il::test {

inline constexpr std::uint32_t kWavefront = 64;

/// A random compute shader for one wavefront. It loads its registers from `g[]` and stores them
/// there, eight slots a thread. No two of its threads store to one place in the same instruction.
/// It may also declare `i0`, `uav0` and `uav1`, which must then be the same resource as `g[]`.
[[nodiscard]] std::string random_program(std::uint32_t seed);

/// Runs such a program on `global` as the hardware did: each instruction for all active threads
/// before the next. It shares nothing with the translator, not even a parser.
[[nodiscard]] Words interpret(const std::string& il, Words global);

}  // namespace clferry::il::test
