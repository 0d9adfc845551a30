#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "front/syntax.hpp"
#include "text.hpp"

namespace clferry::il {
namespace {

struct NumberedFile {
  std::string_view name;
  File file;
  std::uint32_t largest;
};

constexpr NumberedFile kNumberedFiles[] = {
    {"r", File::temp, INT32_MAX},
    {"l", File::literal, UINT32_MAX},
    {"cb", File::constants, kConstantBufferCount - 1},
    {"x", File::array, UINT32_MAX},
    {"o", File::output, kOutputCount - 1},
    {"v", File::input, kInputRegisterCount - 1},
    {"in", File::macro_in, kMaxMacroOperands - 1},
    {"out", File::macro_out, kMaxMacroOperands - 1},
};

/// These may be followed by a 0.
constexpr std::pair<std::string_view, Register> kSingleRegisters[] = {
    {"g", {File::global, 0}},
    {"mem", {File::mem, 0}},
    {"vwincoord", system_register(SystemValue::position)},
    {"vobjindex", system_register(SystemValue::object_index)},
    {"vobjectindex", system_register(SystemValue::object_index)},
    {"vabstid", system_register(SystemValue::thread)},
    {"vtidingrp", system_register(SystemValue::thread_in_group)},
    {"vthreadgrpid", system_register(SystemValue::group)},
    {"vabstidflat", system_register(SystemValue::flat_thread)},
    {"vatid", system_register(SystemValue::flat_thread)},
    {"vtidingrpflat", system_register(SystemValue::flat_thread_in_group)},
    {"vtid", system_register(SystemValue::flat_thread_in_group)},
    {"vthreadgrpidflat", system_register(SystemValue::flat_group)},
    {"vtgroupid", system_register(SystemValue::flat_group)},
};

constexpr std::pair<std::string_view, std::string_view> kRefusedRegisters[] = {
    {"sr", "shared registers are not supported"},
    {"tmr", "the timer is not supported, as OpenCL has no clock"},
    {"icb", "immediate constant buffers are not supported"},
};

constexpr std::string_view kSelectCharacters = "xyzwrgba01";

Select to_select(char c) {
  if (c == '_') return Select::keep;
  const std::size_t place = kSelectCharacters.find(c);
  return static_cast<Select>(place < 4 ? place : place - 4);
}

/// Whether an operand that ends here would end inside a word. The next statement may follow with no
/// space, since C programs forget the line end between two strings and AMD's compiler let that
/// pass.
bool ends_in_word(const Scanner& scanner) {
  return is_digit(scanner.peek()) || (is_letter(scanner.peek()) && !starts_statement(scanner));
}

bool statement_adjoins(Scanner scanner, std::size_t ahead) {
  scanner.advance(ahead);
  return is_letter(scanner.peek()) && starts_statement(scanner);
}

/// Takes up to four lanes. Their letters also begin opcodes: `.xadd` is `.x` and `add`, but
/// `.xasin` may be `.xa` and `sin` as well.
std::string_view take_lanes(Scanner& scanner, std::string_view characters) {
  std::string_view text = Scanner(scanner).take_any_of(characters).substr(0, 4);
  if (is_letter(scanner.peek(text.size()))) {
    bool found = false;
    for (std::size_t length = text.size(); length > 0; --length) {
      if (!statement_adjoins(scanner, length)) continue;
      if (found) scanner.fail("these lanes could end in two places, so put a space after them");
      found = true;
      text = text.substr(0, length);
    }
  }
  scanner.advance(text.size());
  return text;
}

std::array<Select, 4> parse_swizzle(Scanner& scanner) {
  const std::size_t start = scanner.offset();
  const std::string_view text = take_lanes(scanner, kSelectCharacters);
  // Padding as in a write mask, `.xy__`, but not the underscore of a modifier.
  std::size_t padding = 0;
  for (; scanner.peek() == '_' && !is_letter(scanner.peek(1)); ++padding) scanner.advance(1);
  if (text.empty() || text.size() + padding > 4 || ends_in_word(scanner)) {
    scanner.fail_at(start, "a swizzle has one to four of x, y, z, w, 0 and 1");
  }
  std::array<Select, 4> lanes{};
  for (std::size_t lane = 0; lane < 4; ++lane) {
    lanes[lane] = to_select(text[std::min(lane, text.size() - 1)]);
  }
  return lanes;
}

/// A letter names its own lane; `_`, `0` and `1` take the next one.
std::array<Select, 4> parse_write_mask(Scanner& scanner) {
  const std::size_t start = scanner.offset();
  const std::string_view text = take_lanes(scanner, "xyzwrgba01_");
  bool valid = !text.empty() && scanner.peek() != '_' && !ends_in_word(scanner);
  std::array<Select, 4> lanes{Select::keep, Select::keep, Select::keep, Select::keep};
  std::size_t next = 0;
  for (const char c : text) {
    const Select select = to_select(c);
    const std::size_t lane = is_lane(select) ? static_cast<std::size_t>(select) : next;
    valid = valid && lane >= next && lane < 4;
    if (valid) lanes[lane] = select;
    next = lane + 1;
  }
  if (!valid) scanner.fail_at(start, "a write mask names its lanes once each, in the order xyzw");
  return lanes;
}

Index parse_index(Scanner& scanner) {
  Index index;
  scanner.expect('[');
  bool negative = false;
  do {
    const std::size_t start = scanner.offset();
    if (!is_letter(scanner.peek())) {
      const std::uint32_t term = scanner.integer();
      index.offset += negative ? 0U - term : term;
    } else {
      if (negative || index.base.file != File::none) {
        scanner.fail("an index is one register plus a number");
      }
      index.base = parse_register(scanner);
      const Select lane = scanner.accept('.') ? parse_swizzle(scanner)[0] : Select::x;
      if (!is_lane(lane)) scanner.fail_at(start, "an index comes from lane x, y, z or w");
      index.lane = static_cast<std::uint8_t>(lane);
    }
    negative = scanner.accept('-');
  } while (negative || scanner.accept('+'));
  scanner.expect(']');
  return index;
}

Operand parse_location(Scanner& scanner) {
  Operand operand;
  operand.offset = scanner.offset();
  operand.reg = parse_register(scanner);
  const File file = operand.reg.file;
  if (file == File::constants || file == File::array || file == File::global) {
    operand.index = parse_index(scanner);
  }
  return operand;
}

std::uint8_t parse_lane_set(Scanner lanes) {
  LaneMask mask = 0;
  lanes.offset();
  for (const char c : lanes.take_any_of("xyzwrgba_")) {
    if (c != '_') mask |= 1U << static_cast<unsigned>(to_select(c));
  }
  lanes.expect_end();
  return static_cast<std::uint8_t>(mask);
}

void parse_source_modifiers(Scanner& scanner, SourceModifiers& result) {
  if (scanner.peek() != '_') return;
  Modifiers modifiers(scanner);
  const bool bias_twice = modifiers.flag("bx2");
  if (modifiers.flag("invert")) result.invert = true;
  if (modifiers.flag("bias") || bias_twice) result.bias = true;
  if (modifiers.flag("x2") || bias_twice) result.twice = true;
  if (modifiers.flag("sign")) result.sign = true;
  if (modifiers.flag("abs")) result.absolute = true;
  if (modifiers.flag("sat")) result.saturate = true;
  if (std::optional<Scanner> lane = modifiers.arguments("divcomp")) {
    result.divide_by_lane = static_cast<std::uint8_t>(lane->choice({"y", "z", "w"}) + 1);
    lane->expect_end();
  }
  if (result.negated_lanes == 0 && modifiers.has("neg")) {
    result.negated_lanes = parse_lane_set(modifiers.required("neg"));
  }
  modifiers.expect_all_taken();
}

}  // namespace

Register parse_register(Scanner& scanner) {
  const std::size_t start = scanner.offset();
  const std::string_view name = scanner.take_while(is_letter);
  const std::string_view digits = scanner.take_while(is_digit);
  if (name.empty()) scanner.fail_at(start, "expected a register");
  for (const NumberedFile& row : kNumberedFiles) {
    if (row.name != name || digits.empty() || ends_in_word(scanner)) continue;
    std::uint32_t number = 0;
    const auto parsed = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    if (parsed.ec != std::errc() || number > row.largest) {
      scanner.fail_at(start, fmt::format("the last such register is {}{}", name, row.largest));
    }
    return {row.file, number};
  }
  for (const auto& [single_name, reg] : kSingleRegisters) {
    if (single_name == name && (digits.empty() || digits == "0")) return reg;
  }
  for (const auto& [refused_name, reason] : kRefusedRegisters) {
    if (refused_name == name) scanner.fail_at(start, reason);
  }
  scanner.fail_at(start, "unknown register");
}

Operand parse_source(Scanner& scanner) {
  Operand operand = parse_location(scanner);
  parse_source_modifiers(scanner, operand.modifiers);
  if (scanner.accept('.')) operand.lanes = parse_swizzle(scanner);
  parse_source_modifiers(scanner, operand.modifiers);
  return operand;
}

Operand parse_destination(Scanner& scanner) {
  Operand operand = parse_location(scanner);
  if (scanner.accept('.')) operand.lanes = parse_write_mask(scanner);
  return operand;
}

}  // namespace clferry::il
