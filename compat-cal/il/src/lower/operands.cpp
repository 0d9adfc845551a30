#include <fmt/format.h>

#include <algorithm>

#include "lower/lower.hpp"
#include "lower/memory.hpp"

namespace clferry::il {
namespace {

using Bits = std::uint32_t;
constexpr Bits kSignBit = 0x80000000U;
constexpr LaneMask kLowPair = 0b0011;

bool in_memory(File file) {
  return file == File::constants || file == File::array || file == File::global;
}

Memory memory_of(const Builder& builder, Register reg) {
  const Module& module = builder.module;
  if (reg.file == File::array) {
    return fixed_memory(fmt::format("x{}", reg.number), "private",
                        4 * module.declarations.array_slots.at(reg.number));
  }
  const BindingKind kind = reg.file == File::global ? BindingKind::global : BindingKind::constants;
  return bound_memory(builder, module.binding(kind, reg.number));
}

Word index_of(Builder& builder, const Index& index) {
  if (index.base.file == File::none) return ir::constant(index.offset);
  return builder.plus(builder.read(index.base)[index.lane], index.offset);
}

/// The lanes of a register or of a slot in memory, of which only `lanes` are needed.
Words fetch(Builder& builder, const Operand& source, LaneMask lanes) {
  const Module& module = builder.module;
  if (!in_memory(source.reg.file)) return builder.read(source.reg);
  if (source.reg.file == File::constants &&
      module.interface.bindings[module.binding(BindingKind::constants, source.reg.number)]
          .fits_arguments) {
    return builder.read_slot(source.reg.number, source.index.offset);
  }
  return memory_of(builder, source.reg).load_slot(builder, index_of(builder, source.index), lanes);
}

Word forced(Select select) { return select == Select::one ? kOne : ir::constant(0); }

Words swizzled(Builder& builder, const Operand& source, LaneMask lanes) {
  LaneMask selected = 0;
  ir::for_each_lane(lanes, [&](std::uint32_t lane) {
    if (is_lane(source.lanes[lane])) selected |= 1U << static_cast<unsigned>(source.lanes[lane]);
  });
  const Words fetched = fetch(builder, source, selected);
  Words words{};
  ir::for_each_lane(lanes, [&](std::uint32_t lane) {
    const Select select = source.lanes[lane];
    words[lane] = is_lane(select) ? fetched[static_cast<std::size_t>(select)] : forced(select);
  });
  return words;
}

/// `chosen` in the lanes of a mask, and `otherwise` in the rest.
Input constants(LaneMask mask, Bits chosen, Bits otherwise) {
  Input input{Type::u32, {}, 0, true};
  for (std::size_t lane = 0; lane < 4; ++lane) {
    input.words[lane] = ir::constant(has_lane(mask, lane) ? chosen : otherwise);
  }
  return input;
}

Words on_floats(Builder& builder, LaneMask lanes, std::string code, const Words& words,
                ir::Folder fold = nullptr) {
  return builder.lanewise(Type::f32, lanes, std::move(code), {{Type::f32, words}}, fold);
}

/// Data that is only moved may be half a double, so its sign changes as a bit.
Words on_sign_bits(Builder& builder, LaneMask lanes, const Words& words, LaneMask changed,
                   bool clear) {
  const ir::Folder both = [](Bits a, Bits b, Bits) { return a & b; };
  const ir::Folder either = [](Bits a, Bits b, Bits) { return a ^ b; };
  const Words result = builder.lanewise(
      Type::bits, lanes, clear ? "$0 & $1" : "$0 ^ $1",
      {{Type::bits, words},
       clear ? constants(changed, ~kSignBit, ~0U) : constants(changed, kSignBit, 0)},
      clear ? both : either);
  builder.body.back().on_integers = true;
  return result;
}

Words absolute(Builder& builder, Type type, LaneMask lanes, const Words& words) {
  if (type != Type::f32) return on_sign_bits(builder, lanes, words, lanes, true);
  return on_floats(builder, lanes, "fabs($0)", words,
                   [](Bits a, Bits, Bits) { return a & ~kSignBit; });
}

Words negated(Builder& builder, Type type, LaneMask lanes, const Words& words, LaneMask changed) {
  if (type == Type::f32 && changed == lanes) {
    return on_floats(builder, lanes, "-$0", words, [](Bits a, Bits, Bits) { return a ^ kSignBit; });
  }
  if (type == Type::f32 || type == Type::bits) {
    return on_sign_bits(builder, lanes, words, changed, false);
  }
  if (changed == lanes) {
    return builder.lanewise(Type::u32, lanes, "-$0", {{Type::u32, words}},
                            [](Bits a, Bits, Bits) { return 0U - a; });
  }
  return builder.lanewise(Type::u32, lanes, "$0 * $1",
                          {{Type::u32, words}, constants(changed, ~0U, 1)},
                          [](Bits a, Bits b, Bits) { return a * b; });
}

/// The modifiers of a wide source act on its high word, lane y.
Words read_wide(Builder& builder, const Instruction& instruction, std::size_t source) {
  const SourceModifiers& modifiers = instruction.sources[source].modifiers;
  const bool negates = has_lane(modifiers.negated_lanes, 1);
  Words pair = swizzled(builder, instruction.sources[source], kLowPair);
  if (instruction.form() == Form::wide_move) {
    if (modifiers.absolute) pair = on_sign_bits(builder, kLowPair, pair, 0b0010, true);
    return negates ? on_sign_bits(builder, kLowPair, pair, 0b0010, false) : pair;
  }
  const Type type = instruction.opcode->source(source) == Type::f64 ? Type::f64 : Type::u64;
  if (modifiers.absolute) pair = builder.evaluate(type, 2, "fabs($0)", {{type, pair, 2}});
  return negates ? builder.evaluate(type, 2, "-$0", {{type, pair, 2}}) : pair;
}

/// One hole of an opcode's code that names a source.
struct Hole {
  std::size_t source;
  std::size_t lane;  ///< 4 or more if it names none.
  bool takes_scalar;

  bool operator==(const Hole&) const = default;
};

/// The text for a hole that the opcode's modifiers fill. Any other hole stays as it is.
std::string control_text(const Instruction& instruction, char hole) {
  constexpr std::string_view kRelations[] = {"==", "!=", ">", ">=", "<", "<="};
  const Controls& controls = instruction.controls;
  const std::string_view at_zero[] = {
      instruction.opcode->result() == Type::f64 ? "DBL_MAX" : "FLT_MAX", "0.0f", "INFINITY"};
  if (hole == 'z') return std::string(at_zero[static_cast<std::size_t>(controls.zero_rule)]);
  if (hole == 'r') return std::string(kRelations[static_cast<std::size_t>(controls.relation)]);
  return {'$', hole};
}

}  // namespace

Words read_source(Builder& builder, const Instruction& instruction, std::size_t source,
                  LaneMask lanes) {
  const Type type = instruction.opcode->source(source);
  if (is_wide(type)) return read_wide(builder, instruction, source);
  const SourceModifiers& modifiers = instruction.sources[source].modifiers;
  const LaneMask divided = lanes & ir::first_lanes(modifiers.divide_by_lane);
  const LaneMask needed = lanes | (divided != 0 ? 1U << modifiers.divide_by_lane : 0);
  Words words = swizzled(builder, instruction.sources[source], needed);
  if (modifiers.invert) words = on_floats(builder, needed, "1.0f - $0", words);
  if (modifiers.bias) words = on_floats(builder, needed, "$0 - 0.5f", words);
  if (modifiers.twice) words = on_floats(builder, needed, "2.0f * $0", words);
  if (modifiers.sign) words = on_floats(builder, needed, "il_sign$n($0)", words);
  if (divided != 0) {
    const Words quotients = builder.lanewise(
        Type::f32, divided, "il_div$n($0, $1, FLT_MAX)",
        {{Type::f32, words}, {Type::f32, ir::all(words[modifiers.divide_by_lane])}});
    ir::for_each_lane(divided, [&](std::uint32_t lane) { words[lane] = quotients[lane]; });
  }
  if (modifiers.absolute) words = absolute(builder, type, lanes, words);
  if (const LaneMask changed = modifiers.negated_lanes & lanes; changed != 0) {
    words = negated(builder, type, lanes, words, changed);
  }
  return modifiers.saturate ? on_floats(builder, lanes, "il_saturate$n($0)", words) : words;
}

Filled fill_holes(Builder& builder, const Instruction& instruction, std::string_view code,
                  LaneMask lanes) {
  constexpr std::string_view kSourceLetters = "abceABCE";
  Filled filled;
  std::vector<Hole> holes;
  std::array<LaneMask, 4> needed{};
  for (std::size_t at = 0; at < code.size(); ++at) {
    if (code[at] != '$') {
      filled.code += code[at];
      continue;
    }
    const std::size_t letter = kSourceLetters.find(code[++at]);
    if (letter == std::string_view::npos) {
      filled.code += control_text(instruction, code[at]);
      continue;
    }
    const Hole hole{letter % 4, at + 1 < code.size() ? kLaneNames.find(code[at + 1]) : 4,
                    letter >= 4};
    if (hole.lane < 4) ++at;
    needed[hole.source] |= hole.lane < 4 ? 1U << hole.lane : lanes | (lanes == 0 ? kLowPair : 0);
    const std::size_t number = std::find(holes.begin(), holes.end(), hole) - holes.begin();
    if (number == holes.size()) holes.push_back(hole);
    filled.code += {'$', static_cast<char>('0' + number)};
  }

  std::array<Words, 4> sources{};
  for (std::size_t source = 0; source < 4; ++source) {
    if (needed[source] != 0)
      sources[source] = read_source(builder, instruction, source, needed[source]);
  }
  for (const Hole& hole : holes) {
    const Type type = instruction.opcode->source(hole.source);
    const Words& words = sources[hole.source];
    filled.inputs.push_back(is_wide(type)   ? Input{type, words, 2}
                            : hole.lane < 4 ? ir::scalar(type, words[hole.lane])
                                            : Input{type, words, 0, hole.takes_scalar});
  }
  if (const std::size_t at = filled.code.find("$v"); at != std::string::npos) {
    filled.code[at + 1] = static_cast<char>('0' + filled.inputs.size());
    const auto compared = std::bit_cast<Bits>(instruction.controls.compared);
    filled.inputs.push_back(ir::scalar(Type::f32, ir::constant(compared)));
  }
  return filled;
}

Words with_forced_lanes(const Operand& destination, Words words) {
  for (std::size_t lane = 0; lane < 4; ++lane) {
    if (!is_lane(destination.lanes[lane])) words[lane] = forced(destination.lanes[lane]);
  }
  return words;
}

Words with_result_modifiers(Builder& builder, const Instruction& instruction, LaneMask lanes,
                            Words result) {
  const Controls& controls = instruction.controls;
  if (controls.scale != 1) {
    const std::string code = fmt::format("$0 * {:.3f}f", controls.scale);
    result = instruction.opcode->result() == Type::f64
                 ? builder.evaluate(Type::f64, 2, code, {{Type::f64, result, 2}})
                 : on_floats(builder, lanes, code, result);
  }
  return controls.saturate ? on_floats(builder, lanes, "il_saturate$n($0)", result) : result;
}

void write(Builder& builder, const Operand& destination, LaneMask lanes, const Words& words) {
  const Register reg = destination.reg;
  if (lanes == 0) return;
  if (in_memory(reg.file)) {
    return memory_of(builder, reg)
        .store_slot(builder, index_of(builder, destination.index), lanes, words);
  }
  builder.assign(builder.variable_of(reg), lanes, words);
  if (reg.file != File::output) return;
  const Module& module = builder.module;
  const BindingUse& use = module.uses[module.binding(BindingKind::output, reg.number)];
  if (use.certain_lanes == use.written_lanes) return;
  const ir::VariableId written = builder.written_lanes_of(reg.number);
  builder.assign(written, 1,
                 builder.lanewise(Type::u32, 1, "$0 | $1",
                                  {{Type::u32, ir::lanes_of(written)}, constants(1, lanes, 0)},
                                  [](Bits a, Bits b, Bits) { return a | b; }));
}

void write_result(Builder& builder, const Instruction& instruction, const Words& result,
                  LaneMask given) {
  const Operand& destination = instruction.destination;
  const LaneMask computed = result_lanes(destination) & given;
  const LaneMask constant = destination.written_lanes() & ~result_lanes(destination);
  const Words modified = with_result_modifiers(builder, instruction, computed, result);
  write(builder, destination, computed | constant, with_forced_lanes(destination, modified));
}

}  // namespace clferry::il
