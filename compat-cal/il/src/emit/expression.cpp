#include "emit/expression.hpp"

#include <fmt/format.h>

namespace clferry::il {
namespace {

std::string_view scalar_name(Type type) {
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

std::uint32_t lanes_per_item(Type type) { return is_wide(type) ? 2 : 1; }

/// The shortest text that reads back as the same number, with a point or an exponent.
template <typename Real>
std::string real_literal(Real value) {
  std::string text = fmt::format("{}", value);
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return text;
}

std::string literal_text(std::uint64_t bits, Type type) {
  const auto low = static_cast<std::uint32_t>(bits);
  if (type == Type::f32 && ir::is_ordinary_float(low)) {
    return real_literal(std::bit_cast<float>(low)) + 'f';
  }
  if (type == Type::f64 && ir::is_ordinary_double(low, static_cast<std::uint32_t>(bits >> 32))) {
    return real_literal(std::bit_cast<double>(bits));
  }
  if (type == Type::i32 && low != 0x80000000U) {
    return std::to_string(static_cast<std::int32_t>(low));
  }
  std::string text = bits < 0x10000 ? std::to_string(bits) : fmt::format("0x{:X}", bits);
  text += is_wide(type) ? "ul" : "u";
  if (type == Type::u32 || type == Type::u64 || type == Type::bits) return text;
  return fmt::format("as_{}({})", scalar_name(type), text);
}

}  // namespace

std::string c_type(Type type, std::uint32_t lanes) {
  std::string name(scalar_name(type));
  const std::uint32_t items = lanes / lanes_per_item(type);
  if (items > 1) name += static_cast<char>('0' + items);
  return name;
}

/// Every operator that the translator writes is a prefix, or has spaces around it.
std::string as_operand(std::string text) {
  bool compound = text.front() == '-' || text.front() == '~';
  int depth = 0;
  for (const char c : text) {
    depth += c == '(' || c == '[' ? 1 : c == ')' || c == ']' ? -1 : 0;
    compound |= c == ' ' && depth == 0;
  }
  return compound ? '(' + text + ')' : text;
}

Expression literal(std::uint64_t bits, Type type) {
  return {literal_text(bits, type), type, lanes_per_item(type)};
}

Expression reinterpret(Expression value, Type type) {
  if (scalar_name(value.type) == scalar_name(type)) return value;
  return {"as_" + c_type(type, value.lanes) + '(' + value.text + ')', type, value.lanes};
}

Expression repeat(Expression scalar, std::uint32_t lanes) {
  if (scalar.lanes == lanes) return scalar;
  return {'(' + c_type(scalar.type, lanes) + ")(" + scalar.text + ')', scalar.type, lanes};
}

Expression swizzle(Expression value, std::span<const std::uint32_t> lanes) {
  const auto count = static_cast<std::uint32_t>(lanes.size());
  bool keeps_pairs = count % 2 == 0;
  bool keeps_all = count == value.lanes;
  for (std::uint32_t i = 0; i < count; ++i) {
    keeps_pairs &= lanes[i] == (lanes[i & 2] & 2) + i % 2;
    keeps_all &= lanes[i] == i;
  }
  if (keeps_all) return value;
  if (is_wide(value.type) && !keeps_pairs) value = reinterpret(std::move(value), Type::u32);
  const std::uint32_t step = lanes_per_item(value.type);
  if (value.lanes == step) return repeat(std::move(value), count);
  std::string text =
      value.text.front() == '(' ? '(' + value.text + ')' : as_operand(std::move(value.text));
  text += '.';
  for (std::uint32_t i = 0; i < count; i += step) text += kLaneNames[lanes[i] / step];
  return {std::move(text), value.type, count};
}

Expression join(std::span<const Expression> parts) {
  if (parts.size() == 1) return parts[0];
  Expression joined{"", parts[0].type, 0};
  for (const Expression& part : parts) {
    joined.text.append(joined.lanes == 0 ? "" : ", ").append(part.text);
    joined.lanes += part.lanes;
  }
  joined.text = '(' + c_type(joined.type, joined.lanes) + ")(" + joined.text + ')';
  return joined;
}

}  // namespace clferry::il
