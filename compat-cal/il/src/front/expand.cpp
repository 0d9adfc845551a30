#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "front/syntax.hpp"

namespace clferry::il {
namespace {

/// Inlines everything, so that the analyses see one list of instructions. A call stays marked, and
/// lowering makes a function of it again where it can.
class Expander {
 public:
  Expander(const Source& source, const Syntax& syntax, Module& module)
      : source_(source), syntax_(syntax), module_(module) {}

  void run() {
    Instruction entry;
    entry.comments = syntax_.opening_comments;
    inline_function(syntax_.main, entry);
    CommentRange& last = module_.code.back().comments;
    if (syntax_.closing_comments.first != syntax_.closing_comments.end) {
      last = syntax_.closing_comments;
    }
  }

 private:
  /// The temps of main and the functions, or the private ones of one expansion of a macro.
  struct Scope {
    std::uint32_t expansion = 0;
    std::map<Register, std::uint32_t> temps{};
  };

  /// A block that is open, and the blocks that each kind of jump would leave.
  struct OpenBlock {
    std::uint32_t opener = 0;
    std::uint32_t breakable = 0;
    std::uint32_t loop = 0;
    std::uint32_t call = 0;
  };

  void rename(Register& reg, Scope& scope) {
    if (reg.file != File::temp && reg.file != File::macro_in && reg.file != File::macro_out &&
        reg.file != File::scratch) {
      return;
    }
    const auto [entry, added] =
        scope.temps.try_emplace(reg, static_cast<std::uint32_t>(module_.temps.size()));
    if (added) module_.temps.push_back({reg, scope.expansion});
    reg = {File::temp, entry->second};
  }

  Operand renamed(Operand operand, Scope& scope) {
    rename(operand.reg, scope);
    rename(operand.index.base, scope);
    return operand;
  }

  /// Calls count too, or nested empty ones could take exponential time.
  void count(const Instruction& instruction) {
    if (++size_ <= kMaxInstructions) return;
    source_.fail(calls_.size() > 1 ? calls_[1].second : instruction.offset,
                 fmt::format("calls and macros expand to over {} instructions", kMaxInstructions));
  }

  void link(Instruction& instruction) {
    const Form form = instruction.form();
    const auto place = static_cast<std::uint32_t>(module_.code.size());
    OpenBlock block = open_.empty() ? OpenBlock{} : open_.back();
    instruction.opener = block.opener;
    if (form == Form::break_jump) instruction.opener = block.breakable;
    if (form == Form::continue_jump) instruction.opener = block.loop;
    if (form == Form::return_jump) instruction.opener = block.call;
    if (opens_block(form)) {
      if (open_.size() > kMaxBlockDepth) {
        source_.fail(instruction.offset,
                     fmt::format("blocks and calls may nest {} deep", kMaxBlockDepth));
      }
      block.opener = place;
      if (form == Form::loop || form == Form::switch_block) block.breakable = place;
      if (form == Form::loop) block.loop = place;
      if (form == Form::begin_call) block.call = place;
      open_.push_back(block);
    } else if (closes_block(form)) {
      module_.code[block.opener].closer = place;
      open_.pop_back();
    }
  }

  void append(Instruction instruction) {
    count(instruction);
    link(instruction);
    module_.code.push_back(instruction);
  }

  /// An instruction of our own, at the place of `origin`.
  static Instruction made(std::string_view name, const Instruction& origin) {
    Instruction instruction;
    instruction.opcode = find_opcode(name);
    instruction.offset = origin.offset;
    instruction.line = origin.line;
    instruction.comments = origin.comments;
    instruction.controls.id = origin.controls.id;
    return instruction;
  }

  void enter(const Body& body, const Instruction& call) {
    if (std::any_of(calls_.begin(), calls_.end(),
                    [&](const auto& active) { return active.first == &body; })) {
      source_.fail(call.offset, "recursion cannot be translated to OpenCL C");
    }
    if (calls_.size() > kMaxCallDepth) {
      source_.fail(call.offset, fmt::format("calls may nest {} deep", kMaxCallDepth));
    }
    calls_.emplace_back(&body, call.offset);
  }

  void inline_function(const Body& body, const Instruction& call) {
    std::span<const Instruction> code = body.code;
    Instruction end = made("end call", call);
    while (!code.empty() && code.back().form() == Form::return_jump) {
      count(code.back());
      end.comments = code.back().comments;
      code = code.first(code.size() - 1);
    }
    enter(body, call);
    append(made("begin call", call));
    expand_code(code, shared_);
    append(end);
    calls_.pop_back();
  }

  void expand_call(const Instruction& call, Scope& scope) {
    const bool conditional = call.opcode->source_count() != 0;
    if (conditional) {
      Instruction test =
          made(call.opcode->name.ends_with("nz") ? "if_logicalnz" : "if_logicalz", call);
      test.sources[0] = renamed(call.sources[0], scope);
      append(test);
    }
    inline_function(syntax_.functions.at(call.controls.id), call);
    if (conditional) append(made("endif", call));
  }

  void expand_macro(const Instruction& call, Scope& caller) {
    const Body& macro = syntax_.macros.at(call.controls.id);
    const MacroCall& operands = syntax_.macro_calls[call.controls.macro_call];
    count(call);
    enter(macro, call);
    Scope scope{++expansions_};
    const auto formal = [&](File file, std::uint32_t number) {
      Operand operand;
      operand.reg = {file, number};
      return renamed(operand, scope);
    };
    Instruction move = made("mov", call);
    for (std::uint32_t i = 0; i < macro.input_count; ++i) {
      move.destination = formal(File::macro_in, i);
      move.sources[0] = renamed(operands.inputs[i], caller);
      append(move);
    }
    expand_code(macro.code, scope);
    for (std::uint32_t i = 0; i < macro.output_count; ++i) {
      move.destination = renamed(operands.outputs[i], caller);
      move.sources[0] = formal(File::macro_out, i);
      append(move);
    }
    calls_.pop_back();
  }

  void expand_code(std::span<const Instruction> code, Scope& scope) {
    for (Instruction instruction : code) {
      if (instruction.form() == Form::call) {
        expand_call(instruction, scope);
      } else if (instruction.form() == Form::macro_call) {
        expand_macro(instruction, scope);
      } else {
        for_each_operand(instruction, [&](Operand& operand) { operand = renamed(operand, scope); });
        append(instruction);
      }
    }
  }

  const Source& source_;
  const Syntax& syntax_;
  Module& module_;
  Scope shared_;
  std::vector<OpenBlock> open_;
  std::vector<std::pair<const Body*, std::uint32_t>> calls_;  ///< Each with its call's offset.
  std::uint32_t expansions_ = 0;
  std::size_t size_ = 0;
};

}  // namespace

Module expand(const Source& source, Syntax syntax) {
  Module module;
  Expander(source, syntax, module).run();
  module.declarations = std::move(syntax.declarations);
  module.immediates = std::move(syntax.immediates);
  module.comments = source.comments();
  return module;
}

}  // namespace clferry::il
