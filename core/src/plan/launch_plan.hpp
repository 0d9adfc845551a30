#pragma once

// The sizes that a kernel is enqueued with. Pure functions.

#include <clferry/nd_range.hpp>

#include <array>
#include <string>

namespace clferry::detail {

/// A kernel's `reqd_work_group_size`, or zeros if it has none.
using RequiredGroup = std::array<std::size_t, 3>;

/// As in "640 x 480".
[[nodiscard]] std::string to_string(const WorkSize& size);

[[nodiscard]] bool is_empty(const NDRange& range);

/// The range with `global` rounded up to `local`. Throws if it is no range.
[[nodiscard]] NDRange rounded_up(const NDRange& range);

/// What to change, now that the driver has refused the work-group size of this launch.
[[nodiscard]] std::string work_group_advice(const NDRange& range, const RequiredGroup& required);

}  // namespace clferry::detail
