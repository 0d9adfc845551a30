#pragma once

#include "device/command.hpp"
#include "plan/endpoint.hpp"

namespace clferry::detail {

/// Enqueues the one command that does `copy`. At least one end is on the device.
[[nodiscard]] Command issue_copy(cl_command_queue queue, const CopyShape& copy, bool blocking);

}  // namespace clferry::detail
