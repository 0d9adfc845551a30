#include <fmt/format.h>

#include <cmath>

#include "lower/lower.hpp"
#include "lower/memory.hpp"
#include "text.hpp"

namespace clferry::il {
namespace {

/// Lowers one instruction that names an input, a UAV or LDS.
class Access {
 public:
  Access(Builder& builder, const Instruction& instruction)
      : builder_(builder),
        instruction_(instruction),
        opcode_(*instruction.opcode),
        controls_(instruction.controls),
        resource_(builder.module.declarations.resources(opcode_.space).at(controls_.id)) {
    if (opcode_.space == Space::lds) {
      memory_ = fixed_memory(fmt::format("lds{}", controls_.id), "local", resource_.bytes / 4);
    } else if (resource_.is_private) {
      memory_ = fixed_memory(fmt::format("uav{}", controls_.id), "private", resource_.bytes / 4);
    } else if (opcode_.form != Form::counter) {
      const std::size_t binding = builder.module.binding(
          opcode_.space == Space::input ? BindingKind::input : BindingKind::uav, controls_.id);
      memory_ = bound_memory(builder, binding);
      format_ = builder.variant.bindings[binding].format;
      shape_ = memory_.pointer + "_shape";
    }
  }

  void lower() {
    switch (opcode_.form) {
      case Form::sample:
        return give(samples_at_pixel() ? sample_at_pixel() : sample());
      case Form::load_element:
        return give(load_element());
      case Form::store_element:
        return store_element();
      case Form::resource_size:
        return give(resource_size());
      case Form::buffer_size:
        return give(buffer_size());
      case Form::load_vector:
        return give(
            memory_.load_words(builder_, word_address(), result_lanes(instruction_.destination)));
      case Form::store_vector:
        return store_vector();
      case Form::load_scalar:
        return give(load_scalar());
      case Form::store_scalar:
        return store_scalar();
      case Form::counter:
        return give(builder_.evaluate(
            Type::u32, 1, replaced(opcode_.code, "$p", fmt::format("counter{}", controls_.id)), {},
            ir::Kind::effect));
      default:
        return atomic();
    }
  }

 private:
  void give(const Words& result) { write_result(builder_, instruction_, result); }

  Words source(std::size_t index, LaneMask lanes) {
    return read_source(builder_, instruction_, index, lanes);
  }

  [[nodiscard]] bool two_d() const { return resource_.layout == Layout::two_d; }
  [[nodiscard]] std::uint32_t axes() const { return two_d() ? 2 : 1; }

  [[nodiscard]] bool normalised() const {
    return controls_.normalised.value_or(resource_.normalised);
  }

  [[nodiscard]] std::string extent(std::size_t axis) const {
    return shape_ + (resource_.layout == Layout::buffer ? ".w" : axis == 0 ? ".x" : ".y");
  }

  /// Whether a sample reads around the pixel's own position, in texels, with the default sampler.
  [[nodiscard]] bool samples_at_pixel() const {
    const Operand& at = instruction_.sources[0];
    const SourceModifiers& modifiers = at.modifiers;
    return two_d() && !normalised() && builder_.is_position(at.reg) && at.lanes[0] == Select::x &&
           at.lanes[1] == Select::y && !modifiers.computes() && modifiers.negated_lanes == 0 &&
           !builder_.variant.samplers.contains(controls_.sampler);
  }

  /// Such a sample needs no floats, whose conversions would slow a kernel that only streams.
  Words sample_at_pixel() {
    const auto texel = [&](std::size_t axis) {
      const auto offset = static_cast<int>(std::floor(0.5F + controls_.texel_offset[axis]));
      std::string at = fmt::format("pixel.{}", kLaneNames[axis]);
      if (offset > 0) at += fmt::format(" + {}u", offset);
      if (offset < 0) at = fmt::format("max({0}, {1}u) - {1}u", at, -offset);
      return fmt::format("min({}, {} - 1u)", at, extent(axis));
    };
    return builder_.evaluate(
        Type::bits, 4,
        fmt::format("{}({}, {} * {}.z + {})", element_reader(builder_, format_), memory_.pointer,
                    texel(1), shape_, texel(0)));
  }

  Words sample() {
    const Words at = source(0, ir::first_lanes(axes()));
    std::string code = fmt::format(
        "{}({}, {}", sampling_function(builder_, format_, controls_.sampler, resource_.layout),
        memory_.pointer, shape_);
    std::vector<Input> coordinates;
    for (std::size_t axis = 0; axis < axes(); ++axis) {
      coordinates.push_back(ir::scalar(Type::f32, at[axis]));
      code += fmt::format(", ${}", axis);
      if (normalised()) code += " * (float)" + extent(axis);
      if (const float offset = controls_.texel_offset[axis]; offset != 0) {
        code += fmt::format(" {} {:.1f}f", offset < 0 ? '-' : '+', std::abs(offset));
      }
    }
    return builder_.evaluate(Type::bits, 4, code + ')', std::move(coordinates));
  }

  /// An item in memory: the condition that it exists, and its index.
  struct Item {
    std::string exists;
    std::string index;
  };

  /// The element that the first source names. Its coordinates are added to `inputs`.
  Item element(std::vector<Input>& inputs) {
    const Words at = source(0, ir::first_lanes(axes()));
    const std::size_t x = inputs.size();
    for (std::size_t axis = 0; axis < axes(); ++axis) {
      const auto offset = static_cast<std::int32_t>(controls_.texel_offset[axis]);
      inputs.push_back(ir::scalar(Type::u32, builder_.plus(at[axis], offset)));
    }
    if (!two_d()) return {fmt::format("${} < {}", x, extent(0)), fmt::format("${}", x)};
    return {fmt::format("${} < {} && ${} < {}", x, extent(0), x + 1, extent(1)),
            fmt::format("${} * {}.z + ${}", x + 1, shape_, x)};
  }

  Words load_element() {
    std::vector<Input> inputs;
    const Item at = element(inputs);
    return builder_.evaluate(
        Type::bits, 4,
        fmt::format("{} ? {}({}, {}) : (uint4)(0u)", at.exists, element_reader(builder_, format_),
                    memory_.pointer, at.index),
        std::move(inputs));
  }

  void store_element() {
    std::vector<Input> inputs{{Type::bits, source(1, kAllLanes), 4}};
    const Item at = element(inputs);
    builder_.effect(
        fmt::format("if ({}) {}({}, {}, $0, {}u)", at.exists, element_writer(builder_, format_),
                    memory_.pointer, at.index, kAllLanes),
        std::move(inputs));
  }

  Words resource_size() {
    const std::string sizes =
        fmt::format("(uint4)({}, {}, 0u, 1u)", extent(0), two_d() ? extent(1) : "0u");
    if (controls_.as_integer) return builder_.evaluate(Type::u32, 4, sizes);
    return builder_.evaluate(Type::f32, 4, "convert_float4(" + sizes + ")");
  }

  Words buffer_size() {
    std::string count = is_typed(resource_.layout) ? shape_ + ".w" : memory_.bytes;
    if (resource_.layout == Layout::structured) count += fmt::format(" / {}u", resource_.stride);
    return builder_.evaluate(Type::u32, 1, count);
  }

  Word byte_address() {
    if (resource_.layout != Layout::structured) return source(0, 1)[0];
    const bool own_operand = opcode_.space == Space::lds && (opcode_.form == Form::load_vector ||
                                                             opcode_.form == Form::store_vector);
    const Words at = source(0, own_operand ? 0b01 : 0b11);
    const Word offset = own_operand ? source(1, 1)[0] : at[1];
    return builder_.evaluate(Type::u32, 1, fmt::format("il_address($0, {}u, $1)", resource_.stride),
                             {ir::scalar(Type::u32, at[0]), ir::scalar(Type::u32, offset)})[0];
  }

  Word word_address() {
    return builder_.lanewise(
        Type::u32, 1, "$0 / 4u", {{Type::u32, ir::all(byte_address())}},
        [](std::uint32_t a, std::uint32_t, std::uint32_t) { return a / 4; })[0];
  }

  void store_vector() {
    const Operand& mask = instruction_.destination;
    const Word first = word_address();
    const Words data = source(opcode_.source_count() - 1, result_lanes(mask));
    memory_.store_words(builder_, first, mask.written_lanes(), with_forced_lanes(mask, data));
  }

  Words load_scalar() {
    if (controls_.item_bytes == 4) return memory_.load_words(builder_, word_address(), 1);
    std::string load =
        memory_.call(controls_.item_bytes == 1 ? "load_byte" : "load_short", memory_.bytes, "$0");
    if (opcode_.code == "char" || opcode_.code == "short") {
      load = fmt::format("(uint)({}){}", opcode_.code, load);
    }
    return builder_.evaluate(Type::u32, 1, load, {ir::scalar(Type::u32, byte_address())});
  }

  void store_scalar() {
    const Words data = source(1, 1);
    if (controls_.item_bytes == 4) return memory_.store_words(builder_, word_address(), 1, data);
    builder_.effect(memory_.call(controls_.item_bytes == 1 ? "store_byte" : "store_short",
                                 memory_.bytes, "$0, $1"),
                    {ir::scalar(Type::u32, byte_address()), ir::scalar(Type::u32, data[0])});
  }

  void atomic() {
    auto [code, inputs] = fill_holes(builder_, instruction_, opcode_.code);
    Item at;
    std::string pointer;
    if (is_typed(resource_.layout)) {
      at = element(inputs);
      pointer = fmt::format("(global uint*)&{}[{}]", memory_.pointer, at.index);
    } else {
      at.exists = fmt::format("${} < {}", inputs.size(), memory_.words);
      pointer = fmt::format("&{}[${}]", memory_.pointer, inputs.size());
      inputs.push_back(ir::scalar(Type::u32, word_address()));
    }
    code = replaced(replaced(code, "$p", pointer), "$s", memory_.space);
    if (opcode_.result() == Type::none) {
      return builder_.effect(fmt::format("if ({}) {}", at.exists, code), std::move(inputs));
    }
    give(builder_.evaluate(Type::u32, 1, fmt::format("{} ? (uint){} : 0u", at.exists, code),
                           std::move(inputs), ir::Kind::effect));
  }

  Builder& builder_;
  const Instruction& instruction_;
  const Opcode& opcode_;
  const Controls& controls_;
  const Resource& resource_;
  Memory memory_;
  Format format_ = Format::float32_4;
  std::string shape_;
};

}  // namespace

void lower_resource_access(Builder& builder, const Instruction& instruction) {
  if (instruction.opcode->space == Space::none) return lower_owned_lds(builder, instruction);
  Access(builder, instruction).lower();
}

}  // namespace clferry::il
