#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "clferry/il/program.hpp"
#include "limits.hpp"
#include "opcodes.hpp"

namespace clferry::il {

using Vector = std::array<std::uint32_t, 4>;

/// A set of lanes; bit 0 is x.
using LaneMask = std::uint32_t;
inline constexpr LaneMask kAllLanes = 15;
inline constexpr std::string_view kLaneNames = "xyzw";
constexpr bool has_lane(LaneMask mask, std::size_t lane) { return ((mask >> lane) & 1U) != 0; }

enum class File : std::uint8_t {
  none,
  temp,       ///< After expansion, the number is a place in `Module::temps`.
  immediate,  ///< The number is a place in `Module::immediates`.
  constants,
  array,
  global,
  output,
  input,  ///< `v#`
  system,
  mem,
  // Gone after the checks and expansion.
  literal,
  macro_in,
  macro_out,
  scratch,  ///< A temp of the translator's own.
};

/// The numbers of `File::system`.
enum class SystemValue : std::uint8_t {
  position,
  object_index,
  thread,
  thread_in_group,
  group,
  flat_thread,
  flat_thread_in_group,
  flat_group,
};

struct Register {
  File file = File::none;
  std::uint32_t number = 0;

  bool operator==(const Register&) const = default;
  bool operator<(const Register& other) const {
    return std::pair(file, number) < std::pair(other.file, other.number);
  }
};

constexpr Register system_register(SystemValue value) {
  return {File::system, static_cast<std::uint32_t>(value)};
}

/// One character of a swizzle or a write mask.
enum class Select : std::uint8_t { x, y, z, w, zero, one, keep };
constexpr bool is_lane(Select select) { return select <= Select::w; }

/// `[base.lane + offset]`. A constant index has no base.
struct Index {
  Register base;
  std::uint8_t lane = 0;
  std::uint32_t offset = 0;
};

/// In the order in which they apply.
struct SourceModifiers {
  bool invert : 1 = false;
  bool bias : 1 = false;
  bool twice : 1 = false;
  bool sign : 1 = false;
  std::uint8_t divide_by_lane = 0;  ///< 0 for none.
  bool absolute : 1 = false;
  std::uint8_t negated_lanes = 0;
  bool saturate : 1 = false;

  /// Whether any of them does more than change the sign bit.
  [[nodiscard]] bool computes() const {
    return invert || bias || twice || sign || divide_by_lane != 0 || saturate;
  }
};

struct Operand {
  Register reg;
  Index index;
  std::array<Select, 4> lanes{Select::x, Select::y, Select::z, Select::w};
  SourceModifiers modifiers;
  std::uint32_t offset = 0;  ///< In the text.

  /// Of a destination: the lanes that take a result or a forced 0 or 1.
  [[nodiscard]] LaneMask written_lanes() const {
    LaneMask mask = 0;
    for (std::size_t lane = 0; lane < 4; ++lane) {
      if (lanes[lane] != Select::keep) mask |= 1U << lane;
    }
    return mask;
  }
};

enum class Relation : std::uint8_t { eq, ne, gt, ge, lt, le };
enum class ZeroRule : std::uint8_t { largest, zero, infinity };
enum class Sharing : std::uint8_t { declared, relative, absolute };

/// What the modifiers of an opcode and its label say.
struct Controls {
  std::uint32_t id = 0;  ///< A resource, a function, a macro, a case, or `_lOffset`.
  std::uint32_t sampler = 0;
  std::uint32_t macro_call = 0;  ///< A place in `Syntax::macro_calls`.
  float scale = 1;
  float compared = 0;
  std::array<float, 2> texel_offset{};
  std::optional<bool> normalised;  ///< `_coordtype`, which overrides the declaration.
  Relation relation = Relation::eq;
  ZeroRule zero_rule = ZeroRule::largest;
  Sharing sharing = Sharing::declared;
  std::uint8_t item_bytes = 4;
  bool saturate = false;
  bool as_integer = false;
  bool exchange = false;
  bool fences_threads = false;
  bool fences_memory = false;
};

/// A comment of the IL, in printable ASCII. Each covers one line.
struct Comment {
  std::uint32_t line = 0;
  std::string text;
};

/// Places in `Module::comments`.
struct CommentRange {
  std::uint32_t first = 0;
  std::uint32_t end = 0;
};

struct Instruction {
  const Opcode* opcode = nullptr;
  std::uint32_t offset = 0;  ///< In the text.
  std::uint32_t line = 0;
  CommentRange comments;  ///< Those since the previous instruction, and those on its own line.
  Operand destination;
  std::array<Operand, 4> sources;
  Controls controls;

  // Places in `Module::code`, set by expansion.
  std::uint32_t opener = 0;  ///< The block that this continues, closes or jumps out of.
  std::uint32_t closer = 0;  ///< Of an opener, its end.

  [[nodiscard]] Form form() const { return opcode->form; }
};

constexpr bool opens_block(Form form) {
  return form == Form::if_block || form == Form::loop || form == Form::switch_block ||
         form == Form::begin_call;
}
constexpr bool closes_block(Form form) {
  return form == Form::end_if || form == Form::end_loop || form == Form::end_switch ||
         form == Form::end_call;
}
constexpr bool divides_block(Form form) {
  return form == Form::else_block || form == Form::case_label || form == Form::default_label;
}
constexpr bool is_jump(Form form) {
  return form == Form::break_jump || form == Form::continue_jump || form == Form::return_jump;
}
constexpr bool is_load(Form form) {
  return form == Form::load_element || form == Form::load_vector || form == Form::load_scalar;
}
constexpr bool is_store(Form form) {
  return form == Form::store_element || form == Form::store_vector || form == Form::store_scalar;
}

/// Calls `visit` with the destination, if there is one, and each source.
template <typename AnyInstruction, typename Visit>
void for_each_operand(AnyInstruction& instruction, Visit visit) {
  if (instruction.opcode->result() != Type::none) visit(instruction.destination);
  for (std::size_t i = 0; i < instruction.opcode->source_count(); ++i) {
    visit(instruction.sources[i]);
  }
}

/// The lanes of a destination that take a result, not a forced 0 or 1.
constexpr LaneMask result_lanes(const Operand& destination) {
  LaneMask mask = 0;
  for (std::size_t lane = 0; lane < 4; ++lane) {
    if (is_lane(destination.lanes[lane])) mask |= 1U << lane;
  }
  return mask;
}

/// How an input, a UAV or a block of LDS is addressed.
enum class Layout : std::uint8_t { raw, structured, buffer, one_d, two_d };
constexpr bool is_typed(Layout layout) { return layout >= Layout::buffer; }

struct Resource {
  Layout layout = Layout::raw;
  bool normalised = false;   ///< Coordinates run from 0 to 1.
  std::uint32_t stride = 0;  ///< Bytes, if structured.
  std::uint32_t bytes = 0;   ///< Of LDS and of a private UAV.
  bool is_private = false;   ///< A UAV of which each thread has its own, with no binding.

  bool operator==(const Resource&) const = default;
};

struct Declarations {
  ShaderKind kind = ShaderKind::pixel;
  std::map<std::uint32_t, Resource> inputs;
  std::map<std::uint32_t, Resource> uavs;
  std::map<std::uint32_t, Resource> lds;
  std::map<std::uint32_t, std::uint32_t> array_slots;
  std::set<std::uint32_t> constants;
  std::set<std::uint32_t> outputs;
  std::set<std::uint32_t> position_inputs;  ///< The `v#` that interpolants do not replace.
  std::optional<Size3> group_size;
  std::optional<std::uint32_t> max_group_threads;
  std::uint32_t lds_words_per_thread = 0;
  Sharing lds_sharing = Sharing::relative;

  [[nodiscard]] const std::map<std::uint32_t, Resource>& resources(Space space) const {
    if (space == Space::input) return inputs;
    return space == Space::uav ? uavs : lds;
  }

  /// The slots of 16 bytes that a thread's indexed arrays and private UAVs take.
  [[nodiscard]] std::uint64_t private_slots() const {
    std::uint64_t total = 0;
    for (const auto& [number, slots] : array_slots) total += slots;
    for (const auto& [id, uav] : uavs) total += (uav.bytes + 15) / 16;
    return total;
  }
};

/// Where a temp came from, which names its variables.
struct TempOrigin {
  Register reg;
  std::uint32_t expansion = 0;  ///< 0 outside macros.
};

/// What the code does with a binding, beyond `Binding`.
struct BindingUse {
  bool typed = false;  ///< Its format and its shape matter.
  bool atomics = false;
  bool variable_index = false;
  std::set<std::uint32_t> slots;  ///< Of constants, those at fixed places.
  LaneMask written_lanes = 0;     ///< Of an output, on any path.
  LaneMask certain_lanes = 0;     ///< Of an output, on every path that stores the pixel.
};

/// A program after expansion: one flat list of instructions, whose blocks nest.
struct Module {
  Declarations declarations;
  std::vector<Instruction> code;
  std::vector<TempOrigin> temps;
  std::vector<Vector> immediates;
  std::vector<Comment> comments;

  Interface interface;
  std::vector<BindingUse> uses;                 ///< Parallel to `interface.bindings`.
  std::set<std::uint32_t> interpolated_inputs;  ///< The `v#` in use that interpolants replace.
  bool loops_over_inputs = false;

  /// Roughly the most lanes that are live at once: those that the program writes, counting only
  /// the largest expansion of a macro.
  std::uint32_t register_lanes = 0;

  /// The place in `interface.bindings` of a binding that exists.
  [[nodiscard]] std::size_t binding(BindingKind kind, std::uint32_t index) const;
};

}  // namespace clferry::il
