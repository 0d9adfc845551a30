#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "lower/lower.hpp"

// IL's control flow is structured, and becomes C's own. An IL function becomes a function, unless
// it holds a barrier or a discard, which only the kernel itself can carry out.
//
// Functions share all registers. So each function first gets a parameter for every register that it
// mentions, and a result for every one that it writes. `remove_dead_lanes` leaves the true ones.

namespace clferry::il {
namespace {

using ir::Kind;
using ir::Role;
using ir::VariableId;

/// The lanes that some statements read and write, of the variables with one role.
struct Mentioned {
  std::map<VariableId, LaneMask> read;
  std::map<VariableId, LaneMask> written;
};

class FlowLowering {
 public:
  FlowLowering(const Module& module, const Variant& variant, const Barriers& barriers,
               bool with_comments)
      : builder_(module, variant),
        code_(module.code),
        barriers_(barriers),
        has_return_(code_.size()),
        comment_is_placed_(module.comments.size(), !with_comments) {
    for (const Instruction& instruction : code_) {
      if (instruction.form() == Form::return_jump) has_return_[instruction.opener] = true;
    }
  }

  ir::Unit run() && {
    define_names(builder_);
    lower_body(0);
    store_outputs();
    clear_registers(Role::shared);
    clear_registers(Role::local);
    builder_.unit.functions.push_back({.body = std::move(builder_.body)});
    return std::move(builder_.unit);
  }

 private:
  /// A register, and the port through which it enters or leaves a function.
  struct Passed {
    VariableId reg;
    VariableId port;
    LaneMask lanes;
  };

  struct Callee {
    std::uint32_t index = 0;  ///< In `Unit::functions`.
    std::vector<Passed> parameters{};
    std::vector<Passed> results{};
  };

  Mentioned mentioned(Role role) {
    Mentioned found;
    const auto has_role = [&](VariableId id) { return builder_.unit.variables[id].role == role; };
    for (const ir::Statement& statement : builder_.body) {
      ir::for_each_read(statement, [&](const Word& word) {
        if (has_role(word.variable)) found.read[word.variable] |= 1U << word.value;
      });
      if (statement.result != ir::kNoVariable && has_role(statement.result)) {
        found.written[statement.result] |= statement.lanes;
      }
    }
    return found;
  }

  void prepend(const std::vector<ir::Statement>& statements) {
    builder_.body.insert(builder_.body.begin(), statements.begin(), statements.end());
  }

  /// Each lane is cleared by a statement of its own, so that clearing ties no lanes together.
  void clear_registers(Role role) {
    std::vector<ir::Statement> clearing;
    for (const auto& read : mentioned(role).read) {
      ir::for_each_lane(read.second, [&](std::uint32_t lane) {
        clearing.emplace_back(ir::move(read.first, 1U << lane, {})).kind = Kind::clear;
      });
    }
    prepend(clearing);
  }

  Passed add_port(VariableId reg, LaneMask lanes) {
    return {reg, builder_.unit.add({builder_.unit.variables[reg].name, Role::port}), lanes};
  }

  Callee lower_function(std::uint32_t opener) {
    std::vector<ir::Statement> caller = std::exchange(builder_.body, {});
    ++function_depth_;
    lower_body(opener);
    --function_depth_;
    clear_registers(Role::local);

    Callee callee{static_cast<std::uint32_t>(builder_.unit.functions.size())};
    ir::Function function{code_[opener].controls.id};
    auto [read, written] = mentioned(Role::shared);
    for (const auto& [reg, lanes] : written) {
      read[reg] |= lanes;
      function.results.push_back(callee.results.emplace_back(add_port(reg, lanes)).port);
      builder_.add(ir::move(function.results.back(), lanes, ir::lanes_of(reg)));
    }
    std::vector<ir::Statement> entry;
    for (const auto& [reg, lanes] : read) {
      function.parameters.push_back(callee.parameters.emplace_back(add_port(reg, lanes)).port);
      entry.push_back(ir::move(reg, lanes, ir::lanes_of(function.parameters.back())));
    }
    prepend(entry);
    function.body = std::exchange(builder_.body, std::move(caller));
    builder_.unit.functions.push_back(std::move(function));
    return callee;
  }

  bool stays_a_function(std::uint32_t opener) {
    if (barriers_.marks[opener].inside) return false;
    return callees_.contains(code_[opener].controls.id) ||
           std::none_of(&code_[opener], &code_[code_[opener].closer],
                        [](const Instruction& any) { return any.form() == Form::discard; });
  }

  void call(std::uint32_t opener) {
    const std::uint32_t label = code_[opener].controls.id;
    if (!callees_.contains(label)) callees_.emplace(label, lower_function(opener));
    const Callee& callee = callees_.at(label);
    builder_.begin_instruction(opener);
    for (const auto& [reg, port, lanes] : callee.parameters) {
      builder_.add(ir::move(port, lanes, ir::lanes_of(reg)));
    }
    builder_.add({.kind = Kind::call, .block = callee.index});
    std::vector<ir::Statement> moves;
    for (const auto& [reg, port, lanes] : callee.results) {
      const VariableId received =
          builder_.unit.add({builder_.unit.variables[reg].name, Role::local});
      builder_.add(ir::move(received, lanes, ir::lanes_of(port))).kind = Kind::receive;
      moves.push_back(ir::move(reg, lanes, ir::lanes_of(received)));
    }
    for (ir::Statement& move : moves) builder_.add(std::move(move));
  }

  /// Each comment is placed once, however often its macro is expanded.
  void place_comments(const Instruction& instruction, bool trailing) {
    for (auto i = instruction.comments.first; i < instruction.comments.end; ++i) {
      const Comment& comment = builder_.module.comments[i];
      if (comment_is_placed_[i] || (comment.line == instruction.line) != trailing) continue;
      comment_is_placed_[i] = true;
      builder_.add({.kind = Kind::comment, .code = comment.text, .trailing = trailing});
    }
  }

  void place_barrier(std::uint32_t place) {
    const BarrierMark& mark = barriers_.marks[place];
    if (code_[place].controls.fences_memory) {
      constexpr const char* kFence = "mem_fence(CLK_GLOBAL_MEM_FENCE)";
      mark.before ? builder_.barrier(kFence) : builder_.effect(kFence);
    }
    if (!mark.before) return;
    if (!mark.is_global) return builder_.barrier();
    builder_.barrier("barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)");
  }

  void lower_flow(std::uint32_t place) {
    const Instruction& instruction = code_[place];
    const Form form = instruction.form();
    const std::uint32_t block = opens_block(form) ? place : instruction.opener;
    if ((form == Form::begin_call || form == Form::end_call) && !has_return_[block]) return;
    auto [code, inputs] = fill_holes(builder_, instruction, instruction.opcode->code);
    if (form == Form::discard)
      return builder_.effect("if (" + code + ") return", std::move(inputs));
    if (form == Form::case_label) code = fmt::format("{}u", instruction.controls.id);
    ir::Statement& statement = builder_.add(ir::flow(form, block, std::move(code)));
    statement.inputs = std::move(inputs);
    // A function serves all its calls, and any of them may be divergent.
    statement.divergent = form == Form::loop && barriers_.any() &&
                          (function_depth_ != 0 || barriers_.divergent_loops[place]);
  }

  void lower_instruction(std::uint32_t place) {
    const Instruction& instruction = code_[place];
    const Form form = instruction.form();
    if (form < Form::if_block) return lower_arithmetic(builder_, instruction);
    if (form <= Form::discard) return lower_flow(place);
    if (form >= Form::sample) lower_resource_access(builder_, instruction);
  }

  /// Lowers main or one expansion of a function, from its "begin call" to its "end call".
  void lower_body(std::uint32_t opener) {
    for (std::uint32_t place = opener; place <= code_[opener].closer; ++place) {
      const Instruction& instruction = code_[place];
      const bool belongs_to_caller = place == opener && opener != 0;
      builder_.begin_instruction(place);
      if (!belongs_to_caller) {
        place_comments(instruction, false);
        place_barrier(place);
      }
      if (place != opener && instruction.form() == Form::begin_call && stays_a_function(place)) {
        call(place);
        place = instruction.closer;
      } else {
        lower_instruction(place);
      }
      if (!belongs_to_caller) place_comments(instruction, true);
    }
  }

  void store_outputs() {
    const Module& module = builder_.module;
    for (std::size_t place = 0; place < module.uses.size(); ++place) {
      const Binding& output = module.interface.bindings[place];
      const BindingUse& use = module.uses[place];
      if (output.kind != BindingKind::output || !output.written) continue;
      const Word lanes = use.certain_lanes == use.written_lanes
                             ? ir::constant(use.written_lanes)
                             : Word{builder_.written_lanes_of(output.index), 0};
      builder_.effect(
          fmt::format("if (pixel.x < {0}_shape.x && pixel.y < {0}_shape.y) "
                      "{1}({0}, pixel.y * {0}_shape.z + pixel.x, $0, $1)",
                      output.name,
                      element_writer(builder_, builder_.variant.bindings[place].format)),
          {{Type::bits, builder_.read({File::output, output.index}), 4},
           ir::scalar(Type::u32, lanes)});
    }
  }

  Builder builder_;
  const std::vector<Instruction>& code_;
  const Barriers& barriers_;
  std::vector<bool> has_return_;  ///< Parallel to the code: a call that some jump returns from.
  std::vector<bool> comment_is_placed_;
  std::map<std::uint32_t, Callee> callees_;  ///< By label.
  std::uint32_t function_depth_ = 0;
};

}  // namespace

ir::Unit lower(const Module& module, const Variant& variant, const Barriers& barriers,
               bool with_comments) {
  return FlowLowering(module, variant, barriers, with_comments).run();
}

}  // namespace clferry::il
