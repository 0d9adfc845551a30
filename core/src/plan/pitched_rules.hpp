#pragma once

// What drivers do badly with pitched copies. These are questions for `plan_copy` alone.

#include "plan/endpoint.hpp"

namespace clferry::detail {

/// Whether the host's rows must be packed in a staging buffer, because the driver would otherwise
/// move them one at a time, or mistake their pitch. `pitch_multiple` is the device's quirk.
[[nodiscard]] bool needs_repacking(const CopyShape& copy, std::size_t pitch_multiple);

/// The same for the device's rows and a scratch buffer there. `staged` says that the host's rows
/// will be packed.
[[nodiscard]] bool needs_scratch(const CopyShape& copy, bool staged, std::size_t pitch_multiple);

/// Whether a buffer ends before the padding after the box's last row does.
[[nodiscard]] bool lacks_last_pitch(const CopyShape& copy);

}  // namespace clferry::detail
