#include "lower/builder.hpp"

#include <fmt/format.h>

#include "lower/lower.hpp"
#include "passes/passes.hpp"

namespace clferry::il {
namespace {

ir::Variable variable_for(const TempOrigin& temp) {
  std::string_view prefix = "r";
  if (temp.reg.file == File::macro_in) prefix = "in";
  if (temp.reg.file == File::macro_out) prefix = "out";
  if (temp.reg.file == File::scratch) prefix = "row";
  return {fmt::format("{}{}", prefix, temp.reg.number),
          temp.expansion == 0 ? ir::Role::shared : ir::Role::local};
}

/// How far the words of a mask have moved up from the lanes of `variable`, if all have moved alike.
std::optional<std::uint32_t> shift_from(ir::VariableId variable, LaneMask lanes,
                                        const Words& words) {
  const auto first = static_cast<std::uint32_t>(std::countr_zero(lanes));
  if (words[first].value > first) return std::nullopt;
  std::optional<std::uint32_t> shift = first - words[first].value;
  ir::for_each_lane(lanes, [&](std::uint32_t lane) {
    if (shift && words[lane] != Word{variable, lane - *shift}) shift.reset();
  });
  return shift;
}

}  // namespace

Builder::Builder(const Module& program, const Variant& bound) : module(program), variant(bound) {
  for (const TempOrigin& temp : module.temps) unit.add(variable_for(temp));
  for (const std::string_view prefix : {"result", "written"}) {
    for (std::uint32_t output = 0; output < kOutputCount; ++output) {
      unit.add({fmt::format("{}{}", prefix, output)});
    }
  }
}

void Builder::begin_instruction(std::uint32_t place) { origin_ = place; }

ir::Statement& Builder::add(ir::Statement statement) {
  statement.origin = origin_;
  return body.emplace_back(std::move(statement));
}

Words Builder::lanewise(Type type, LaneMask lanes, std::string code, std::vector<Input> inputs,
                        ir::Folder fold) {
  const Words result = evaluate(type, 0, std::move(code), std::move(inputs));
  body.back().lanes = lanes;
  body.back().fold = fold;
  return result;
}

Words Builder::evaluate(Type type, std::uint8_t count, std::string code, std::vector<Input> inputs,
                        ir::Kind kind) {
  // A temporary often outlives the move to its instruction's destination, so it takes that name.
  const Register destination = module.code[origin_].destination.reg;
  const bool named = destination.file == File::temp || destination.file == File::output;
  const ir::VariableId result = unit.add(
      {named ? unit.variables[variable_of(destination)].name : "value", ir::Role::temporary});
  add({.kind = kind,
       .code = std::move(code),
       .inputs = std::move(inputs),
       .type = type,
       .count = count,
       .result = result,
       .lanes = ir::first_lanes(count)});
  if (count == 1) return ir::all({result, 0});
  if (count == 2) return {{{result, 0}, {result, 1}, {result, 0}, {result, 1}}};
  return ir::lanes_of(result);
}

void Builder::effect(std::string code, std::vector<Input> inputs) {
  add({.kind = ir::Kind::effect, .code = std::move(code), .inputs = std::move(inputs)});
}

void Builder::barrier(std::string code) {
  add({.kind = ir::Kind::barrier, .code = std::move(code)});
}

Word Builder::plus(Word word, std::uint32_t number) {
  if (number == 0) return word;
  const bool negative = number >= 0x80000000U;
  const Input step{Type::u32, ir::all(ir::constant(negative ? 0U - number : number))};
  const ir::Folder subtract = [](std::uint32_t a, std::uint32_t b, std::uint32_t) { return a - b; };
  return lanewise(Type::u32, 1, negative ? "$0 - $1" : "$0 + $1",
                  {{Type::u32, ir::all(word)}, step},
                  negative ? subtract : ir::folder_for("iadd"))[0];
}

void Builder::assign(ir::VariableId variable, LaneMask lanes, const Words& words) {
  if (lanes == 0) return;
  if (!body.empty() && body.back().result != ir::kNoVariable &&
      unit.variables[body.back().result].role == ir::Role::temporary) {
    ir::Statement& last = body.back();
    const std::optional<std::uint32_t> shift = shift_from(last.result, lanes, words);
    const bool keeps_pair = !is_wide(last.type) || lanes == 0b0011 || lanes == 0b1100;
    if (shift && keeps_pair && (*shift == 0 || last.count != 0)) {
      last.result = variable;
      last.lanes = lanes;
      last.first_lane = static_cast<std::uint8_t>(*shift);
      return;
    }
  }
  add(ir::move(variable, lanes, words));
}

ir::VariableId Builder::variable_of(Register reg) const {
  return reg.number +
         (reg.file == File::output ? static_cast<ir::VariableId>(module.temps.size()) : 0);
}

ir::VariableId Builder::written_lanes_of(std::uint32_t output) const {
  return variable_of({File::output, kOutputCount + output});
}

bool Builder::is_position(Register reg) const {
  if (reg.file != File::input) return reg == system_register(SystemValue::position);
  return !variant.interpolants || !module.interpolated_inputs.contains(reg.number);
}

ir::VariableId Builder::add_given(ir::Variable variable, std::string c_type,
                                  std::string definition) {
  variable.role = ir::Role::given;
  const ir::VariableId id = unit.add(variable);
  given_[variable.name] = id;
  unit.names.push_back({std::move(variable.name), std::move(c_type), std::move(definition), id});
  return id;
}

/// A scalar fills every lane, and the lanes that a vector lacks are 0.
Words Builder::read_given(const std::string& name) const {
  const ir::VariableId id = given_.at(name);
  const LaneMask lanes = unit.variables[id].lanes;
  if (lanes == 1) return ir::all({id, 0});
  Words words{};
  ir::for_each_lane(lanes, [&](std::uint32_t lane) { words[lane] = {id, lane}; });
  return words;
}

Words Builder::read(Register reg) const {
  if (reg.file == File::temp || reg.file == File::output) return ir::lanes_of(variable_of(reg));
  if (reg.file == File::immediate) {
    const auto [x, y, z, w] = module.immediates[reg.number];
    return {ir::constant(x), ir::constant(y), ir::constant(z), ir::constant(w)};
  }
  if (is_position(reg)) {
    Words position = read_given(system_value_name(SystemValue::position));
    position[3] = kOne;
    return position;
  }
  return read_given(reg.file == File::input
                        ? fmt::format("v{}", reg.number)
                        : system_value_name(static_cast<SystemValue>(reg.number)));
}

Words Builder::read_slot(std::uint32_t buffer, std::uint32_t slot) const {
  return read_given(fmt::format("cb{}_{}", buffer, slot));
}

}  // namespace clferry::il
