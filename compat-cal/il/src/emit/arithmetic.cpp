#include <algorithm>

#include "emit/emitter.hpp"

namespace clferry::il {
namespace {

Value evaluate(const Instruction& instruction, const Sources& sources, std::string_view code,
               std::size_t lane) {
  const Type type = instruction.opcode->result();
  return {sources.expand(code, lane), type == Type::bits ? Type::u32 : type, true};
}

/// Every source is read before any lane is written, and a lane that is not chosen is not stored.
void emit_conditional_move(Emitter& emitter, const Instruction& instruction,
                           const Sources& sources) {
  Code& code = emitter.code;
  const Operand& destination = instruction.destination;
  const LaneMask chosen = result_lanes(destination);
  std::array<std::string, 4> conditions;
  Lanes values;
  for (std::size_t lane = 0; lane < 4; ++lane) {
    if (!has_lane(chosen, lane)) continue;
    conditions[lane] = code.declare("const bool", sources.expand(instruction.opcode->code, lane));
    values[lane] = code.keep(sources.read(1, lane));
  }
  values = masked(instruction, values);
  for (std::size_t lane = 0; lane < 4; ++lane) {
    Lanes one;
    one[lane] = values[lane];
    if (has_lane(chosen, lane)) code.open("if (" + conditions[lane] + ")");
    write(emitter, destination, one);
    if (has_lane(chosen, lane)) code.close();
  }
}

}  // namespace

void emit_arithmetic(Emitter& emitter, const Instruction& instruction) {
  const Sources sources(emitter, instruction);
  const Form form = instruction.form();
  std::string_view code = instruction.opcode->code;
  if (form == Form::conditional_move) return emit_conditional_move(emitter, instruction, sources);
  if (form == Form::broadcast) {
    return write_to_all(emitter, instruction, evaluate(instruction, sources, code, 0));
  }
  Lanes result;
  for (std::size_t lane = 0; lane < 4; ++lane) {
    const std::string_view own = code.substr(0, code.find(';'));
    if (form == Form::lanes) code.remove_prefix(std::min(own.size() + 1, code.size()));
    if (!has_lane(result_lanes(instruction.destination), lane)) continue;
    if (form == Form::move) {
      result[lane] = sources.read(0, lane);
    } else if (!own.empty()) {
      result[lane] = evaluate(instruction, sources, own, lane);
    }
  }
  write_result(emitter, instruction, result);
}

}  // namespace clferry::il
