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

/// Whether an LDS instruction has the same outcome in any order with others of its kind. An atomic
/// that returns the old value shows its order, and so do `rsub`, `inc`, `dec`, `cmp` and `mskor`.
bool commutes(const Opcode& opcode) {
  constexpr std::array<std::string_view, 9> kCommuting{"lds_add", "lds_sub",  "lds_min",
                                                       "lds_max", "lds_umin", "lds_umax",
                                                       "lds_and", "lds_or",   "lds_xor"};
  return std::find(kCommuting.begin(), kCommuting.end(), opcode.name) != kCommuting.end();
}

class BarrierPlacer {
 public:
  BarrierPlacer(std::span<const Instruction> code, std::span<BarrierMark> marks)
      : code_(code), marks_(marks), blocks_(code.size()) {}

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
    if (!commutes(opcode)) return kStore;
    auto found = std::find(atomics_.begin(), atomics_.end(), &opcode);
    if (found == atomics_.end()) found = atomics_.insert(found, &opcode);
    return kFirstAtomic << (found - atomics_.begin());
  }

  void summarise() {
    std::vector<std::size_t> open;
    for (std::size_t place = 0; place < code_.size(); ++place) {
      const Instruction& instruction = code_[place];
      if (opens_block(instruction.form())) {
        open.push_back(place);
        continue;
      }
      marks_[place].before = marks_[place].is_global =
          instruction.controls.fences_threads || instruction.controls.fences_memory;
      blocks_[place] = {accesses_of(*instruction.opcode), marks_[place].before};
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
      const Instruction& instruction = code_[place];
      const Form form = instruction.form();
      if (place >= one_access_until && is_one_access(place)) {
        marks_[place].before |= conflict(pending, blocks_[place].accesses);
        if (marks_[place].before) pending = 0;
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

  std::span<const Instruction> code_;
  std::span<BarrierMark> marks_;
  std::vector<Block> blocks_;
  std::vector<const Opcode*> atomics_;
};

void mark_blocks_with_barriers(std::span<const Instruction> code, std::span<BarrierMark> marks) {
  std::vector<BarrierMark*> open;
  for (std::size_t place = 0; place < code.size(); ++place) {
    if (marks[place].before && !open.empty()) open.back()->inside = true;
    if (opens_block(code[place].form())) open.push_back(&marks[place]);
    if (!closes_block(code[place].form())) continue;
    const bool inside = open.back()->inside;
    open.pop_back();
    if (inside && !open.empty()) open.back()->inside = true;
  }
}

/// Whether every thread meets the same barriers on one path: each stands outside all branches, in
/// loops that have one exit and that all threads leave together. OpenCL also allows a barrier in a
/// branch that all threads take alike, but PoCL copies the rest of the kernel for each such branch,
/// which takes exponential time.
bool has_plain_barriers(std::span<const Instruction> code, const Barriers& barriers) {
  std::size_t last_barrier = code.size() - 1;
  while (!barriers.marks[last_barrier].before) --last_barrier;
  std::vector<bool> has_exit(code.size());
  std::size_t open_loops = 0;  // Those that hold a barrier.
  for (std::size_t place = 0; place < code.size(); ++place) {
    const Form form = code[place].form();
    const std::uint32_t target = code[place].opener;
    if (barriers.marks[place].inside && form != Form::begin_call) {
      if (form != Form::loop || barriers.divergent_loops[place]) return false;
      ++open_loops;
    } else if (form == Form::end_loop && barriers.marks[target].inside) {
      --open_loops;
    } else if (is_jump(form) && barriers.marks[target].inside) {
      const bool only_exit = form == Form::break_jump && !has_exit[target];
      const bool past_all_barriers = open_loops == 0 && place >= last_barrier;
      if (!only_exit && !past_all_barriers) return false;
      has_exit[target] = true;
    }
  }
  return true;
}

/// PoCL mixes up the threads' values in a loop with barriers whose last statement is neither its
/// exit nor a barrier.
void end_loops_with_barriers(std::span<const Instruction> code, std::span<BarrierMark> marks) {
  for (std::size_t place = 1; place < code.size(); ++place) {
    if (code[place].form() != Form::end_loop || !marks[code[place].opener].inside) continue;
    const Form last = code[place - 1].form();
    marks[place].before =
        last != Form::break_jump && !(last == Form::fence && marks[place - 1].before);
  }
}

}  // namespace

Barriers place_barriers(const Module& module, bool aliased) {
  Barriers barriers{std::vector<BarrierMark>(module.code.size()), {}};
  if (module.declarations.kind != ShaderKind::compute) return barriers;
  BarrierPlacer(module.code, barriers.marks).run();
  guard_overwrites(module, aliased, barriers.marks);
  mark_blocks_with_barriers(module.code, barriers.marks);
  if (!barriers.any()) return barriers;
  barriers.divergent_loops = find_divergent_loops(module);
  barriers.lock_step = !has_plain_barriers(module.code, barriers);
  if (!barriers.lock_step) end_loops_with_barriers(module.code, barriers.marks);
  return barriers;
}

}  // namespace clferry::il
