#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace clferry::il {

/// How an operand's bits are understood. The values are the letters of the opcode table.
enum class Type : char {
  none = '-',
  mask = 'm',  ///< The destination `mem`, which only carries a write mask.
  bits = 'b',  ///< Passed on unchanged; modifiers act as on a float.
  f32 = 'f',
  u32 = 'u',
  i32 = 'i',
  f64 = 'd',
  u64 = 'l',
  i64 = 's',
};

constexpr bool is_wide(Type type) {
  return type == Type::f64 || type == Type::u64 || type == Type::i64;
}

/// The shape of an opcode. Every pass dispatches on this, never on a name.
enum class Form : std::uint8_t {
  // Arithmetic.
  move,              ///< Lane by lane, bit for bit.
  conditional_move,  ///< Lane by lane, where the first source is not 0.0.
  wide_move,         ///< A pair, bit for bit, to every pair. `dmovc` chooses between two.
  lanewise,          ///< `code` on a vector of the lanes in the write mask.
  broadcast,         ///< `code` once, to every lane or pair.
  lanes,             ///< `code` lists x;y;z;w. An empty entry leaves its lane alone.
  transpose,
  // Control flow. `code` is the condition, if there is one.
  if_block,
  else_block,
  end_if,
  loop,
  end_loop,
  switch_block,
  case_label,
  default_label,
  end_switch,
  begin_call,  ///< Around main and each inlined function.
  end_call,
  break_jump,
  continue_jump,
  return_jump,
  discard,
  call,
  macro_call,
  nop,
  fence,
  // Resources with a format.
  sample,
  load_element,
  store_element,
  resource_size,
  buffer_size,
  // Memory addressed in bytes.
  load_vector,
  store_vector,
  load_scalar,   ///< `code` is the C type in memory, or empty where `_size` gives it.
  store_scalar,  ///< Likewise.
  atomic,
  counter,
  // The LDS of R7xx.
  owner_write,
  owner_read,
  post_address,  ///< The first half of `_neighborExch`.

  refused,  ///< `code` is the reason.
};

/// What the `_id` or `_resource` of an opcode names.
enum class Space : std::uint8_t { none, input, uav, lds };

/// One row of the opcode table.
///
/// `code` is OpenCL C with holes. `$a`, `$b`, `$c` and `$e` are the sources: a vector of the lanes
/// being computed, or the pair xy if the type is wide. `$A` to `$E` are the same where C accepts a
/// scalar beside a vector, and `$ax` to `$ew` name one lane. `$n` is the number of lanes being
/// computed, or nothing for one. `$z` is `_zeroop`, `$r` is `_relop`, `$v` is `_cmpval`; `$p` and
/// `$s` are an atomic's pointer and address space. Names that start with `il_` come from
/// emit/library.cpp.
struct Opcode {
  std::string_view name;
  Form form;
  std::string_view signature;  ///< The destination's `Type`, a colon, and those of the sources.
  std::string_view code{};
  Space space = Space::none;

  [[nodiscard]] constexpr Type result() const { return static_cast<Type>(signature[0]); }
  [[nodiscard]] constexpr std::size_t source_count() const { return signature.size() - 2; }
  [[nodiscard]] constexpr Type source(std::size_t index) const {
    return static_cast<Type>(signature[index + 2]);
  }
  [[nodiscard]] constexpr bool mentions(std::string_view hole) const {
    return code.find(hole) != std::string_view::npos;
  }
};

[[nodiscard]] std::span<const Opcode> all_opcodes();

/// The row with exactly this lower-case name, or null. Rows that only the translator itself may
/// use have a space in their name, so that no text can ask for them.
[[nodiscard]] const Opcode* find_opcode(std::string_view name);

}  // namespace clferry::il
