#pragma once

#include <vector>

#include "module.hpp"

namespace clferry::il {

/// Fills in `interface`, `uses` and what else the code says about its resources.
void describe_interface(Module& module);

/// For each instruction, whether it may run for only some threads of a group. The answer for the
/// end of a loop is whether threads may leave that loop at different times.
[[nodiscard]] std::vector<bool> find_divergence(const Module& module);

/// Decides where barriers stand, and whether the kernel must run in lock step to reach them.
void place_barriers(Module& module);

/// The lanes of the destination that an instruction writes whenever it runs.
[[nodiscard]] LaneMask certain_lanes(const Instruction& instruction);

}  // namespace clferry::il
