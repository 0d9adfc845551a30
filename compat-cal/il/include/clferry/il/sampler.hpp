#pragma once

#include <array>
#include <cstdint>
#include <map>

namespace clferry::il {

enum class Filter : std::uint8_t { nearest, linear };

/// What lies beyond the edge of a resource. The values are those of `CALsamplerParamWrapMode`, and
/// the meanings those of OpenGL.
enum class Wrap : std::uint8_t {
  repeat,
  mirrored_repeat,
  clamp_to_edge,
  mirror_clamp_to_edge,
  clamp,
  mirror_clamp,
  clamp_to_border,
  mirror_clamp_to_border,
};

/// The state of one sampler. Resources have one level, so the magnification filter is the filter.
struct Sampler {
  Filter filter = Filter::nearest;
  Wrap wrap_s = Wrap::clamp_to_edge;
  Wrap wrap_t = Wrap::clamp_to_edge;
  std::array<std::uint32_t, 4> border_bits{};  ///< The border colour, as the bits of four floats.

  bool operator==(const Sampler&) const = default;
};

/// Samplers by number. One that is absent has the default state.
using Samplers = std::map<std::uint32_t, Sampler>;

}  // namespace clferry::il
