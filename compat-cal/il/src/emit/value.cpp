#include "emit/value.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>

namespace clferry::il {
namespace {

/// The shortest text that reads back as the same number, with a point or an exponent.
template <typename Real>
std::string real_literal(Real value) {
  std::string text = fmt::format("{}", value);
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return text;
}

std::string constant_code(std::uint64_t bits, Type type) {
  const auto word = static_cast<std::uint32_t>(bits);
  const auto wide = std::bit_cast<double>(bits);
  if (type == Type::f32 && is_ordinary_float(word)) {
    return real_literal(std::bit_cast<float>(word)) + 'f';
  }
  if (type == Type::f64 && (std::isnormal(wide) || bits == 0)) return real_literal(wide);
  if (type == Type::i32 && word != 0x80000000U) {
    return std::to_string(static_cast<std::int32_t>(word));
  }
  std::string text = bits < 0x10000 ? std::to_string(bits) : fmt::format("0x{:X}", bits);
  text += is_wide(type) ? "ul" : "u";
  if (type == Type::u32 || type == Type::u64) return text;
  return fmt::format("as_{}({})", c_type(type), text);
}

}  // namespace

std::string_view c_type(Type type) {
  switch (type) {
    case Type::f32:
      return "float";
    case Type::i32:
      return "int";
    case Type::f64:
      return "double";
    case Type::u64:
      return "ulong";
    case Type::i64:
      return "long";
    default:
      return "uint";
  }
}

bool is_ordinary_float(std::uint32_t bits) {
  return bits == 0 || std::isnormal(std::bit_cast<float>(bits));
}

Value constant(std::uint64_t bits, Type type) {
  std::string code = constant_code(bits, type);
  const bool negative = code.front() == '-';
  return {std::move(code), type, negative, bits};
}

Value constant_float(float value) {
  return constant(std::bit_cast<std::uint32_t>(value), Type::f32);
}

Value reinterpret(const Value& value, Type type) {
  if (type == Type::bits) type = Type::u32;
  if (value.type == type) return value;
  if (value.constant) return constant(*value.constant, type);
  return {fmt::format("as_{}({})", c_type(type), value.code), type};
}

std::string operand(const Value& value, Type type) {
  Value cast = reinterpret(value, type);
  return cast.compound ? "(" + cast.code + ")" : std::move(cast.code);
}

Value join_halves(const Value& low, const Value& high) {
  if (!low.half_of.empty() && low.half_of == high.half_of && !low.high_half && high.high_half) {
    return {low.half_of, Type::f64};
  }
  if (low.constant && high.constant)
    return constant(*high.constant << 32 | *low.constant, Type::f64);
  return {fmt::format("il_double({}, {})", reinterpret(low, Type::u32).code,
                      reinterpret(high, Type::u32).code),
          Type::f64};
}

Value half(const std::string& double_variable, bool high) {
  return {.code = fmt::format("il_{}({})", high ? "high" : "low", double_variable),
          .half_of = double_variable,
          .high_half = high};
}

Lanes lanes_of(const std::string& vector_variable) {
  Lanes lanes;
  for (std::size_t lane = 0; lane < 4; ++lane) {
    lanes[lane] = Value{vector_variable + '.' + kLaneNames[lane]};
  }
  return lanes;
}

std::string as_vector(const Lanes& lanes) {
  std::string text = "(uint4)(";
  for (std::size_t lane = 0; lane < 4; ++lane) {
    text += lanes[lane] ? reinterpret(*lanes[lane], Type::u32).code : "0u";
    text += lane < 3 ? ", " : ")";
  }
  return text;
}

LaneMask present_lanes(const Lanes& lanes) {
  LaneMask mask = 0;
  for (std::size_t lane = 0; lane < 4; ++lane) {
    if (lanes[lane]) mask |= 1U << lane;
  }
  return mask;
}

}  // namespace clferry::il
