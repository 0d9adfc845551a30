#pragma once

// Most copies are one Transfer. Some pitched ones must go round what the driver does badly.

#include "copy/routed_copy.hpp"
#include "work/operation.hpp"

#include <memory>

namespace clferry::detail {

[[nodiscard]] bool needs_detour(const Core& core, const RoutedCopy& copy);

/// The operation, not yet submitted, that does `copy`.
[[nodiscard]] std::shared_ptr<Operation> operation_for(Core& core, RoutedCopy copy,
                                                       Prerequisites after);

}  // namespace clferry::detail
