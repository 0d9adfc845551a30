#include <fmt/format.h>

#include "emit/emitter.hpp"

namespace clferry::il {
namespace {

constexpr std::uint32_t kSignBit = 0x80000000U;

bool in_memory(File file) {
  return file == File::constants || file == File::array || file == File::global;
}

Memory memory_of(const Emitter& emitter, Register reg) {
  const Module& module = emitter.module;
  if (reg.file == File::array) {
    return fixed_memory(fmt::format("x{}", reg.number), "private",
                        4 * module.declarations.array_slots.at(reg.number));
  }
  const BindingKind kind = reg.file == File::global ? BindingKind::global : BindingKind::constants;
  return bound_memory(emitter, module.binding(kind, reg.number));
}

std::string index_code(Emitter& emitter, const Index& index) {
  if (index.base.file == File::none) return constant(index.offset).code;
  const std::string base = operand(emitter.registers.read(index.base, index.lane), Type::u32);
  return index.offset == 0 ? base : base + " + " + constant(index.offset).code;
}

Lanes load(Emitter& emitter, const Operand& source) {
  const Module& module = emitter.module;
  if (source.reg.file == File::constants &&
      module.interface.bindings[module.binding(BindingKind::constants, source.reg.number)]
          .fits_arguments) {
    return lanes_of(fmt::format("cb{}_{}", source.reg.number, source.index.offset));
  }
  LaneMask lanes = 0;
  for (const Select select : source.lanes) {
    if (is_lane(select)) lanes |= 1U << static_cast<unsigned>(select);
  }
  return memory_of(emitter, source.reg)
      .load_slot(emitter.code, index_code(emitter, source.index), lanes);
}

Value forced(Select select) { return select == Select::one ? constant_float(1) : constant(0); }

Value compound(std::string code, Type type) { return {std::move(code), type, true}; }

Value saturated(const Value& value) {
  return {fmt::format("il_saturate({})", reinterpret(value, Type::f32).code), Type::f32};
}

/// `_abs` and `_neg`. Data that is only moved may be half a double, so its sign changes as a bit.
Value with_sign(Value value, Type type, bool absolute, bool negated) {
  const bool real = type == Type::f32 || type == Type::f64;
  if (absolute && real) value = {fmt::format("fabs({})", reinterpret(value, type).code), type};
  if (absolute && !real) {
    value = compound(fmt::format("{} & 0x{:X}u", operand(value, Type::u32), ~kSignBit), Type::u32);
  }
  if (!negated) return value;
  if (real) return compound("-" + operand(value, type), type);
  if (type == Type::bits) {
    return compound(fmt::format("{} ^ 0x{:X}u", operand(value, Type::u32), kSignBit), Type::u32);
  }
  const Type wrapping = is_wide(type) ? Type::u64 : Type::u32;
  return compound("-" + operand(value, wrapping), wrapping);
}

Value with_result_modifiers(Value value, const Controls& controls) {
  if (controls.scale != 1) {
    const Type type = value.type == Type::f64 ? Type::f64 : Type::f32;
    value = compound(operand(value, type) + " * " + constant_float(controls.scale).code, type);
  }
  return controls.saturate ? saturated(value) : value;
}

Lanes with_mask(const Operand& destination, Lanes lanes) {
  for (std::size_t lane = 0; lane < 4; ++lane) {
    const Select select = destination.lanes[lane];
    if (select == Select::keep) {
      lanes[lane].reset();
    } else if (!is_lane(select)) {
      lanes[lane] = forced(select);
    }
  }
  return lanes;
}

}  // namespace

std::string buffer_name(const Binding& binding) {
  return binding.kind == BindingKind::global ? "g" : binding.name;
}

Memory bound_memory(const Emitter& emitter, std::size_t binding) {
  const BindingKind kind = emitter.module.interface.bindings[binding].kind;
  const std::string name = buffer_name(emitter.module.interface.bindings[binding]);
  const bool in_words = kind == BindingKind::global || kind == BindingKind::constants;
  return {name, name + (in_words ? "_words" : "_bytes / 4u"), name + "_bytes", "global",
          emitter.variant.bindings[binding].whole_vectors};
}

Sources::Sources(Emitter& emitter, const Instruction& instruction)
    : emitter_(emitter), instruction_(instruction) {
  for (std::size_t i = 0; i < instruction.opcode->source_count(); ++i) {
    const Operand& source = instruction.sources[i];
    if (in_memory(source.reg.file)) loaded_[i] = load(emitter, source);
  }
}

Value Sources::swizzled(std::size_t source, std::size_t lane) const {
  const Operand& from = instruction_.sources[source];
  if (!is_lane(from.lanes[lane])) return forced(from.lanes[lane]);
  const auto selected = static_cast<std::size_t>(from.lanes[lane]);
  if (loaded_[source]) return (*loaded_[source])[selected].value();
  return emitter_.registers.read(from.reg, selected);
}

/// The modifiers that come before `_divcomp`.
Value Sources::computed(std::size_t source, std::size_t lane) const {
  const SourceModifiers& modifiers = instruction_.sources[source].modifiers;
  Value value = swizzled(source, lane);
  if (modifiers.invert) value = compound("1.0f - " + operand(value, Type::f32), Type::f32);
  if (modifiers.bias) value = compound(operand(value, Type::f32) + " - 0.5f", Type::f32);
  if (modifiers.twice) value = compound("2.0f * " + operand(value, Type::f32), Type::f32);
  if (modifiers.sign) value = {"il_sign(" + operand(value, Type::f32) + ")", Type::f32};
  return value;
}

Value Sources::read_wide(std::size_t source) const {
  const Type type = instruction_.opcode->source(source);
  const SourceModifiers& modifiers = instruction_.sources[source].modifiers;
  const Value low = swizzled(source, 0);
  const Value high = swizzled(source, 1);
  const Value pair = type == Type::f64
                         ? join_halves(low, high)
                         : Value{fmt::format("upsample({}, {})", operand(high, Type::u32),
                                             operand(low, Type::u32)),
                                 Type::u64};
  return with_sign(pair, type, modifiers.absolute, has_lane(modifiers.negated_lanes, 1));
}

Value Sources::read(std::size_t source, std::size_t lane) const {
  const Type type = instruction_.opcode->source(source);
  if (is_wide(type)) return read_wide(source);
  const SourceModifiers& modifiers = instruction_.sources[source].modifiers;
  Value value = computed(source, lane);
  if (lane < modifiers.divide_by_lane) {
    value = {fmt::format("il_div({}, {}, FLT_MAX)", operand(value, Type::f32),
                         operand(computed(source, modifiers.divide_by_lane), Type::f32)),
             Type::f32};
  }
  value = with_sign(std::move(value), type, modifiers.absolute,
                    has_lane(modifiers.negated_lanes, lane));
  return modifiers.saturate ? saturated(value) : value;
}

std::string Sources::text(std::size_t source, std::size_t lane) const {
  return operand(read(source, lane), instruction_.opcode->source(source));
}

std::string Sources::expand(std::string_view code, std::size_t lane, std::string_view pointer,
                            std::string_view space) const {
  constexpr std::string_view kSourceHoles = "abce";
  constexpr std::string_view kRelations[] = {"==", "!=", ">", ">=", "<", "<="};
  const Controls& controls = instruction_.controls;
  const std::string_view largest =
      instruction_.opcode->result() == Type::f64 ? "DBL_MAX" : "FLT_MAX";
  const std::string_view at_zero[] = {largest, "0.0f", "INFINITY"};
  std::string result;
  for (std::size_t at = 0; at < code.size(); ++at) {
    if (code[at] != '$') {
      result += code[at];
      continue;
    }
    const char hole = code[++at];
    if (const std::size_t source = kSourceHoles.find(hole); source != std::string_view::npos) {
      const std::size_t named = at + 1 < code.size() ? kLaneNames.find(code[at + 1]) : 4;
      if (named < 4) ++at;
      result += text(source, named < 4 ? named : lane);
    }
    if (hole == 'z') result += at_zero[static_cast<std::size_t>(controls.zero_rule)];
    if (hole == 'r') result += kRelations[static_cast<std::size_t>(controls.relation)];
    if (hole == 'v') result += constant_float(controls.compared).code;
    if (hole == 'p') result += pointer;
    if (hole == 's') result += space;
  }
  return result;
}

LaneMask result_lanes(const Operand& destination) {
  LaneMask mask = 0;
  for (std::size_t lane = 0; lane < 4; ++lane) {
    if (is_lane(destination.lanes[lane])) mask |= 1U << lane;
  }
  return mask;
}

Lanes masked(const Instruction& instruction, const Lanes& result) {
  Lanes modified;
  for (std::size_t lane = 0; lane < 4; ++lane) {
    if (result[lane]) modified[lane] = with_result_modifiers(*result[lane], instruction.controls);
  }
  return with_mask(instruction.destination, std::move(modified));
}

void write(Emitter& emitter, const Operand& destination, const Lanes& lanes) {
  const Register reg = destination.reg;
  if (present_lanes(lanes) == 0) return;
  if (in_memory(reg.file)) {
    return memory_of(emitter, reg)
        .store_slot(emitter.code, index_code(emitter, destination.index), lanes);
  }
  emitter.registers.write(emitter.code, reg, lanes);
  if (reg.file != File::output) return;
  const Module& module = emitter.module;
  const BindingUse& use = module.uses[module.binding(BindingKind::output, reg.number)];
  if (use.certain_lanes != use.written_lanes) {
    emitter.code.line(fmt::format("o{}_lanes |= {}u;", reg.number, present_lanes(lanes)));
  }
}

void write_result(Emitter& emitter, const Instruction& instruction, const Lanes& result) {
  write(emitter, instruction.destination, masked(instruction, result));
}

void write_to_all(Emitter& emitter, const Instruction& instruction, const Value& result) {
  const Operand& destination = instruction.destination;
  const LaneMask lanes = result_lanes(destination);
  Value value = with_result_modifiers(result, instruction.controls);
  if (!is_wide(value.type)) {
    if ((lanes & (lanes - 1)) != 0) value = emitter.code.keep(value);
    return write(emitter, destination, with_mask(destination, {value, value, value, value}));
  }
  if (value.type == Type::f64 && destination.reg.file == File::temp &&
      lanes == destination.written_lanes()) {
    if (const std::optional<std::string> variable =
            emitter.registers.pair(destination.reg, lanes)) {
      return emitter.code.line(*variable + " = " + value.code + ';');
    }
  }
  const std::string kept =
      emitter.code.declare("const " + std::string(c_type(value.type)), value.code);
  const bool real = value.type == Type::f64;
  const Value low = real ? half(kept, false) : Value{"(uint)" + kept};
  const Value high = real ? half(kept, true) : Value{"(uint)(" + kept + " >> 32)"};
  write(emitter, destination, with_mask(destination, {low, high, low, high}));
}

}  // namespace clferry::il
