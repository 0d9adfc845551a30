#include <fmt/format.h>

#include <utility>

#include "front/syntax.hpp"

namespace clferry::il {
namespace {

/// Checks that the blocks of one body nest, and that each jump has somewhere to go.
class NestingCheck {
 public:
  explicit NestingCheck(const Source& source) : source_(source) {}

  void run(const Body& body) {
    for (const Instruction& instruction : body.code) visit(instruction);
    if (!open_.empty()) source_.fail(open_.back().offset, "this block is never closed");
  }

 private:
  struct Block {
    Form form;
    std::uint32_t offset;
    bool in_loop;
    bool breakable;
    bool has_alternative = false;  ///< An `else` or a `default`.
    std::set<std::uint32_t> cases{};
  };

  Block& innermost(const Instruction& instruction, Form form, std::string_view name) {
    if (open_.empty() || open_.back().form != form) {
      source_.fail(instruction.offset, fmt::format("no {} is open here", name));
    }
    return open_.back();
  }

  void visit(const Instruction& instruction) {
    const Form form = instruction.form();
    const auto require = [&](bool holds, std::string_view cause) {
      if (!holds) source_.fail(instruction.offset, cause);
    };
    const bool in_loop = !open_.empty() && open_.back().in_loop;
    const bool breakable = !open_.empty() && open_.back().breakable;
    if (!open_.empty() && open_.back().form == Form::switch_block && open_.back().cases.empty() &&
        !open_.back().has_alternative) {
      require(divides_block(form) || closes_block(form), "expected a case");
    }
    switch (form) {
      case Form::if_block:
      case Form::loop:
      case Form::switch_block:
        open_.push_back({form, instruction.offset, in_loop || form == Form::loop,
                         breakable || form != Form::if_block});
        break;
      case Form::else_block:
        require(!std::exchange(innermost(instruction, Form::if_block, "if").has_alternative, true),
                "this if already has an else");
        break;
      case Form::case_label:
        require(innermost(instruction, Form::switch_block, "switch")
                    .cases.insert(instruction.controls.id)
                    .second,
                "this switch already has this case");
        break;
      case Form::default_label:
        require(!std::exchange(innermost(instruction, Form::switch_block, "switch").has_alternative,
                               true),
                "this switch already has a default");
        break;
      case Form::end_if:
        innermost(instruction, Form::if_block, "if");
        break;
      case Form::end_loop:
        innermost(instruction, Form::loop, "loop");
        break;
      case Form::end_switch:
        innermost(instruction, Form::switch_block, "switch");
        break;
      case Form::break_jump:
        require(breakable, "no loop or switch is open here");
        break;
      case Form::continue_jump:
        require(in_loop, "no loop is open here");
        break;
      default:
        break;
    }
    if (closes_block(form)) open_.pop_back();
  }

  const Source& source_;
  std::vector<Block> open_;
};

/// Checks that what the instructions of one body name exists and suits them.
class ReferenceCheck {
 public:
  ReferenceCheck(const Source& source, Syntax& syntax, Body& body)
      : source_(source), syntax_(syntax), declared_(syntax.declarations), body_(body) {}

  void run() {
    for (Instruction& instruction : body_.code) {
      const Opcode& opcode = *instruction.opcode;
      if (opcode.result() != Type::none) destination(instruction.destination, opcode.result());
      for (std::size_t i = 0; i < opcode.source_count(); ++i) {
        source(instruction.sources[i], opcode.source(i));
      }
      if (opcode.space != Space::none) resource(instruction);
      context(instruction);
    }
  }

 private:
  void require(bool holds, std::uint32_t offset, std::string_view cause) const {
    if (!holds) source_.fail(offset, cause);
  }

  [[nodiscard]] bool pixel() const { return declared_.kind == ShaderKind::pixel; }

  std::uint32_t find_literal(std::uint32_t number, std::uint32_t offset) const {
    for (const Literals* scope : {&body_.literals, &syntax_.literals}) {
      if (const auto found = scope->find(number); found != scope->end()) return found->second;
    }
    source_.fail(offset, "this literal is not declared");
  }

  void resolve(Register& reg, std::uint32_t offset) const {
    constexpr std::string_view kPixelOnly = "only a pixel shader has this register";
    switch (reg.file) {
      case File::literal:
        reg = {File::immediate, find_literal(reg.number, offset)};
        break;
      case File::constants:
        require(declared_.constants.contains(reg.number), offset,
                "this constant buffer is not declared");
        break;
      case File::array:
        require(declared_.array_slots.contains(reg.number), offset, "this array is not declared");
        break;
      case File::macro_in:
      case File::macro_out:
        require(reg.number < (reg.file == File::macro_in ? body_.input_count : body_.output_count),
                offset, "no macro here has this operand");
        break;
      case File::input:
      case File::output:
        require(pixel(), offset, kPixelOnly);
        break;
      case File::system:
        require(pixel() == (static_cast<SystemValue>(reg.number) < SystemValue::thread), offset,
                pixel() ? "only a compute shader has this register" : kPixelOnly);
        break;
      default:
        break;
    }
  }

  void location(Operand& operand) const {
    resolve(operand.reg, operand.offset);
    Index& index = operand.index;
    const File base = index.base.file;
    require(base != File::constants && base != File::array && base != File::global &&
                base != File::output && base != File::mem,
            operand.offset, "an index comes from a temp, a literal or a thread id");
    resolve(index.base, operand.offset);
    if (index.base.file == File::immediate) {
      index.offset += syntax_.immediates[index.base.number][index.lane];
      index.base = {};
    }
  }

  void source(Operand& operand, Type type) const {
    location(operand);
    require(operand.reg.file != File::mem, operand.offset, "this register cannot be read");
    if (type == Type::f32 || type == Type::bits) return;
    require(!operand.modifiers.computes() && (type == Type::f64 || !operand.modifiers.absolute),
            operand.offset,
            type == Type::f64 ? "a double takes only _abs and _neg" : "an integer takes only _neg");
  }

  void destination(Operand& operand, Type type) const {
    location(operand);
    const File file = operand.reg.file;
    if (type == Type::mask) return require(file == File::mem, operand.offset, "expected mem");
    require(file != File::immediate && file != File::constants && file != File::input &&
                file != File::system && file != File::mem,
            operand.offset, "this register cannot be written");
  }

  void resource(const Instruction& instruction) const {
    const Opcode& opcode = *instruction.opcode;
    const auto& resources = declared_.resources(opcode.space);
    const auto found = resources.find(instruction.controls.id);
    require(found != resources.end(), instruction.offset, "this resource is not declared");
    require(
        !found->second.is_private || (opcode.form != Form::atomic && opcode.form != Form::counter),
        instruction.offset, "atomics on a private UAV are not supported");
    const Layout layout = found->second.layout;
    bool suits = true;
    if (opcode.name.find("_struct_") != std::string_view::npos) {
      suits = layout == Layout::structured;
    } else if (opcode.form == Form::load_vector || opcode.form == Form::store_vector ||
               opcode.form == Form::load_scalar || opcode.form == Form::store_scalar) {
      suits = layout == Layout::raw || opcode.space == Space::lds;
    } else if (opcode.form != Form::atomic && opcode.form != Form::counter &&
               opcode.form != Form::buffer_size) {
      suits = is_typed(layout);
    }
    require(suits, instruction.offset, "this resource is declared as another kind");
  }

  void macro_call(const Instruction& instruction) const {
    const auto found = syntax_.macros.find(instruction.controls.id);
    require(found != syntax_.macros.end(), instruction.offset, "this macro is not defined");
    const Body& macro = found->second;
    MacroCall& call = syntax_.macro_calls[instruction.controls.macro_call];
    if (call.outputs.size() != macro.output_count || call.inputs.size() != macro.input_count) {
      source_.fail(instruction.offset, fmt::format("this macro is defined with _out({})_in({})",
                                                   macro.output_count, macro.input_count));
    }
    for (Operand& output : call.outputs) destination(output, Type::bits);
    for (Operand& input : call.inputs) source(input, Type::bits);
  }

  void context(const Instruction& instruction) const {
    const Controls& controls = instruction.controls;
    const std::uint32_t offset = instruction.offset;
    switch (instruction.form()) {
      case Form::call:
        if (!syntax_.functions.contains(controls.id)) {
          source_.fail(offset, fmt::format("function {} is not defined", controls.id));
        }
        break;
      case Form::macro_call:
        macro_call(instruction);
        break;
      case Form::discard:
        require(pixel(), offset, "only a pixel shader can discard");
        break;
      case Form::owner_write:
      case Form::owner_read:
        require(declared_.lds_words_per_thread != 0, offset, "this needs dcl_lds_size_per_thread");
        require(controls.id % 4 == 0 && controls.id < declared_.lds_words_per_thread, offset,
                "_lOffset is a multiple of 4 below dcl_lds_size_per_thread");
        break;
      default:
        break;
    }
  }

  const Source& source_;
  Syntax& syntax_;
  const Declarations& declared_;
  Body& body_;
};

}  // namespace

void check(const Source& source, Syntax& syntax) {
  const auto check_body = [&](Body& body) {
    NestingCheck(source).run(body);
    ReferenceCheck(source, syntax, body).run();
  };
  for (auto& [number, macro] : syntax.macros) check_body(macro);
  check_body(syntax.main);
  for (auto& [number, function] : syntax.functions) check_body(function);
}

}  // namespace clferry::il
