#pragma once

#include <cstddef>
#include <cstdint>

namespace clferry::il {

// Ours, far above real kernels. They keep time and memory bounded; docs/il.md lists them.
inline constexpr std::size_t kMaxInstructions = 250'000;  ///< Before and after expansion.
inline constexpr std::size_t kMaxBlockDepth = 200;        ///< Clang stops at 256 brackets.
inline constexpr std::uint32_t kMaxMacroOperands = 256;

// The language's.
inline constexpr std::size_t kMaxCallDepth = 32;
inline constexpr std::uint32_t kMaxGroupThreads = 1024;
inline constexpr std::uint32_t kMaxLdsBytes = 32 * 1024;
inline constexpr std::uint32_t kMaxLdsWordsPerThread = 64;
inline constexpr std::uint32_t kMaxArraySlots = 4096;  ///< Of all arrays and private UAVs.
inline constexpr std::uint32_t kConstantBufferCount = 16;
inline constexpr std::uint32_t kOutputCount = 8;
inline constexpr std::uint32_t kInputRegisterCount = 8;
inline constexpr std::uint32_t kResourceCount = 256;  ///< Also of samplers and of UAVs.
inline constexpr std::uint32_t kWavefrontThreads = 64;

}  // namespace clferry::il
