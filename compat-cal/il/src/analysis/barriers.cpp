#include <algorithm>
#include <bit>
#include <span>

#include "analysis/analysis.hpp"

// On AMD's hardware a wavefront finishes one LDS instruction before it starts the next, and real
// kernels count on that with no fence. OpenCL promises nothing of the kind, so a barrier goes
// between any two accesses whose order could matter.

namespace clferry::il {
namespace {

/// A set of kinds of LDS access. Accesses of one kind may run in any order, except for `kStore`.
using Accesses = std::uint32_t;
constexpr Accesses kLoad = 1;
constexpr Accesses kStore = 2;
constexpr Accesses kOwnerWrite = 4;  ///< To a place that no other thread writes.
constexpr Accesses kFirstAtomic = 8;

bool conflict(Accesses earlier, Accesses later) {
  return earlier != 0 && later != 0 &&
         (((earlier | later) & kStore) != 0 || !std::has_single_bit(earlier | later));
}

class BarrierPlacer {
 public:
  explicit BarrierPlacer(std::span<Instruction> code) : code_(code), blocks_(code.size()) {}

  void run() {
    summarise();
    // What is pending at the head of a loop only grows, so this ends after a few passes.
    for (bool changed = true; changed;) changed = pass();
  }

 private:
  struct Block {
    Accesses accesses = 0;  ///< Of the instruction, or of everything in the block that it opens.
    bool has_fence = false;
    Accesses at_entry = 0;
    Accesses at_exit = 0;
    Accesses repeated = 0;  ///< Pending when a loop starts another pass.
  };

  Accesses accesses_of(const Opcode& opcode) {
    if (opcode.form == Form::owner_read) return kLoad;
    if (opcode.form == Form::owner_write || opcode.form == Form::post_address) return kOwnerWrite;
    if (opcode.space != Space::lds) return 0;
    if (is_load(opcode.form)) return kLoad;
    // An atomic whose result is used shows its order, like a store.
    if (opcode.form != Form::atomic || opcode.result() != Type::none) return kStore;
    auto found = std::find(atomics_.begin(), atomics_.end(), &opcode);
    if (found == atomics_.end()) found = atomics_.insert(found, &opcode);
    return kFirstAtomic << (found - atomics_.begin());
  }

  void summarise() {
    std::vector<std::size_t> open;
    for (std::size_t place = 0; place < code_.size(); ++place) {
      Instruction& instruction = code_[place];
      if (opens_block(instruction.form())) {
        open.push_back(place);
        continue;
      }
      instruction.barrier_before = instruction.barrier_is_global =
          instruction.controls.fences_threads || instruction.controls.fences_memory;
      blocks_[place] = {accesses_of(*instruction.opcode), instruction.barrier_before};
      std::size_t finished = place;
      if (closes_block(instruction.form())) {
        finished = open.back();
        open.pop_back();
      }
      if (open.empty()) break;
      blocks_[open.back()].accesses |= blocks_[finished].accesses;
      blocks_[open.back()].has_fence |= blocks_[finished].has_fence;
    }
  }

  /// A block that needs no barrier inside counts as one access, so that its barrier stands before
  /// it: once for a whole loop, and outside a divergent branch.
  [[nodiscard]] bool is_one_access(std::size_t place) const {
    const Block& block = blocks_[place];
    return !opens_block(code_[place].form()) ||
           (!block.has_fence && !conflict(block.accesses, block.accesses));
  }

  /// Hardware runs both sides of a divergent branch, one after the other, so accesses stay pending
  /// down the text as well as along every jump.
  bool pass() {
    bool changed = false;
    const auto repeat = [&](Block& loop, Accesses pending) {
      changed |= (pending & ~loop.repeated) != 0;
      loop.repeated |= pending;
    };
    Accesses pending = 0;
    std::size_t one_access_until = 0;
    for (std::size_t place = 0; place < code_.size(); ++place) {
      Instruction& instruction = code_[place];
      const Form form = instruction.form();
      if (place >= one_access_until && is_one_access(place)) {
        instruction.barrier_before |= conflict(pending, blocks_[place].accesses);
        if (instruction.barrier_before) pending = 0;
        pending |= blocks_[place].accesses;
        if (opens_block(form)) one_access_until = instruction.closer;
      }
      Block& block = blocks_[instruction.opener];
      if (opens_block(form)) {
        blocks_[place].at_entry = pending;
        blocks_[place].at_exit = 0;
        pending |= blocks_[place].repeated;
      } else if (divides_block(form)) {
        block.at_exit |= pending;
        pending |= block.at_entry;
      } else if (form == Form::continue_jump) {
        repeat(block, pending);
      } else if (is_jump(form)) {
        block.at_exit |= pending;
      } else if (closes_block(form)) {
        if (form == Form::end_loop) repeat(block, pending);
        if (form == Form::end_if || form == Form::end_switch) pending |= block.at_entry;
        pending |= block.at_exit;
      }
    }
    return changed;
  }

  std::span<Instruction> code_;
  std::vector<Block> blocks_;
  std::vector<const Opcode*> atomics_;
};

void mark_blocks_with_barriers(std::span<Instruction> code) {
  std::vector<Instruction*> open;
  for (Instruction& instruction : code) {
    if (instruction.barrier_before && !open.empty()) open.back()->holds_barrier = true;
    if (opens_block(instruction.form())) open.push_back(&instruction);
    if (!closes_block(instruction.form())) continue;
    const bool holds_barrier = open.back()->holds_barrier;
    open.pop_back();
    if (holds_barrier && !open.empty()) open.back()->holds_barrier = true;
  }
}

/// Whether every thread meets the same barriers on one path: each stands outside all branches, in
/// loops that have one exit and that all threads leave together. OpenCL also allows a barrier in a
/// branch that all threads take alike, but PoCL copies the rest of the kernel for each such branch,
/// which takes exponential time.
bool has_plain_barriers(std::span<const Instruction> code) {
  const auto last_barrier = std::find_if(code.rbegin(), code.rend(),
                                         [](const Instruction& any) { return any.barrier_before; })
                                .base() -
                            1;
  std::vector<bool> has_exit(code.size());
  std::size_t open_loops = 0;  // Those that hold a barrier.
  for (auto instruction = code.begin(); instruction != code.end(); ++instruction) {
    const Form form = instruction->form();
    const bool target_holds_barrier = code[instruction->opener].holds_barrier;
    if (instruction->holds_barrier && form != Form::begin_call) {
      if (form != Form::loop || instruction->divergent_loop) return false;
      ++open_loops;
    } else if (form == Form::end_loop && target_holds_barrier) {
      --open_loops;
    } else if (is_jump(form) && target_holds_barrier) {
      const bool only_exit = form == Form::break_jump && !has_exit[instruction->opener];
      const bool past_all_barriers = open_loops == 0 && instruction >= last_barrier;
      if (!only_exit && !past_all_barriers) return false;
      has_exit[instruction->opener] = true;
    }
  }
  return true;
}

/// PoCL mixes up the threads' values in a loop with barriers whose last statement is neither its
/// exit nor a barrier.
void end_loops_with_barriers(std::span<Instruction> code) {
  for (std::size_t place = 1; place < code.size(); ++place) {
    if (code[place].form() != Form::end_loop || !code[code[place].opener].holds_barrier) continue;
    const Instruction& last = code[place - 1];
    code[place].barrier_before =
        last.form() != Form::break_jump && !(last.form() == Form::fence && last.barrier_before);
  }
}

}  // namespace

void place_barriers(Module& module) {
  if (module.declarations.kind != ShaderKind::compute) return;
  BarrierPlacer(module.code).run();
  guard_overwrites(module);
  mark_blocks_with_barriers(module.code);
  if (!module.code.front().holds_barrier) return;
  mark_divergent_loops(module);
  module.lock_step = !has_plain_barriers(module.code);
  if (!module.lock_step) end_loops_with_barriers(module.code);
}

}  // namespace clferry::il
