#pragma once

#include "copy/routed_copy.hpp"
#include "work/operation.hpp"

#include <memory>

namespace clferry::detail {

/// Does `copy` piece by piece through packed scratch buffers on the device, where a rectangle is
/// one fast command, or one kernel if it is to be flipped: for copies that the driver would move a
/// row at a time.
[[nodiscard]] std::shared_ptr<Operation> relay(Core& core, RoutedCopy copy, Prerequisites after);

}  // namespace clferry::detail
