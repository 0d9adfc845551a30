#pragma once

#include <vector>

#include "clferry/il/launch.hpp"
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

/// The name in OpenCL C of a binding's buffer.
[[nodiscard]] inline std::string buffer_name(const Binding& binding) {
  return binding.kind == BindingKind::global ? "g" : binding.name;
}

/// Throws `LaunchError` if the variant is not one that the module can have.
void check_variant(const Module& module, const Variant& variant);

[[nodiscard]] std::vector<Parameter> list_parameters(const Module& module, const Variant& variant);

/// The work-group in which a launch runs a pixel shader.
[[nodiscard]] std::array<std::size_t, 3> pixel_group(const Module& module, const Launch& launch);

}  // namespace clferry::il
