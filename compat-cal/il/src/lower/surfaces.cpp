#include <fmt/format.h>

#include "lower/lower.hpp"
#include "text.hpp"

namespace clferry::il {
namespace {

/// Where a channel lies in its element. Packed formats have red on top, as OpenCL's do.
struct Field {
  std::uint32_t bits;
  std::uint32_t shift;

  [[nodiscard]] std::uint32_t largest() const { return (1U << bits) - 1; }
};

Field field_of(Format format, std::size_t lane) {
  const auto from_top = static_cast<std::uint32_t>(2 - lane);
  if (format == Format::unorm_short_565)
    return {lane == 1 ? 6U : 5U, lane == 0 ? 11 : 5 * from_top};
  if (format == Format::unorm_short_555) return {5, 5 * from_top};
  if (format == Format::unorm_int10_3) return {10, 10 * from_top};
  return {describe(format).channel_bits, 0};
}

bool is_integer(const FormatInfo& info) {
  return info.encoding == Encoding::unsigned_int || info.encoding == Encoding::signed_int;
}

std::string_view channel_type(const FormatInfo& info) {
  const std::uint32_t bits = info.channel_bits != 0 ? info.channel_bits : 8 * info.element_bytes;
  return bits == 8 ? "uchar" : bits == 16 ? "ushort" : "uint";
}

/// The register's bits for a channel of the element `e`. A sole channel fills every lane.
std::string decoded(Format format, std::size_t lane) {
  const FormatInfo& info = describe(format);
  if (info.channels == 1) lane = 0;
  if (lane >= info.channels) return lane < 3 ? "0u" : is_integer(info) ? "1u" : "as_uint(1.0f)";
  const Field field = field_of(format, lane);
  std::string raw = info.channels == 1 ? "e" : fmt::format("e.{}", kLaneNames[lane]);
  if (info.channel_bits == 0) raw = fmt::format("((e >> {}) & {}u)", field.shift, field.largest());
  if (info.channel_bits == 32) return raw;
  const std::string extended = fmt::format("as_{}({})", field.bits == 8 ? "char" : "short", raw);
  switch (info.encoding) {
    case Encoding::unorm:
      return fmt::format("as_uint((float){} / {}.0f)", raw, field.largest());
    case Encoding::snorm:
      return fmt::format("as_uint(fmax((float){} / {}.0f, -1.0f))", extended, field.largest() / 2);
    case Encoding::signed_int:
      return "(uint)" + extended;
    case Encoding::floating:
      return fmt::format("as_uint(il_from_half({}))", raw);
    default:
      return "(uint)" + raw;
  }
}

/// A channel's bits for a lane of `v`. What does not fit is clamped.
std::string encoded(Format format, std::size_t lane) {
  const FormatInfo& info = describe(format);
  std::string bits = fmt::format("v.{}", kLaneNames[lane]);
  if (info.channel_bits == 32) return bits;
  const std::uint32_t largest = field_of(format, lane).largest();
  switch (info.encoding) {
    case Encoding::unorm:
      return fmt::format("(uint)rint(il_saturate(as_float({})) * {}.0f)", bits, largest);
    case Encoding::snorm:
      return fmt::format("il_to_snorm(as_float({}), {}.0f)", bits, largest / 2);
    case Encoding::signed_int:
      return fmt::format("clamp(as_int({}), -{}, {})", bits, largest / 2 + 1, largest / 2);
    case Encoding::floating:
      return fmt::format("il_to_half_rte(as_float({}))", bits);
    default:
      return fmt::format("min({}, {}u)", bits, largest);
  }
}

std::string packed_writer_body(Format format) {
  std::string body = "  uint e = lanes % 8u == 7u ? 0u : p[i];\n";
  for (std::size_t lane = 0; lane < 3; ++lane) {
    const Field field = field_of(format, lane);
    body += fmt::format("  if (lanes & {}u) e = bitselect(e, {} << {}, 0x{:X}u);\n", 1U << lane,
                        encoded(format, lane), field.shift, field.largest() << field.shift);
  }
  return body + "  p[i] = e;\n";
}

std::string writer_body(Format format) {
  const FormatInfo& info = describe(format);
  if (info.channel_bits == 0) return packed_writer_body(format);
  if (info.channels == 1) return fmt::format("  if (lanes & 1u) p[i] = {};\n", encoded(format, 0));
  const std::uint32_t all = (1U << info.channels) - 1;
  std::string channels;
  std::string parts;
  for (std::size_t lane = 0; lane < info.channels; ++lane) {
    channels +=
        fmt::format("{}({}){}", lane == 0 ? "" : ", ", channel_type(info), encoded(format, lane));
    parts += fmt::format("    if (lanes & {}u) ((global {}*)(p + i))[{}] = e.{};\n", 1U << lane,
                         channel_type(info), lane, kLaneNames[lane]);
  }
  if (info.element_bytes == sizeof(Vector)) channels = "v";
  return fmt::format(
      "  const {0} e = ({0})({1});\n  if ((lanes & {2}u) == {2}u) {{\n    p[i] = e;\n  }} else "
      "{{\n{3}  }}\n",
      element_type(format), channels, all, parts);
}

bool can_be_filtered(Format format) {
  const FormatInfo& info = describe(format);
  if (info.channel_bits != 32) return !is_integer(info);
  return info.encoding == Encoding::floating && format != Format::float64_1 &&
         format != Format::float64_2;
}

/// One axis of a sampler: code for the coordinate after wrapping, and for the index of a texel.
struct Axis {
  char coordinate;
  std::string size;
  Wrap wrap;
  bool linear;

  [[nodiscard]] bool has_border() const {
    return wrap == Wrap::clamp_to_border || wrap == Wrap::mirror_clamp_to_border ||
           (linear && (wrap == Wrap::clamp || wrap == Wrap::mirror_clamp));
  }

  [[nodiscard]] std::string position() const {
    std::string at(1, coordinate);
    if (wrap == Wrap::mirror_clamp_to_edge || wrap == Wrap::mirror_clamp ||
        wrap == Wrap::mirror_clamp_to_border) {
      at = "fabs(" + at + ")";
    }
    if (wrap == Wrap::clamp || wrap == Wrap::mirror_clamp) {
      at = fmt::format("fmin(fmax({}, 0.0f), (float){})", at, size);
    }
    return linear ? at + " - 0.5f" : at;
  }

  /// An index of `size` or more means the border.
  [[nodiscard]] std::string texel(const std::string& at) const {
    if (has_border()) return fmt::format("as_uint(il_ftoi(floor({})))", at);
    const std::string_view rule = wrap == Wrap::repeat            ? "il_repeat"
                                  : wrap == Wrap::mirrored_repeat ? "il_mirror"
                                                                  : "il_clamp_to_edge";
    return fmt::format("{}({}, {})", rule, at, size);
  }
};

std::string sampler_body(const std::string& reader, const Sampler& sampler,
                         const std::vector<Axis>& axes) {
  const bool linear = axes[0].linear;
  std::string body;
  for (const Axis& axis : axes) {
    const std::string at(1, axis.coordinate);
    if (axis.position() != at) body += fmt::format("  {} = {};\n", at, axis.position());
    body += fmt::format("  const uint {}0 = {};\n", at, axis.texel(at));
    if (linear) {
      body += fmt::format("  const uint {}1 = {};\n", at, axis.texel("floor(" + at + ") + 1.0f"));
    }
  }
  const std::string border = fmt::format("(uint4)({:#x}u)", fmt::join(sampler.border_bits, "u, "));
  const auto fetch = [&](int column, int row) {
    // A loop usually walks along a column. With the column in the pointer, it needs fewer
    // registers.
    std::string texel = axes.size() == 2
                            ? fmt::format("{}(p + u{}, v{} * shape.z)", reader, column, row)
                            : fmt::format("{}(p, u{})", reader, column);
    for (const Axis& axis : axes) {
      if (!axis.has_border()) continue;
      texel = fmt::format("({}{} < {} ? {} : {})", axis.coordinate,
                          axis.coordinate == 'u' ? column : row, axis.size, texel, border);
    }
    return texel;
  };
  if (!linear) return body + "  return " + fetch(0, 0) + ";\n";
  const auto blend_row = [&](int row) {
    return fmt::format("il_blend({},\n      {}, u)", fetch(0, row), fetch(1, row));
  };
  if (axes.size() == 1) return body + "  return " + blend_row(0) + ";\n";
  return body +
         fmt::format("  const uint4 upper = {};\n  const uint4 lower = {};\n", blend_row(0),
                     blend_row(1)) +
         "  return il_blend(upper, lower, v);\n";
}

}  // namespace

std::string element_type(Format format) {
  const FormatInfo& info = describe(format);
  const bool scalar = info.channels == 1 || info.channel_bits == 0;
  return std::string(channel_type(info)) + (scalar ? "" : std::to_string(info.channels));
}

std::string element_reader(Builder& builder, Format format) {
  std::string name = "il_read_" + lower_case(describe(format).name);
  if (builder.unit.helpers.contains(name)) return name;
  if (describe(format).element_bytes == sizeof(Vector)) {
    builder.unit.helpers[name] =
        fmt::format("static uint4 {}(global const uint4* p, uint i) {{ return p[i]; }}\n", name);
    return name;
  }
  const std::string_view gap = describe(format).channel_bits == 32 ? " " : "\n                 ";
  builder.unit.helpers[name] = fmt::format(
      "static uint4 {0}(global const {1}* p, uint i) {{\n  const {1} e = p[i];\n"
      "  return (uint4)({3},{2}{4},{2}{5},{2}{6});\n}}\n",
      name, element_type(format), gap, decoded(format, 0), decoded(format, 1), decoded(format, 2),
      decoded(format, 3));
  return name;
}

std::string element_writer(Builder& builder, Format format) {
  std::string name = "il_write_" + lower_case(describe(format).name);
  if (builder.unit.helpers.contains(name)) return name;
  builder.unit.helpers[name] =
      fmt::format("static void {}(global {}* p, uint i, uint4 v, uint lanes) {{\n{}}}\n", name,
                  element_type(format), writer_body(format));
  return name;
}

std::string sampling_function(Builder& builder, Format format, std::uint32_t sampler,
                              Layout layout) {
  const auto set = builder.variant.samplers.find(sampler);
  const bool is_default = set == builder.variant.samplers.end();
  const std::string_view shape = layout == Layout::two_d   ? "2d"
                                 : layout == Layout::one_d ? "1d"
                                                           : "buffer";
  std::string name = fmt::format("il_sample_{}_{}", shape, lower_case(describe(format).name));
  if (!is_default) name += fmt::format("_s{}", sampler);
  if (builder.unit.helpers.contains(name)) return name;

  const Sampler state = is_default ? Sampler{} : set->second;
  const bool linear = state.filter == Filter::linear && can_be_filtered(format);
  std::vector<Axis> axes{
      {'u', layout == Layout::buffer ? "shape.w" : "shape.x", state.wrap_s, linear}};
  if (layout == Layout::two_d) axes.push_back({'v', "shape.y", state.wrap_t, linear});
  const std::string body = sampler_body(element_reader(builder, format), state, axes);
  builder.unit.helpers[name] =
      fmt::format("static uint4 {}(global const {}* p, uint4 shape, float u{}) {{\n{}}}\n", name,
                  element_type(format), axes.size() == 2 ? ", float v" : "", body);
  return name;
}

}  // namespace clferry::il
