#include <fmt/format.h>

#include <cmath>

#include "emit/emitter.hpp"

namespace clferry::il {
namespace {

/// Writes one instruction that names an input, a UAV or LDS.
class Access {
 public:
  Access(Emitter& emitter, const Instruction& instruction)
      : emitter_(emitter),
        code_(emitter.code),
        instruction_(instruction),
        opcode_(*instruction.opcode),
        controls_(instruction.controls),
        sources_(emitter, instruction),
        resource_(emitter.module.declarations.resources(opcode_.space).at(controls_.id)) {
    if (opcode_.space == Space::lds) {
      memory_ = fixed_memory(fmt::format("lds{}", controls_.id), "local", resource_.bytes / 4);
    } else if (opcode_.form != Form::counter) {
      const std::size_t binding = emitter.module.binding(
          opcode_.space == Space::input ? BindingKind::input : BindingKind::uav, controls_.id);
      memory_ = bound_memory(emitter, binding);
      format_ = emitter.variant.bindings[binding].format;
      shape_ = memory_.pointer + "_shape";
    }
  }

  void emit() {
    switch (opcode_.form) {
      case Form::sample:
        return samples_at_pixel() ? sample_at_pixel() : sample();
      case Form::load_element:
        return load_element();
      case Form::store_element:
        return store_element();
      case Form::resource_size:
        return resource_size();
      case Form::buffer_size:
        return buffer_size();
      case Form::load_vector:
        return write_result(
            emitter_, instruction_,
            memory_.load_words(code_, word_address(), result_lanes(instruction_.destination)));
      case Form::store_vector:
        return memory_.store_words(code_, word_address(), masked(instruction_, data()));
      case Form::load_scalar:
        return load_scalar();
      case Form::store_scalar:
        return store_scalar();
      case Form::counter:
        return write_to_all(
            emitter_, instruction_,
            code_.keep({sources_.expand(opcode_.code, 0, fmt::format("counter{}", controls_.id))}));
      default:
        return atomic();
    }
  }

 private:
  [[nodiscard]] bool two_d() const { return resource_.layout == Layout::two_d; }

  [[nodiscard]] bool normalised() const {
    return controls_.normalised.value_or(resource_.normalised);
  }

  /// The last source.
  [[nodiscard]] Lanes data() const {
    Lanes lanes;
    for (std::size_t lane = 0; lane < 4; ++lane) {
      lanes[lane] = sources_.read(opcode_.source_count() - 1, lane);
    }
    return lanes;
  }

  [[nodiscard]] std::string extent(std::size_t axis) const {
    return shape_ + (resource_.layout == Layout::buffer ? ".w" : axis == 0 ? ".x" : ".y");
  }

  /// Whether a sample reads around the pixel's own position, in texels, with the default sampler.
  [[nodiscard]] bool samples_at_pixel() const {
    const Operand& at = instruction_.sources[0];
    const SourceModifiers& modifiers = at.modifiers;
    return two_d() && !normalised() && emitter_.registers.is_position(at.reg) &&
           at.lanes[0] == Select::x && at.lanes[1] == Select::y && !modifiers.computes() &&
           modifiers.negated_lanes == 0 && !emitter_.variant.samplers.contains(controls_.sampler);
  }

  /// Such a sample needs no floats, whose conversions would slow a kernel that only streams.
  void sample_at_pixel() {
    const auto texel = [&](std::size_t axis) {
      const auto offset = static_cast<int>(std::floor(0.5F + controls_.texel_offset[axis]));
      std::string at = fmt::format("pixel.{}", kLaneNames[axis]);
      if (offset > 0) at += fmt::format(" + {}u", offset);
      if (offset < 0) at = fmt::format("max({0}, {1}u) - {1}u", at, -offset);
      return fmt::format("min({}, {} - 1u)", at, extent(axis));
    };
    const std::string read =
        fmt::format("{}({}, {} * {}.z + {})", element_reader(emitter_, format_), memory_.pointer,
                    texel(1), shape_, texel(0));
    write_result(emitter_, instruction_, lanes_of(code_.declare("const uint4", read)));
  }

  void sample() {
    std::string arguments = memory_.pointer + ", " + shape_;
    for (std::size_t axis = 0; axis < (two_d() ? 2U : 1U); ++axis) {
      arguments += ", " + sources_.text(0, axis);
      if (normalised()) arguments += " * (float)" + extent(axis);
      if (controls_.texel_offset[axis] != 0) {
        arguments += " + " + operand(constant_float(controls_.texel_offset[axis]), Type::f32);
      }
    }
    const std::string function =
        sampling_function(emitter_, format_, controls_.sampler, resource_.layout);
    write_result(emitter_, instruction_,
                 lanes_of(code_.declare("const uint4", function + "(" + arguments + ")")));
  }

  /// The condition that the element named by the first source exists, and its index.
  struct Element {
    std::string exists;
    std::string index;
  };

  Element element() {
    const auto coordinate = [&](std::size_t axis) {
      const auto offset = static_cast<std::int32_t>(controls_.texel_offset[axis]);
      if (offset == 0) return sources_.text(0, axis);
      return code_.declare("const uint", fmt::format("{} + {}", sources_.text(0, axis), offset));
    };
    const std::string x = coordinate(0);
    if (!two_d()) return {x + " < " + extent(0), x};
    const std::string y = coordinate(1);
    return {fmt::format("{} < {} && {} < {}", x, extent(0), y, extent(1)),
            fmt::format("{} * {}.z + {}", y, shape_, x)};
  }

  void load_element() {
    const Element at = element();
    const std::string load =
        fmt::format("{} ? {}({}, {}) : (uint4)(0u)", at.exists, element_reader(emitter_, format_),
                    memory_.pointer, at.index);
    write_result(emitter_, instruction_, lanes_of(code_.declare("const uint4", load)));
  }

  void store_element() {
    const Element at = element();
    code_.line(fmt::format("if ({}) {}({}, {}, {}, {}u);", at.exists,
                           element_writer(emitter_, format_), memory_.pointer, at.index,
                           as_vector(data()), kAllLanes));
  }

  void resource_size() {
    const std::string sizes[] = {extent(0), two_d() ? extent(1) : "0u", "0u", "1u"};
    Lanes lanes;
    for (std::size_t lane = 0; lane < 4; ++lane) {
      lanes[lane] =
          controls_.as_integer ? Value{sizes[lane]} : Value{"(float)" + sizes[lane], Type::f32};
    }
    write_result(emitter_, instruction_, lanes);
  }

  void buffer_size() {
    std::string count = is_typed(resource_.layout) ? shape_ + ".w" : memory_.bytes;
    if (resource_.layout == Layout::structured) count += " / " + constant(resource_.stride).code;
    write_to_all(emitter_, instruction_, {count, Type::u32, true});
  }

  [[nodiscard]] std::string byte_address() const {
    if (resource_.layout != Layout::structured) return sources_.text(0, 0);
    const bool own_operand = opcode_.space == Space::lds && (opcode_.form == Form::load_vector ||
                                                             opcode_.form == Form::store_vector);
    return fmt::format("il_address({}, {}u, {})", sources_.text(0, 0), resource_.stride,
                       own_operand ? sources_.text(1, 0) : sources_.text(0, 1));
  }

  std::string word_address() { return code_.declare("const uint", byte_address() + " / 4u"); }

  void load_scalar() {
    if (controls_.item_bytes == 4) {
      return write_to_all(emitter_, instruction_, *memory_.load_words(code_, word_address(), 1)[0]);
    }
    std::string load = memory_.call(controls_.item_bytes == 1 ? "load_byte" : "load_short",
                                    memory_.bytes, byte_address());
    if (opcode_.code == "char" || opcode_.code == "short") {
      load = fmt::format("(uint)({}){}", opcode_.code, load);
    }
    write_to_all(emitter_, instruction_, code_.keep({load}));
  }

  void store_scalar() {
    if (controls_.item_bytes == 4) {
      return memory_.store_words(code_, word_address(), {sources_.read(1, 0)});
    }
    code_.line(memory_.call(controls_.item_bytes == 1 ? "store_byte" : "store_short", memory_.bytes,
                            byte_address() + ", " + sources_.text(1, 0)) +
               ';');
  }

  void atomic() {
    Element at;
    std::string pointer;
    if (is_typed(resource_.layout)) {
      at = element();
      pointer = fmt::format("(global uint*)({} + ({}))", memory_.pointer, at.index);
    } else {
      const std::string word = word_address();
      at.exists = word + " < " + memory_.words;
      pointer = fmt::format("({} + {})", memory_.pointer, word);
    }
    const std::string operation = sources_.expand(opcode_.code, 0, pointer, memory_.space);
    if (opcode_.result() == Type::none) {
      return code_.line(fmt::format("if ({}) {};", at.exists, operation));
    }
    write_to_all(emitter_, instruction_,
                 code_.keep({fmt::format("{} ? (uint){} : 0u", at.exists, operation)}));
  }

  Emitter& emitter_;
  Code& code_;
  const Instruction& instruction_;
  const Opcode& opcode_;
  const Controls& controls_;
  const Sources sources_;
  const Resource& resource_;
  Memory memory_;
  Format format_ = Format::float32_4;
  std::string shape_;
};

}  // namespace

void emit_resource_access(Emitter& emitter, const Instruction& instruction) {
  if (instruction.opcode->space == Space::none) return emit_owned_lds(emitter, instruction);
  Access(emitter, instruction).emit();
}

}  // namespace clferry::il
