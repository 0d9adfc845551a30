#include <fmt/format.h>

#include <set>

#include "emit/emitter.hpp"

// IL's control flow is structured, and normally becomes C's own.
//
// A barrier must be reached by every thread of a group. Where some could branch past one, the
// blocks around barriers are walked by all threads together, as a wavefront walks them. A thread
// that would have gone elsewhere is parked: `parked` names the place where it wakes, and until
// then it skips everything but barriers. Blocks with no barrier inside stay ordinary C.

namespace clferry::il {
namespace {

class FlowEmitter {
 public:
  explicit FlowEmitter(Emitter& emitter)
      : emitter_(emitter), out_(emitter.code), code_(emitter.module.code) {}

  void run() {
    for (place_ = 0; place_ < code_.size(); ++place_) {
      const Instruction& instruction = code_[place_];
      const Form form = instruction.form();
      if (instruction.barrier_before) barrier(instruction);
      const bool is_block_part = opens_block(form) || divides_block(form) || closes_block(form);
      if (is_block_part && in_lock_step(opens_block(form) ? place_ : instruction.opener)) {
        lock_step_block(instruction);
      } else if (!instruction.barrier_before || form != Form::fence) {
        begin_run();
        annotate(instruction);
        is_block_part ? ordinary_block(instruction) : statement(instruction);
      }
      out_.note({});
    }
  }

 private:
  /// Values of `parked`: to wake on reaching an instruction, or once past it.
  static std::uint32_t at(std::uint32_t place) { return 2 * place + 1; }
  static std::uint32_t past(std::uint32_t place) { return 2 * place + 2; }

  [[nodiscard]] bool in_lock_step(std::uint32_t opener) const {
    return emitter_.module.lock_step && code_[opener].holds_barrier;
  }

  void annotate(const Instruction& instruction) {
    if (instruction.line != 0 && !closes_block(instruction.form())) {
      out_.note(fmt::format("{}: {}", instruction.line, instruction.opcode->name));
    }
  }

  /// The condition of a branch or a jump, or nothing if it has none.
  std::string condition(const Instruction& instruction) {
    return Sources(emitter_, instruction).expand(instruction.opcode->code, 0);
  }

  // A run is what threads that are awake do between two places where all of them meet.

  void begin_run() {
    if (!emitter_.module.lock_step || in_run_) return;
    out_.open("if (parked == 0u)");
    in_run_ = true;
  }

  void end_run() {
    if (!std::exchange(in_run_, false)) return;
    out_.close();
    if (std::exchange(run_is_left_, false)) out_.divide(fmt::format("end_of_run_{}:;", runs_++));
  }

  void barrier(const Instruction& instruction) {
    end_run();
    if (!instruction.barrier_is_global) return out_.line("barrier(CLK_LOCAL_MEM_FENCE);");
    if (instruction.form() == Form::fence) annotate(instruction);
    if (instruction.controls.fences_memory) out_.line("mem_fence(CLK_GLOBAL_MEM_FENCE);");
    out_.line("barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);");
  }

  void wake(std::uint32_t value) {
    if (awaited_.erase(value) != 0)
      out_.line(fmt::format("if (parked == {}u) parked = 0u;", value));
  }

  std::string park(std::uint32_t value) {
    awaited_.insert(value);
    return fmt::format("parked = {}u;", value);
  }

  /// The `else`, or the labels, of the block that opens here.
  [[nodiscard]] std::vector<std::uint32_t> dividers() const {
    std::vector<std::uint32_t> places;
    for (std::uint32_t place = place_ + 1; place < code_[place_].closer; ++place) {
      if (divides_block(code_[place].form())) places.push_back(place);
      if (opens_block(code_[place].form())) place = code_[place].closer;
    }
    return places;
  }

  void park_for_cases(const Instruction& instruction) {
    std::uint32_t otherwise = past(instruction.closer);
    out_.open("switch (" + condition(instruction) + ")");
    for (const std::uint32_t label : dividers()) {
      if (code_[label].form() == Form::default_label) {
        otherwise = at(label);
      } else {
        out_.line(fmt::format("case {}u: {} break;", code_[label].controls.id, park(at(label))));
      }
    }
    out_.line("default: " + park(otherwise));
    out_.close();
  }

  /// The loop goes on while any thread votes for it.
  void end_lock_step_loop() {
    wake(at(place_));
    emitter_.votes = true;
    out_.line("++ballot;");
    out_.line("if (parked == 0u) last_vote = ballot;");
    out_.line("barrier(CLK_LOCAL_MEM_FENCE);");
    const std::string all_left = out_.declare("const bool", "last_vote != ballot");
    out_.line("barrier(CLK_LOCAL_MEM_FENCE);");
    out_.line("if (" + all_left + ") break;");
    out_.close();
  }

  void lock_step_block(const Instruction& instruction) {
    const Form form = instruction.form();
    if (form == Form::begin_call) return;
    if (form == Form::if_block || form == Form::switch_block || form == Form::else_block) {
      begin_run();
      annotate(instruction);
    }
    if (form == Form::if_block) {
      const std::vector<std::uint32_t> alternative = dividers();
      const std::string skip =
          park(alternative.empty() ? past(instruction.closer) : at(alternative[0]));
      out_.line(fmt::format("if (!({})) {}", condition(instruction), skip));
    }
    if (form == Form::switch_block) park_for_cases(instruction);
    if (form == Form::else_block) out_.line(park(past(code_[instruction.opener].closer)));
    end_run();
    if (form == Form::loop) out_.open("for (;;)");
    if (form == Form::end_loop) end_lock_step_loop();
    wake(closes_block(form) ? past(place_) : at(place_));
  }

  void ordinary_block(const Instruction& instruction) {
    switch (instruction.form()) {
      case Form::if_block:
        return out_.open("if (" + condition(instruction) + ")");
      case Form::else_block:
        return out_.divide("} else {");
      case Form::loop:
        return out_.open("for (;;)");
      case Form::switch_block:
        return out_.open("switch (" + condition(instruction) + ")");
      case Form::case_label:
        return out_.divide(fmt::format("case {}u:;", instruction.controls.id));
      case Form::default_label:
        return out_.divide("default:;");
      case Form::begin_call:
        out_.note({});
        if (place_ != 0) {
          out_.line(fmt::format("// {}: call {}", instruction.line, instruction.controls.id));
        }
        return;
      case Form::end_call:
        if (awaited_.erase(past(place_)) != 0) out_.divide(fmt::format("return_{}:;", place_));
        return;
      default:
        return out_.close();
    }
  }

  std::string jump(const Instruction& instruction) {
    const Form form = instruction.form();
    if (form == Form::discard) return "return;";
    const std::uint32_t end = code_[instruction.opener].closer;
    if (in_lock_step(instruction.opener)) {
      run_is_left_ = true;
      return fmt::format("{{ {} goto end_of_run_{}; }}",
                         park(form == Form::continue_jump ? at(end) : past(end)), runs_);
    }
    if (form == Form::break_jump) return "break;";
    if (form == Form::continue_jump) return "continue;";
    awaited_.insert(past(end));
    return fmt::format("goto return_{};", end);
  }

  void statement(const Instruction& instruction) {
    const Form form = instruction.form();
    if (is_jump(form) || form == Form::discard) {
      const std::string test = condition(instruction);
      out_.line(test.empty() ? jump(instruction) : "if (" + test + ") " + jump(instruction));
    } else if (form == Form::fence) {
      if (instruction.controls.fences_memory) out_.line("mem_fence(CLK_GLOBAL_MEM_FENCE);");
    } else if (form >= Form::sample) {
      emit_resource_access(emitter_, instruction);
    } else if (form != Form::nop) {
      emit_arithmetic(emitter_, instruction);
    }
  }

  Emitter& emitter_;
  Code& out_;
  const std::vector<Instruction>& code_;
  std::uint32_t place_ = 0;
  std::set<std::uint32_t> awaited_;  ///< Places ahead to which some jump leads.
  std::uint32_t runs_ = 0;
  bool in_run_ = false;
  bool run_is_left_ = false;
};

}  // namespace

void emit_code(Emitter& emitter) { FlowEmitter(emitter).run(); }

}  // namespace clferry::il
