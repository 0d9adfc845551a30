#pragma once

// What the launches of chunks and of frames share in the C interface.

#include <clferry/clferry.h>
#include <clferry/chunk.hpp>

#include <cstddef>
#include <optional>

namespace clferry::c {

/// Launches for the chunk or frame that has `record`, which remembers a failure as C++'s does. A
/// null `range` stands for `default_items` work-items, where there is such a default.
void launch_in_callback(detail::LaunchRecord* record, const clferry_kernel* kernel,
                        const clferry_ndrange* range, std::optional<std::size_t> default_items,
                        std::size_t argument_count, const clferry_argument* arguments);

}  // namespace clferry::c
