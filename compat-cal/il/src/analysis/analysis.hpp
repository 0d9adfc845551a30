#pragma once

#include "module.hpp"

namespace clferry::il {

/// Fills in `interface`, `uses` and what else the code says about its resources.
void describe_interface(Module& module);

/// Marks each loop that the threads of a group may not all enter, or not all leave, together.
void mark_divergent_loops(Module& module);

/// Adds a barrier between a load from `g[]` or a UAV and a later store to it, where that is outside
/// every branch and loop.
void guard_overwrites(Module& module);

/// Decides where barriers stand, and whether the kernel must run in lock step to reach them.
void place_barriers(Module& module);

/// The lanes of the destination that an instruction writes whenever it runs.
[[nodiscard]] LaneMask certain_lanes(const Instruction& instruction);

}  // namespace clferry::il
