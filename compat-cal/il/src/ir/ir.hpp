#pragma once

#include <bit>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "module.hpp"

// The intermediate form, between the IL and the OpenCL C.
//
// It knows nothing of resources, modifiers or opcodes. A statement is a piece of OpenCL C with
// holes for its inputs, and it assigns some lanes of one variable. A variable is up to four lanes
// of 32 bits, and may be assigned many times. Control flow is structured, as it is in the IL.

namespace clferry::il::ir {

using VariableId = std::uint32_t;
inline constexpr VariableId kNoVariable = ~0U;

/// 32 bits: a lane of a variable, or a constant.
struct Word {
  VariableId variable = kNoVariable;
  std::uint32_t value = 0;  ///< The number of the lane, or the bits of the constant.

  [[nodiscard]] constexpr bool is_constant() const { return variable == kNoVariable; }
  /// A place in a table that has four entries for each variable.
  [[nodiscard]] std::size_t place() const { return 4 * std::size_t{variable} + value; }
  bool operator==(const Word&) const = default;
};

using Words = std::array<Word, 4>;

constexpr Word constant(std::uint32_t bits) { return {kNoVariable, bits}; }
constexpr Words all(Word word) { return {word, word, word, word}; }
constexpr Words lanes_of(VariableId variable) {
  return {{{variable, 0}, {variable, 1}, {variable, 2}, {variable, 3}}};
}
constexpr LaneMask first_lanes(std::uint32_t count) { return (1U << count) - 1; }

/// Calls `visit` with the number of each lane in a mask.
template <typename Visit>
void for_each_lane(LaneMask mask, Visit visit) {
  for (; mask != 0; mask &= mask - 1) visit(static_cast<std::uint32_t>(std::countr_zero(mask)));
}

/// What fills one hole of a statement.
struct Input {
  Type type = Type::bits;
  Words words{};
  /// The hole takes this many of `words`. With 0 it takes the lanes that the statement assigns.
  std::uint8_t count = 0;
  /// If those lanes are all one word, the hole may be filled with a scalar.
  bool takes_scalar = false;
};

/// A scalar input.
constexpr Input scalar(Type type, Word word) { return {type, all(word), 1}; }

/// Computes one lane from the same lane of up to three constant inputs.
using Folder = std::uint32_t (*)(std::uint32_t, std::uint32_t, std::uint32_t);

enum class Kind : std::uint8_t {
  move,     ///< Copies its one input, bit for bit.
  clear,    ///< A move of 0 that stands for a register's value at the start.
  compute,  ///< Evaluates `code`, which changes nothing.
  effect,   ///< Runs `code`, which may change memory, and may give a value.
  call,     ///< Calls the function `block`, with the moves to its parameters that come just before.
  receive,  ///< Takes one result of the call that comes just before.
  barrier,  ///< `code` is the whole statement.
  comment,  ///< `code` is the text.
  flow,     ///< `form` says which. `code` is the condition, if there is one, or a case's value.
};

struct Statement {
  Kind kind = Kind::compute;
  Form form = Form::nop;

  /// OpenCL C, where `$0` to `$9` are the inputs and `$n` is the number of lanes being computed.
  std::string code{};
  std::vector<Input> inputs{};
  Folder fold = nullptr;

  /// The type of what `code` gives. With `Type::bits` in a statement that works lane by lane, the
  /// result is made of the inputs of that type, and the statement can be written in any type.
  Type type = Type::bits;
  /// How many lanes `code` gives, or 0 if it works lane by lane.
  std::uint8_t count = 0;
  std::uint8_t first_lane = 0;  ///< Where in the variable the first of `count` lanes goes.
  VariableId result = kNoVariable;
  LaneMask lanes = 0;  ///< The lanes of `result` that it assigns.

  bool on_integers = false;  ///< Though its type is `bits`, `code` is valid only on integers.
  bool opaque = false;       ///< The driver's compiler must learn nothing about the result.
  bool divergent = false;    ///< Of a loop: threads may leave it at different times.
  bool trailing = false;     ///< Of a comment: it shares its line with its instruction.

  /// The block that a flow statement opens, continues, closes or jumps out of.
  std::uint32_t block = 0;
  /// The place in `Module::code` of the instruction that it came from.
  std::uint32_t origin = 0;

  [[nodiscard]] bool is_copy() const { return kind == Kind::move || kind == Kind::clear; }
  [[nodiscard]] bool is_pure() const {
    return is_copy() || kind == Kind::compute || kind == Kind::receive;
  }
  /// Whether the bits of an input reach the result with no arithmetic.
  [[nodiscard]] bool passes_on(const Input& input) const {
    return type == Type::bits && count == 0 && input.type == Type::bits && input.count == 0 &&
           result != kNoVariable;
  }
  /// Which of an input's `words` are read.
  [[nodiscard]] LaneMask lanes_read(const Input& input) const {
    return input.count == 0 ? lanes : first_lanes(input.count);
  }
};

inline Statement move(VariableId result, LaneMask lanes, const Words& words) {
  return {.kind = Kind::move, .inputs = {{Type::bits, words}}, .result = result, .lanes = lanes};
}

inline Statement flow(Form form, std::uint32_t block, std::string code = {}) {
  return {.kind = Kind::flow, .form = form, .code = std::move(code), .block = block};
}

/// Calls `visit` with each word of a variable that a statement reads, always in the same order.
template <typename AnyStatement, typename Visit>
void for_each_read(AnyStatement& statement, Visit visit) {
  for (auto& input : statement.inputs) {
    for_each_lane(statement.lanes_read(input), [&](std::uint32_t lane) {
      if (!input.words[lane].is_constant()) visit(input.words[lane]);
    });
  }
}

enum class Role : std::uint8_t {
  shared,     ///< A register that main and the functions share.
  local,      ///< A register of one macro, or a result of one call.
  temporary,  ///< A value that one instruction computes on its way.
  given,      ///< A thread id or a constant, which the kernel names and nothing assigns.
  port,       ///< A parameter or a result of a function. Every call sees the same one.
};

struct Variable {
  std::string name{};
  Role role = Role::shared;
  LaneMask lanes = 0;      ///< Those that it has. Set by `split_variables`, unless it is given.
  Type type = Type::bits;  ///< Set by `infer_types`, unless the kernel's prologue fixes it.
};

/// The body of a function moves its parameters to registers first, and registers to its results
/// last.
struct Function {
  std::uint32_t label = 0;  ///< Its number in the IL.
  std::vector<Statement> body{};
  std::vector<VariableId> parameters{};
  std::vector<VariableId> results{};
};

/// A name that the kernel defines, and passes to the functions that mention it.
struct KernelName {
  std::string name;
  std::string type;  ///< In C.
  /// The statements that define it, or nothing if it is an argument of the kernel. For a given
  /// variable it is an expression of `type`, which may not be the type that the variable gets.
  std::string definition{};
  VariableId variable = kNoVariable;
};

struct Unit {
  std::vector<Variable> variables{};
  /// Each comes after those that it calls, so the last is the kernel.
  std::vector<Function> functions{};

  /// Each comes after those that its definition mentions.
  std::vector<KernelName> names{};
  /// The text of functions made for the bound formats and samplers. The order of their names is one
  /// in which each follows those that it calls.
  std::map<std::string, std::string> helpers{};

  VariableId add(Variable variable) {
    variables.push_back(std::move(variable));
    return static_cast<VariableId>(variables.size() - 1);
  }
};

/// The place of the statement that closes the block which opens at `opener`.
inline std::size_t closer_of(std::span<const Statement> body, std::size_t opener) {
  std::size_t place = opener;
  while (!closes_block(body[place].form) || body[place].block != body[opener].block) ++place;
  return place;
}

/// How often a variable is mentioned. A statement that reads it in two holes counts twice.
struct Usage {
  std::uint32_t writes = 0;
  std::uint32_t reads = 0;
};

/// Parallel to `Unit::variables`.
[[nodiscard]] std::vector<Usage> count_usage(const Unit& unit);

/// Whether a float with these bits is safe from flushing and from the quieting of NaNs.
[[nodiscard]] bool is_ordinary_float(std::uint32_t bits);
[[nodiscard]] bool is_ordinary_double(std::uint32_t low, std::uint32_t high);

/// Whether two words are the low and the high half of one pair of a variable.
constexpr bool is_pair(Word low, Word high) {
  return !low.is_constant() && low.variable == high.variable && low.value % 2 == 0 &&
         high.value == low.value + 1;
}

}  // namespace clferry::il::ir
