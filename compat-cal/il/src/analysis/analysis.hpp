#pragma once

#include <span>
#include <vector>

#include "module.hpp"

namespace clferry::il {

/// Fills in `interface`, `uses` and what else the code says about its resources.
void describe_interface(Module& module);

/// The lanes of the destination that an instruction writes whenever it runs.
[[nodiscard]] LaneMask certain_lanes(const Instruction& instruction);

/// For each place in the code, whether a loop opens there that the threads of a group may not all
/// enter, or not all leave, together.
[[nodiscard]] std::vector<bool> find_divergent_loops(const Module& module);

/// What the placing of barriers has decided about one instruction.
struct BarrierMark {
  bool before = false;     ///< A barrier stands before it.
  bool is_global = false;  ///< That barrier orders `g[]` and UAVs, not only LDS.
  bool inside = false;     ///< The block that it opens holds a barrier.
};

struct Barriers {
  std::vector<BarrierMark> marks;     ///< Parallel to `Module::code`.
  std::vector<bool> divergent_loops;  ///< Likewise, but empty if there is no barrier.

  /// Some threads could miss a barrier, so all must walk the flow around barriers together.
  bool lock_step = false;

  [[nodiscard]] bool any() const { return marks.front().inside; }
};

/// With `aliased`, any two bindings may be one resource.
[[nodiscard]] Barriers place_barriers(const Module& module, bool aliased);

/// A part of `place_barriers`. Adds a barrier between a load from a resource and a later store to
/// it, where that is outside every branch and loop.
void guard_overwrites(const Module& module, bool aliased, std::span<BarrierMark> marks);

}  // namespace clferry::il
