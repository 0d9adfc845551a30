#pragma once

#include <clferry/chunk.hpp>

#include "work/command.hpp"

#include <initializer_list>
#include <span>

namespace clferry::detail {

class Core;

/// Sets the arguments and enqueues `items` work-items in each dimension, safely even if other
/// threads launch the same kernel. Throws, saying what to change.
[[nodiscard]] Command launch_kernel(const Core& core, cl_command_queue queue, cl_kernel kernel,
                                    std::span<const std::size_t> items,
                                    std::initializer_list<KernelArgument> arguments);

/// A command that the caller enqueued on `queue`, with its event retained.
[[nodiscard]] Command watched_command(cl_command_queue queue, cl_event event);

}  // namespace clferry::detail
