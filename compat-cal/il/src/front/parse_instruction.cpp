#include <fmt/format.h>

#include <cmath>

#include "front/syntax.hpp"

namespace clferry::il {
namespace {

/// The choice among `words` that a modifier makes, if it is there.
std::optional<std::size_t> take_choice(Modifiers& modifiers, std::string_view name,
                                       std::initializer_list<std::string_view> words) {
  std::optional<Scanner> inside = modifiers.arguments(name);
  if (!inside) return std::nullopt;
  const std::size_t choice = inside->choice(words);
  inside->expect_end();
  return choice;
}

/// `mul_sat_ieee` is the row `mul_ieee`.
const Opcode* select_sibling(const Opcode* opcode, Modifiers& modifiers) {
  for (const std::string_view ending : {"ieee", "nrm3", "nrm4", "uav"}) {
    if (!modifiers.has(ending)) continue;
    if (const Opcode* sibling = find_opcode(fmt::format("{}_{}", opcode->name, ending))) {
      modifiers.flag(ending);
      return sibling;
    }
  }
  return opcode;
}

void take_result_modifiers(const Opcode& opcode, Modifiers& modifiers, Controls& controls) {
  constexpr std::pair<std::string_view, float> kScales[] = {
      {"x2", 2.0F}, {"x4", 4.0F}, {"x8", 8.0F}, {"d2", 0.5F}, {"d4", 0.25F}, {"d8", 0.125F}};
  const bool gives_floats = opcode.result() == Type::f32 || opcode.result() == Type::bits;
  if (gives_floats) controls.saturate = modifiers.flag("sat");
  if (gives_floats || opcode.result() == Type::f64) {
    for (const auto& [name, scale] : kScales) {
      if (controls.scale == 1 && modifiers.flag(name)) controls.scale = scale;
    }
  }
  modifiers.ignore({"prec", "precmask"});  // Nothing is ever fused or reordered.
}

void take_code_holes(const Opcode& opcode, Modifiers& modifiers, Controls& controls) {
  if (opcode.mentions("$r")) {
    Scanner inside = modifiers.required("relop");
    controls.relation = static_cast<Relation>(inside.choice({"eq", "ne", "gt", "ge", "lt", "le"}));
    inside.expect_end();
  }
  if (opcode.mentions("$v")) {
    Scanner inside = modifiers.required("cmpval");
    controls.compared = inside.real();
    inside.expect_end();
  }
  if (opcode.mentions("$z")) {
    constexpr ZeroRule kRules[] = {ZeroRule::largest, ZeroRule::zero, ZeroRule::infinity,
                                   ZeroRule::infinity};
    if (opcode.name == "ddiv") controls.zero_rule = ZeroRule::infinity;  // Its default is IEEE's.
    const auto rule =
        take_choice(modifiers, "zeroop", {"fltmax", "zero", "infinity", "inf_else_max"});
    if (rule) controls.zero_rule = kRules[*rule];
  }
}

void take_texel_offset(Form form, Modifiers& modifiers, Controls& controls) {
  std::optional<Scanner> inside = modifiers.arguments("aoffimmi");
  if (!inside) inside = modifiers.arguments("addroffimmi");
  if (!inside) return;
  const float steps_per_texel = form == Form::sample ? 2 : 1;
  std::size_t axis = 0;
  do {
    const std::size_t start = inside->offset();
    const float offset = inside->real();
    if (offset < -64 || offset >= 64 || std::fmod(offset * steps_per_texel, 1.0F) != 0) {
      inside->fail_at(start, "an offset is from -64 to 63.5 texels: whole, or halves in a sample");
    }
    if (axis < controls.texel_offset.size()) controls.texel_offset[axis] = offset;
  } while (++axis < 3 && inside->accept(','));
  inside->expect_end();
}

void take_memory_modifiers(const Opcode& opcode, Modifiers& modifiers, Controls& controls) {
  const Form form = opcode.form;
  if (opcode.space != Space::none) {
    const bool by_resource =
        modifiers.has("resource") || (opcode.space == Space::input && !modifiers.has("id"));
    controls.id = modifiers.required_number(by_resource ? "resource" : "id", kResourceCount - 1);
    modifiers.ignore({"cached", "uncached", "aligned", "arena"});
  }
  if (form == Form::sample) {
    controls.sampler = modifiers.required_number("sampler", kResourceCount - 1);
    const std::size_t coordinates =
        take_choice(modifiers, "coordtype", {"unknown", "normalized", "unnormalized"}).value_or(0);
    if (coordinates != 0) controls.normalised = coordinates == 1;
  }
  if (form == Form::load_element) modifiers.ignore({"sampler"});
  if (form == Form::sample || form == Form::load_element) {
    take_texel_offset(form, modifiers, controls);
  }
  if (form == Form::resource_size) controls.as_integer = modifiers.flag("uint");
  if (form == Form::load_scalar || form == Form::store_scalar) {
    if (opcode.code.empty()) {
      Scanner size = modifiers.required("size");
      controls.item_bytes =
          static_cast<std::uint8_t>(1U << size.choice({"byte", "short", "dword"}));
      size.expect_end();
    } else if (opcode.code != "uint") {
      controls.item_bytes = opcode.code.ends_with("char") ? 1 : 2;
    }
  }
  if (form == Form::owner_write || form == Form::owner_read) {
    if (const auto mode = take_choice(modifiers, "sharingmode", {"rel", "abs"})) {
      controls.sharing = *mode == 0 ? Sharing::relative : Sharing::absolute;
    }
  }
  if (form == Form::owner_write && modifiers.has("loffset")) {
    controls.id = modifiers.required_number("loffset", kMaxLdsWordsPerThread - 4);
  }
  if (form == Form::owner_read) controls.exchange = modifiers.flag("neighborexch");
  if (form == Form::fence) {
    controls.fences_threads = modifiers.flag("threads");
    for (const std::string_view name : {"memory", "mem_read_only", "mem_write_only"}) {
      if (modifiers.flag(name)) controls.fences_memory = true;
    }
    // LDS is always kept in order, and the other two cannot be declared.
    modifiers.ignore({"lds", "sr", "gds"});
  }
}

void parse_operands(Scanner& scanner, Instruction& instruction) {
  const Opcode& opcode = *instruction.opcode;
  const bool has_label = opcode.form == Form::call || opcode.form == Form::case_label;
  const std::size_t count =
      opcode.source_count() + (opcode.result() != Type::none ? 1 : 0) + (has_label ? 1 : 0);
  const auto fail_count = [&](std::size_t offset) {
    scanner.fail_at(
        offset, fmt::format("{} takes {} operand{}", opcode.name, count, count == 1 ? "" : "s"));
  };
  bool first = true;
  const auto next_operand = [&] {
    if (!first && !scanner.at_end()) scanner.expect(',');
    if (scanner.at_end()) fail_count(scanner.offset());
    first = false;
  };
  if (opcode.result() != Type::none) {
    next_operand();
    instruction.destination = parse_destination(scanner);
  }
  for (std::size_t i = 0; i < opcode.source_count(); ++i) {
    next_operand();
    instruction.sources[i] = parse_source(scanner);
  }
  if (has_label) {
    next_operand();
    instruction.controls.id = opcode.form == Form::call ? scanner.number() : scanner.integer();
  }
  if (scanner.accept(',') && !scanner.at_end()) fail_count(scanner.offset());
}

std::vector<Operand> parse_operand_list(Scanner& scanner, Operand (*parse_operand)(Scanner&)) {
  std::vector<Operand> operands;
  scanner.accept(',');
  scanner.expect('(');
  if (scanner.accept(')')) return operands;
  do {
    if (operands.size() == kMaxMacroOperands) scanner.fail("too many operands");
    operands.push_back(parse_operand(scanner));
  } while (scanner.accept(','));
  scanner.expect(')');
  return operands;
}

void parse_macro_call(Scanner& scanner, Syntax& syntax, Controls& controls) {
  scanner.expect('(');
  controls.id = scanner.number();
  scanner.expect(')');
  controls.macro_call = static_cast<std::uint32_t>(syntax.macro_calls.size());
  MacroCall& call = syntax.macro_calls.emplace_back();
  call.outputs = parse_operand_list(scanner, parse_destination);
  call.inputs = parse_operand_list(scanner, parse_source);
}

/// Becomes moves by way of four scratch registers, since it is often done in place.
void append_transpose(const Scanner& scanner, const Instruction& transpose,
                      std::vector<Instruction>& code) {
  for_each_operand(transpose, [&](const Operand& operand) {
    if (operand.reg.file != File::temp) scanner.fail_at(operand.offset, "expected an r# register");
  });
  Instruction move = transpose;
  move.opcode = find_opcode("mov");
  for (std::uint32_t row = 0; row < 4; ++row) {
    Instruction& save = code.emplace_back(move);
    save.controls = {};
    save.destination = Operand{};
    save.destination.reg = {File::scratch, row};
    save.sources[0].reg.number += row;
  }
  for (std::uint32_t row = 0; row < 4; ++row) {
    for (std::uint32_t column = 0; column < 4; ++column) {
      Instruction& place = code.emplace_back(move);
      place.destination.reg.number += row;
      place.destination.lanes.fill(Select::keep);
      place.destination.lanes[column] = transpose.destination.lanes[column];
      place.sources[0] = Operand{};
      place.sources[0].reg = {File::scratch, column};
      place.sources[0].lanes.fill(static_cast<Select>(row));
    }
  }
}

}  // namespace

void parse_instruction(Scanner& scanner, std::uint32_t line, Syntax& syntax,
                       std::vector<Instruction>& code) {
  Instruction instruction;
  instruction.offset = scanner.offset();
  instruction.line = line;
  instruction.opcode = take_longest_name(scanner, find_opcode);
  if (instruction.opcode == nullptr) scanner.fail("unknown instruction");
  if (instruction.form() == Form::refused) {
    scanner.fail_at(instruction.offset, instruction.opcode->code);
  }

  if (instruction.form() == Form::macro_call) {
    parse_macro_call(scanner, syntax, instruction.controls);
  } else {
    Modifiers modifiers(scanner);
    instruction.opcode = select_sibling(instruction.opcode, modifiers);
    take_result_modifiers(*instruction.opcode, modifiers, instruction.controls);
    take_code_holes(*instruction.opcode, modifiers, instruction.controls);
    take_memory_modifiers(*instruction.opcode, modifiers, instruction.controls);
    modifiers.expect_all_taken();
    parse_operands(scanner, instruction);
  }

  if (instruction.form() == Form::transpose) return append_transpose(scanner, instruction, code);
  if (instruction.controls.exchange) {
    Instruction& post = code.emplace_back(instruction);
    post.opcode = find_opcode("post address");
    post.destination = {};
  }
  code.push_back(instruction);
}

}  // namespace clferry::il
