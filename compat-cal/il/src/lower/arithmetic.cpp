#include <algorithm>

#include "lower/lower.hpp"
#include "passes/passes.hpp"

namespace clferry::il {
namespace {

/// The value of `code` in every lane, or in every pair if it is wide.
Words broadcast(Builder& builder, const Instruction& instruction, std::string_view code) {
  const Type type = instruction.opcode->result();
  Filled filled = fill_holes(builder, instruction, code);
  return builder.evaluate(type, is_wide(type) ? 2 : 1, std::move(filled.code),
                          std::move(filled.inputs));
}

void lower_lanewise(Builder& builder, const Instruction& instruction, LaneMask lanes) {
  const Opcode& opcode = *instruction.opcode;
  Filled filled = fill_holes(builder, instruction, opcode.code, lanes);
  write_result(builder, instruction,
               builder.lanewise(opcode.result(), lanes, std::move(filled.code),
                                std::move(filled.inputs), ir::folder_for(opcode.name)));
}

void lower_each_lane(Builder& builder, const Instruction& instruction) {
  std::string_view codes = instruction.opcode->code;
  Words result{};
  LaneMask given = 0;
  for (std::size_t lane = 0; lane < 4; ++lane) {
    const std::string_view code = codes.substr(0, codes.find(';'));
    codes.remove_prefix(std::min(code.size() + 1, codes.size()));
    if (code.empty()) continue;
    result[lane] = broadcast(builder, instruction, code)[0];
    given |= 1U << lane;
  }
  write_result(builder, instruction, result, given);
}

void lower_wide_move(Builder& builder, const Instruction& instruction) {
  Words pair = read_source(builder, instruction, 0, 1);
  if (instruction.opcode->source_count() == 3) {
    pair = builder.lanewise(Type::bits, 0b0011, "$0 != 0u ? $1 : $2",
                            {ir::scalar(Type::u32, pair[0]),
                             {Type::bits, read_source(builder, instruction, 1, 1)},
                             {Type::bits, read_source(builder, instruction, 2, 1)}});
  }
  write_result(builder, instruction, {pair[0], pair[1], pair[0], pair[1]});
}

/// In memory and in an output, a lane that is not chosen must not be written at all.
void lower_conditional_move(Builder& builder, const Instruction& instruction, LaneMask lanes) {
  const Operand& destination = instruction.destination;
  const Input tests{Type::f32, read_source(builder, instruction, 0, lanes), 0, true};
  Words values = read_source(builder, instruction, 1, lanes);
  values = with_result_modifiers(builder, instruction, lanes, values);
  if (destination.reg.file == File::temp) {
    values = builder.lanewise(
        Type::bits, lanes, "$0 != 0.0f ? $1 : $2",
        {tests, {Type::bits, values}, {Type::bits, builder.read(destination.reg)}});
    return write(builder, destination, destination.written_lanes(),
                 with_forced_lanes(destination, values));
  }
  // The sources may be lanes of the output itself, so they are copied first.
  const Words chosen = builder.lanewise(Type::u32, lanes, "il_mask$n($0 != 0.0f)", {tests});
  const ir::VariableId copy = builder.unit.add({"value", ir::Role::temporary});
  builder.add(ir::move(copy, lanes, values));
  const std::uint32_t block = builder.body.back().origin;
  ir::for_each_lane(lanes, [&](std::uint32_t lane) {
    builder.add(ir::flow(Form::if_block, block, "$0 != 0u")).inputs = {
        ir::scalar(Type::u32, chosen[lane])};
    write(builder, destination, 1U << lane, ir::lanes_of(copy));
    builder.add(ir::flow(Form::end_if, block));
  });
  write(builder, destination, destination.written_lanes() & ~lanes,
        with_forced_lanes(destination, {}));
}

}  // namespace

void lower_arithmetic(Builder& builder, const Instruction& instruction) {
  const LaneMask lanes = result_lanes(instruction.destination);
  if (lanes == 0) return write_result(builder, instruction, {});
  switch (instruction.form()) {
    case Form::move:
      return write_result(builder, instruction, read_source(builder, instruction, 0, lanes));
    case Form::conditional_move:
      return lower_conditional_move(builder, instruction, lanes);
    case Form::wide_move:
      return lower_wide_move(builder, instruction);
    case Form::lanewise:
      return lower_lanewise(builder, instruction, lanes);
    case Form::lanes:
      return lower_each_lane(builder, instruction);
    default:
      return write_result(builder, instruction,
                          broadcast(builder, instruction, instruction.opcode->code));
  }
}

}  // namespace clferry::il
