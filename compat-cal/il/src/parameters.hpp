#pragma once

#include <vector>

#include "clferry/il/translate.hpp"
#include "module.hpp"

namespace clferry::il {

/// One parameter of a kernel. The emitter declares this list and the planner fills it.
struct Parameter {
  enum class Role : std::uint8_t {
    buffer,
    shape,  ///< This and the next two: see `Measure`.
    words,
    bytes,
    slot,    ///< uint4: slot `detail` of a constant buffer.
    domain,  ///< uint4: x, y, width, height.
    // float4: input register `detail` at the domain's corner, and its change from pixel to pixel.
    origin,
    step_x,
    step_y,
  };

  Role role;
  std::size_t binding = 0;
  std::uint32_t detail = 0;
};

/// Sizes stop here, so that an address of all ones is always out of range.
inline constexpr std::uint32_t kLargestSize = 0xFFFFFFF0;

/// Throws `LaunchError` if the variant is not one that the module can have.
void check_variant(const Module& module, const Variant& variant);

[[nodiscard]] std::vector<Parameter> list_parameters(const Module& module, const Variant& variant);

}  // namespace clferry::il
