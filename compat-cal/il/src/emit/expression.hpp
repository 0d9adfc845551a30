#pragma once

#include <span>
#include <string>

#include "ir/ir.hpp"

namespace clferry::il {

/// An OpenCL C expression.
struct Expression {
  std::string text;
  Type type = Type::u32;
  std::uint32_t lanes = 1;  ///< Its size in words of 32 bits, so 2 for one double.
};

/// Such as "float4", or "double2" for four lanes of doubles. `Type::bits` is `uint`.
[[nodiscard]] std::string c_type(Type type, std::uint32_t lanes);

/// Text that can stand beside any operator.
[[nodiscard]] std::string as_operand(std::string text);

/// A scalar literal with exactly these bits.
[[nodiscard]] Expression literal(std::uint64_t bits, Type type);

/// The same bits as another type.
[[nodiscard]] Expression reinterpret(Expression value, Type type);

/// A scalar, repeated to fill this many lanes.
[[nodiscard]] Expression repeat(Expression scalar, std::uint32_t lanes);

/// These lanes of a value, in this order. It keeps its type unless that would split a wide value.
[[nodiscard]] Expression swizzle(Expression value, std::span<const std::uint32_t> lanes);

/// Values of one type, joined into a vector.
[[nodiscard]] Expression join(std::span<const Expression> parts);

}  // namespace clferry::il
