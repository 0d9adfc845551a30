#include <fmt/format.h>

#include <set>
#include <utility>

#include "passes/passes.hpp"

// A barrier must be reached by every thread of a group. Where some could branch past one, the
// blocks around barriers are walked by all threads together, as a wavefront walks them. A thread
// that would have gone elsewhere waits: `resume_at` names the place where it becomes active again,
// and until then it skips everything but barriers. Blocks with no barrier inside stay as they are.
//
// The result is for printing only: its jumps no longer say where a thread's values flow.

namespace clferry::il::ir {
namespace {

class LockStep {
 public:
  LockStep(std::vector<Statement> body, const std::optional<std::string>& borrowed_word)
      : in_(std::move(body)), borrowed_word_(borrowed_word) {
    std::vector<std::uint32_t> open;
    for (std::size_t place = 0; place < in_.size(); ++place) {
      const Statement& statement = in_[place];
      if (opens_block(statement.form)) open.push_back(statement.block);
      if (divides_block(statement.form)) blocks_[statement.block].dividers.push_back(place);
      if (statement.kind == Kind::barrier) {
        for (const std::uint32_t block : open) blocks_[block].holds_barrier = true;
      }
      if (!closes_block(statement.form)) continue;
      blocks_[statement.block].closer = place;
      open.pop_back();
    }
    next_block_ = blocks_.empty() ? 1 : blocks_.rbegin()->first + 1;
  }

  std::vector<Statement> run() && {
    for (std::size_t place = 0; place < in_.size(); ++place) {
      const Statement& statement = in_[place];
      if (statement.kind == Kind::flow && blocks_[statement.block].holds_barrier) {
        is_jump(statement.form) ? jump(statement) : block_part(statement, place);
        continue;
      }
      if (statement.kind == Kind::barrier) end_guard();
      if (statement.kind != Kind::barrier && statement.kind != Kind::clear) begin_guard();
      out_.push_back(statement);
    }
    end_guard();
    if (votes_ && !borrowed_word_) {
      out_.insert(out_.begin(), {effect("last_vote = 0u"), barrier()});
    }
    return std::move(out_);
  }

 private:
  struct Block {
    bool holds_barrier = false;
    std::vector<std::size_t> dividers{};
    std::size_t closer = 0;
  };

  /// Values of `resume_at`: on reaching a statement, or once past it.
  static std::size_t at(std::size_t place) { return 2 * place + 1; }
  static std::size_t past(std::size_t place) { return 2 * place + 2; }

  static Statement effect(std::string code) {
    return {.kind = Kind::effect, .code = std::move(code)};
  }
  static Statement barrier() {
    return {.kind = Kind::barrier, .code = "barrier(CLK_LOCAL_MEM_FENCE)"};
  }

  /// Opens the code that only active threads run, unless it is open.
  void begin_guard() {
    if (guard_ != 0) return;
    guard_ = next_block_;
    next_block_ += 2;
    out_.push_back(flow(Form::if_block, guard_ + 1, "resume_at == 0u"));
    out_.push_back(flow(Form::begin_call, guard_));
  }

  void end_guard() {
    if (guard_ == 0) return;
    if (out_.back().form == Form::return_jump && out_.back().block == guard_) out_.pop_back();
    out_.push_back(flow(Form::end_call, guard_));
    out_.push_back(flow(Form::end_if, std::exchange(guard_, 0) + 1));
  }

  std::string wait_for(std::size_t value) {
    awaited_.insert(value);
    return fmt::format("resume_at = {}u", value);
  }

  void resume(std::size_t value) {
    if (!awaited_.contains(value)) return;
    out_.push_back(effect(fmt::format("if (resume_at == {}u) resume_at = 0u", value)));
  }

  /// Adds a statement for active threads that has the inputs of `original`.
  Statement& add_like(Statement original, std::string code) {
    begin_guard();
    original.code = std::move(code);
    original.kind = Kind::effect;
    original.form = Form::nop;
    return out_.emplace_back(std::move(original));
  }

  void jump(const Statement& statement) {
    const std::size_t end = blocks_[statement.block].closer;
    const std::string wait = wait_for(statement.form == Form::continue_jump ? at(end) : past(end));
    add_like(statement, statement.code.empty() ? wait : "if (" + statement.code + ") " + wait);
    out_.push_back(flow(Form::return_jump, guard_, "resume_at != 0u"));
  }

  void wait_for_case(const Statement& head, const Block& block) {
    std::size_t otherwise = past(block.closer);
    std::string cases;
    for (const std::size_t label : block.dividers) {
      if (in_[label].form == Form::default_label) {
        otherwise = at(label);
      } else {
        cases += fmt::format("case {}: {}; break; ", in_[label].code, wait_for(at(label)));
      }
    }
    add_like(head, fmt::format("switch ({}) {{ {}default: {}; }}", head.code, cases,
                               wait_for(otherwise)));
  }

  /// A loop goes on while any thread is still active at its end. Each such thread says so in a word
  /// of local memory. A borrowed word gets its value back afterwards.
  void vote(std::uint32_t loop) {
    votes_ = true;
    const std::string word = borrowed_word_.value_or("last_vote");
    if (borrowed_word_) {
      out_.insert(out_.end(), {barrier(), effect("ballot = ~" + word), barrier()});
    } else {
      out_.push_back(effect("++ballot"));
    }
    out_.insert(out_.end(), {effect("if (resume_at == 0u) " + word + " = ballot"), barrier(),
                             effect("const bool all_left = " + word + " != ballot"), barrier()});
    if (borrowed_word_) out_.insert(out_.end(), {effect(word + " = ~ballot"), barrier()});
    out_.push_back(flow(Form::break_jump, loop, "all_left"));
  }

  void block_part(const Statement& statement, std::size_t place) {
    const Form form = statement.form;
    const Block& block = blocks_[statement.block];
    if (form == Form::begin_call) return;
    if (form == Form::if_block) {
      const std::size_t skip = block.dividers.empty() ? past(block.closer) : at(block.dividers[0]);
      add_like(statement, fmt::format("if (!({})) {}", statement.code, wait_for(skip)));
    }
    if (form == Form::switch_block) wait_for_case(statement, block);
    if (form == Form::else_block) add_like(statement, wait_for(past(block.closer)));
    end_guard();
    resume(at(place));
    if (form == Form::end_loop) vote(statement.block);
    if (form == Form::loop || form == Form::end_loop) out_.push_back(statement);
    resume(past(place));
  }

  std::vector<Statement> in_;
  std::vector<Statement> out_;
  const std::optional<std::string>& borrowed_word_;
  std::map<std::uint32_t, Block> blocks_;
  std::set<std::size_t> awaited_;
  std::uint32_t next_block_ = 0;
  std::uint32_t guard_ = 0;  ///< The block that active threads jump out of, or 0 if none is open.
  bool votes_ = false;
};

}  // namespace

void run_in_lock_step(Unit& unit, const std::optional<std::string>& borrowed_word) {
  std::vector<Statement>& body = unit.functions.back().body;
  body = LockStep(std::move(body), borrowed_word).run();
  unit.names.push_back(
      {"resume_at", "uint", "uint resume_at = 0u;  // 0 while a thread is active."});
  unit.names.push_back({"last_vote", "uint", "volatile local uint last_vote;"});
  unit.names.push_back({"ballot", "uint", "uint ballot = 0u;"});
}

}  // namespace clferry::il::ir
