#pragma once

#include "function.hpp"
#include "runtime.hpp"

#include <memory>
#include <span>

namespace clferry::cal {

/// Runs `dispatch` and the replacement in its `compared` on private copies of `resources`, which is
/// by binding, and reports how their results differ. Nothing that the program can see changes, so
/// the launch itself follows as usual. Lets go of the lock while it waits.
void compare_with_replacement(Call& call, const std::shared_ptr<Device>& device,
                              const il::Interface& interface, const Dispatch& dispatch,
                              std::span<Resource* const> resources);

}  // namespace clferry::cal
