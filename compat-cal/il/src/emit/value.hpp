#pragma once

#include <array>
#include <optional>
#include <string>

#include "module.hpp"

namespace clferry::il {

/// An OpenCL C expression with no side effect.
struct Value {
  std::string code;
  Type type = Type::u32;
  bool compound = false;  ///< It needs parentheses to be an operand.

  std::optional<std::uint64_t> constant{};  ///< Its bits, where they are known.

  /// Where it is one half of a double variable: that variable, and whether the high half.
  std::string half_of{};
  bool high_half = false;
};

/// A value for each lane that has one.
using Lanes = std::array<std::optional<Value>, 4>;

[[nodiscard]] std::string_view c_type(Type type);

/// A literal with exactly these bits.
[[nodiscard]] Value constant(std::uint64_t bits, Type type = Type::u32);
[[nodiscard]] Value constant_float(float value);

/// The same bits as another type of the same width. `Type::bits` stands for `uint`.
[[nodiscard]] Value reinterpret(const Value& value, Type type);

/// `reinterpret`, as text that can stand beside any operator.
[[nodiscard]] std::string operand(const Value& value, Type type);

/// A double from two lanes, and back.
[[nodiscard]] Value join_halves(const Value& low, const Value& high);
[[nodiscard]] Value half(const std::string& double_variable, bool high);

/// The lanes of a `uint4` variable, and back; a missing lane is 0.
[[nodiscard]] Lanes lanes_of(const std::string& vector_variable);
[[nodiscard]] std::string as_vector(const Lanes& lanes);

[[nodiscard]] LaneMask present_lanes(const Lanes& lanes);

/// Whether these bits, kept in a `float`, are safe from flushing and from the quieting of NaNs.
[[nodiscard]] bool is_ordinary_float(std::uint32_t bits);

}  // namespace clferry::il
