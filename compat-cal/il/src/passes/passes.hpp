#pragma once

#include <optional>
#include <string>

#include "ir/ir.hpp"

// The middle end. Each pass keeps what the kernel does, and `translate` runs them in order.

namespace clferry::il::ir {

/// Removes the lanes that nothing reads from each assignment, and then the assignments that have
/// no lane left.
void remove_dead_lanes(Unit& unit);

/// Gives each separate use of a register a variable of its own, with only the lanes that it needs.
/// Assignments stay together only if some read can see both.
void split_variables(Unit& unit);

/// Makes each read of a copy read the original, or the constant, while that still holds the value.
/// Applies `fold_constants` on the way, since each gives the other more to do.
void propagate_copies(Unit& unit);

/// Turns a statement into a move if its inputs are constants and the result is the same on every
/// device. Floating-point arithmetic is left to the driver.
void fold_constants(Statement& statement);

/// The `Statement::fold` for an opcode, or null.
[[nodiscard]] Folder folder_for(std::string_view opcode);

/// Moves a comparison into the branch that follows it, if nothing else reads its mask.
void merge_conditions(Unit& unit);

/// Chooses the type of each variable from what is assigned to it and how it is read. Where one
/// holds both floats and bits that must pass unchanged, it is an integer, and those bits are made
/// opaque.
void infer_types(Unit& unit);

/// Makes the values that a divergent loop carries opaque before it starts. A kernel with a barrier
/// needs this on PoCL.
void guard_divergent_loops(Unit& unit);

/// Puts a statement that cannot be removed before each loop. A kernel with a barrier needs this on
/// PoCL 6, if its groups have one or two threads.
void separate_loops_from_barriers(Unit& unit);

/// Negates floats by multiplying them, and makes the constants opaque that negate. A kernel with a
/// barrier needs this on Intel's CPU runtime.
void hide_negations(Unit& unit);

/// Rewrites the blocks that hold barriers so that all threads of a group walk through them
/// together. `borrowed_word` is a word of LDS in which to count votes, if there is no room for one
/// more.
void run_in_lock_step(Unit& unit, const std::optional<std::string>& borrowed_word);

/// Where the variables of one function are declared.
struct Scoping {
  enum class Use : std::uint8_t {
    assigns,   ///< The statement's result is declared earlier, or it has none.
    declares,  ///< It is the first to mention its result, and assigns all of it.
    inlined,   ///< Its expression is written inside the one statement that reads it.
  };

  std::vector<Use> uses;  ///< Parallel to the body.
  /// Each other variable, by the place of the statement before which it is declared as 0.
  std::multimap<std::size_t, VariableId> cleared;
};

/// Declares each variable in the innermost block that holds all its uses, as late as possible.
[[nodiscard]] Scoping place_declarations(const Unit& unit, const Function& function,
                                         std::span<const Usage> usage);

}  // namespace clferry::il::ir
